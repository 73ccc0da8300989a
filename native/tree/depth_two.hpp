// depth_two.hpp: the best tree of depth one or two, scoring many root splits in each sweep.
#pragma once
#include <vector>

#include "answer.hpp"
#include "blocks.hpp"
#include "frontier.hpp"
#include "meter.hpp"

namespace certlearn::tree {

class DepthTwo {
 public:
  explicit DepthTwo(Meter& meter) : meter_(meter) {}

  // Improves `answer` for a sorted node until it settles `limit` or the meter runs out.
  void solve(const Node& node, int depth, Cost limit, Answer& answer);
  // The best stump on each side of each of a node's splits, which must all be given. They settle
  // `answer` for depth two.
  std::vector<Anchor> score_all(const Node& node, const std::vector<Split>& splits, Answer& answer);

 private:
  // An interval, and the lanes that score splits in it.
  struct Share {
    Interval interval;
    int first_lane, lanes;
  };

  void prepare(const Node& node);
  void score(const Node& node, Anchor* anchors, Answer& answer);
  void fill_lanes(Frontier& frontier, Cost best);
  void write_masks(const Node& node);
  void sweep(const Node& node);
  Cost side_cost(const Node& node, int lane, Side side) const;
  Plan plan_in(const Node& node, int lane) const;

  Meter& meter_;
  Blocks blocks_;
  std::vector<Share> shares_;
  std::vector<Split> splits_;  // By lane.
  Buffer<Mask> masks_;
  Buffer<unsigned char> scratch_;
  Sweep job_{};
  Scores scores_;
};

}  // namespace certlearn::tree
