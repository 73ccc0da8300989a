// pair_search.hpp: the best tree of depth two or three, from counts of pairs of yes/no features.
//
// One matrix of pair counts gives the best tree of depth two with no further look at the rows. A
// tree of depth three needs that for both sides of each feature that the bounds leave open. Only
// the smaller side is counted: the other is the whole less that.
#pragma once
#include <vector>

#include "tree/binary/subset.hpp"
#include "tree/exact/answer.hpp"
#include "tree/exact/size_bound.hpp"

namespace certlearn::tree {

// What is known of the best trees inside [0] and outside [1] one feature.
struct FeatureBounds {
  Cost lower[2], upper[2];
};

// Makes the bounds of a chain as tight as their neighbours imply. They may be for any one depth.
void tighten_chain(Span chain, const Subset& rows, const Node& node, FeatureBounds* bounds);

class PairSearch {
 public:
  PairSearch(PairTable& table, WorkBudget& budget) : table_(table), budget_(budget) {}

  // Bounds both sides of every feature for depth two, and returns the least cost of that depth.
  // The table must have loaded the node. The calls below are about these rows.
  Cost begin(const Node& node, Subset& rows);
  // A caller that knows more may tighten them.
  std::vector<FeatureBounds>& bounds() { return bounds_; }
  // Finds the best tree of at most this depth, or proves that none costs less than `limit`.
  // `known_lower` is a bound proven beforehand. If the budget runs out, the answer is still true.
  Answer solve(int depth, Cost known_lower, Cost limit);
  // Makes the two bounds of one side meet.
  void solve_side(Index feature, bool outside);
  // No tree for one side that has at least so many splits, and at most this depth, costs less.
  Cost least_cost(Index feature, bool outside, int fewest_splits, int depth);
  // The tree with this root, and these subtrees inside and outside it.
  Branching branching(Index feature, Plan inside, Plan outside) const;

 private:
  // The cheapest root found; `kNoRoot` if none beats a shallower tree.
  struct BestRoot {
    Cost cost;
    Index feature;
  };
  static constexpr Index kNoRoot = ~Index{0};

  MatrixDifference side_of(Index feature, bool outside);
  Cost cost_of(Cost score, Cost weight) const;
  Cost least_of(const PairScores& scores, Cost weight) const;
  void search_chain(Span chain, Cost limit, BestRoot& best);
  Plan plan_of_two_levels(MatrixDifference rows, const PairScores& scores, Cost weight);

  PairTable& table_;
  WorkBudget& budget_;
  const Node* node_ = nullptr;
  Subset* rows_ = nullptr;
  std::vector<Cost> by_lane_, side_by_lane_, class_weights_;
  PairScores scores_{};  // Of all the rows.
  std::vector<FeatureBounds> bounds_;
  std::vector<std::pair<Cost, Index>> chains_;
  SizeBound size_bound_;
};

}  // namespace certlearn::tree
