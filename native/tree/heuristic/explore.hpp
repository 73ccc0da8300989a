// explore.hpp: good trees quickly, with nothing proven.
//
// What these find goes into the cache, for the next attempt and the exact search to beat.
#pragma once
#include "tree/exact/solver.hpp"

namespace certlearn::tree {

// The work of scoring every split of a sorted node once.
inline std::size_t scan_work(const Node& node) { return 5 * node.entries(); }

// Splits by Gini impurity down to the best stumps, and prunes what does not pay its price. It
// ignores the limit on work, so that every search has this much to show. If it is interrupted, the
// nodes that it has not reached become stumps.
Answer grow_greedily(Solver& solver, Node& node, int depth);

// Tries about `width` promising splits, the k-th with a k-th of the width below it, and solves the
// last two levels exactly. A tree that costs `limit` or more is of no use.
Answer explore(Solver& solver, Node& node, int depth, Index width, Cost limit = kUnbounded);

// One step of `explore`, and the steps that it would take in a sorted node with this best plan.
struct Trial {
  Split split;
  Index width;

  void run(Solver& solver, const Node& node, int depth, Answer& answer) const;
};
std::vector<Trial> trials(Solver& solver, Node& node, int depth, Index width, const Plan& best);
// The part of `trials` that takes time. The cache keeps its result.
Answer look_ahead(Solver& solver, Node& node, int depth, Index width);

// Improves the best tree known for a node until the budget runs out or nothing helps. It solves the
// last three levels exactly, and tries `width` other splits above each pair of subtrees.
Answer polish(Solver& solver, Node& node, int depth, Index width);

}  // namespace certlearn::tree
