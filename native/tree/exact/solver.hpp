// solver.hpp: one thread's recursive search for the best tree of a node.
#pragma once
#include <functional>

#include "tree/binary/binary_solver.hpp"
#include "tree/exact/cache.hpp"
#include "tree/rows/workspace.hpp"
#include "tree/shallow/depth_two.hpp"

namespace certlearn::tree {

// `Solver::solve` for either side of any split of one node, by the quickest method for that node.
struct SideSolver {
  std::function<Answer(Split, Side, Cost known_lower, Cost limit)> solve;
  // Such a solver is so quick that bounding an interval's interior first would not pay.
  bool is_binary;
};

// What is learnt about a node before any of its sides is solved.
struct Presolved {
  Answer shallower;                      // The best tree with one level less.
  std::optional<SideBounds> sides;       // If the node suits `BinarySolver`.
  const BinarySolver* loaded = nullptr;  // The one that found them.

  Frontier frontier(const Node& node, Cost best, Index only_axis = kAnyAxis) const {
    Frontier made(node, best, only_axis, sides ? &*sides : nullptr);
    made.know_shallower(shallower.lower);
    return made;
  }
};

// The result of scoring one split of an interval. Unless the budget ran out, the bounds and the
// cost do not depend on what the cache held, so threads that share the cache repeat their results.
struct Probe {
  std::optional<ScoredSplit> scored;  // None if the whole interval was ruled out.
  Cost cost = kUnbounded;  // Of the best tree that starts with the split, if that beats `best`.
  Plan plan;
};

class Solver {
 public:
  Solver(Cache& cache, WorkBudget& budget)
      : cache_(&cache), budget_(budget), space_(budget), depth_two_(budget), binary_(budget) {}

  // Finds the best tree of at most this depth, or proves that none costs less than `limit`.
  // `known_lower` is a bound proven beforehand. If the budget runs out, the answer is still true.
  Answer solve(Node& node, int depth, Cost known_lower, Cost limit);

  // Bounds a sorted node cheaply, for a depth of three or more. Offers `answer` any tree it finds.
  Presolved presolve(Node& node, int depth, Cost limit, Answer& answer);
  // The quickest way to solve the sides of a node. Both arguments must outlive the result.
  SideSolver side_solver(const Node& node, int depth, const Presolved& presolved);
  // SweepScores a split near the middle of an interval of `frontier`, which is only read.
  Probe probe(int depth, const SideSolver& sides, const Frontier& frontier,
              const Interval& interval, Cost best);

  void use(Cache& cache) { cache_ = &cache; }
  Cache& cache() { return *cache_; }
  WorkBudget& budget() { return budget_; }
  Workspace& space() { return space_; }
  DepthTwo& depth_two() { return depth_two_; }

 private:
  void branch(Node& node, int depth, Cost limit, Answer& answer);
  SideSolver binary_side_solver(const Node& node, const Presolved& presolved);
  void search_frontier(int depth, const SideSolver& sides, Frontier& frontier, Cost limit,
                       Answer& answer);
  bool interior_rules_out(const Node& node, int depth, const Interval& interval, Cost best);

  Cache* cache_;
  WorkBudget& budget_;
  Workspace space_;
  DepthTwo depth_two_;
  BinarySolver binary_;
};

// A leaf, and the lower bound that the class weights alone give.
Answer first_answer(const Node& node, int depth);
// No tree of exactly this depth costs less, judging by the class weights and the prices.
Cost least_cost_if_deep(const Node& node, int depth);

}  // namespace certlearn::tree
