// depth_two.hpp: the best tree of depth one or two, scoring many root splits in each sweep.
#pragma once
#include <vector>

#include "common/budget.hpp"
#include "tree/exact/answer.hpp"
#include "tree/exact/frontier.hpp"
#include "tree/shallow/blocks.hpp"

namespace certlearn::tree {

class DepthTwo {
 public:
  explicit DepthTwo(WorkBudget& budget) : budget_(budget) {}

  // Improves `answer` for a sorted node until it settles `limit` or the budget runs out.
  void solve(const Node& node, int depth, Cost limit, Answer& answer);
  // The best stump on each side of each of a node's splits, which must all be given. They settle
  // `answer` for depth two.
  std::vector<ScoredSplit> score_all(const Node& node, const std::vector<Split>& splits,
                                     Answer& answer);

 private:
  // An interval, and the lanes that score splits in it.
  struct LaneRange {
    Interval interval;
    int first_lane, lanes;
  };

  void prepare(const Node& node);
  void score(const Node& node, ScoredSplit* scored_splits, Answer& answer);
  void fill_lanes(Frontier& frontier, Cost best);
  void write_masks(const Node& node);
  void sweep(const Node& node);
  Cost side_cost(const Node& node, int lane, Side side) const;
  Plan plan_in(const Node& node, int lane) const;

  WorkBudget& budget_;
  Blocks blocks_;
  std::vector<LaneRange> ranges_;
  std::vector<Split> splits_;  // By lane.
  Buffer<Mask> masks_;
  Buffer<unsigned char> scratch_;
  Sweep job_{};
  SweepScores scores_;
};

}  // namespace certlearn::tree
