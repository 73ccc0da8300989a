// working_set.hpp: solving the sides of a depth-three node on the few rows that matter.
//
// Where errors are rare, most rows lie where every good tree is right. Leaving rows out never
// raises an optimum, so the best tree for the rest, the working set, gives a lower bound; and if it
// is right on the rows left out, it is the best tree for all. If not, rows that it gets wrong join
// the set (as in constraint generation), which soon stops growing because it is kept from one split
// to the next.
#pragma once
#include "tree/exact/solver.hpp"
#include "tree/tree.hpp"

namespace certlearn::tree {

class WorkingSet {
 public:
  static bool suits(const Node& node, Cost shallower_cost);

  WorkingSet(Solver& solver, const Node& node);

  // Whether it still saves more than it costs.
  bool is_small() const { return 10 * std::size_t{size_} < 6 * std::size_t{node_.size()}; }
  // As `Solver::solve` at depth two.
  Answer solve(Split split, Side side, Cost known_lower, Cost limit);

 private:
  Cost admit_mistakes(const Tree& tree, Cut cut, Side side);

  Solver& solver_;
  const Node& node_;
  std::vector<Index> left_out_;  // By the table's rows: the label, or `kDropped`.
  Index size_ = 0;
  Workspace::ScopedNode rows_;
  bool stale_ = true;
  Buffer<unsigned char> flags_;
  Buffer<Index> mistakes_;
};

}  // namespace certlearn::tree
