// frontier.hpp: the splits of one node that might still beat the best tree, as intervals.
//
// Two facts about the optimum of a set of rows do all the pruning. Adding rows never lowers it,
// and taking rows away lowers it by at most their weight.
#pragma once
#include <algorithm>
#include <optional>
#include <vector>

#include "node.hpp"

namespace certlearn::tree {

// Lower bounds on the cost of each side of the split at `position`.
struct Anchor {
  Index position;
  Cost sides[2];
};

// Lower bounds for every split of a node: by the place of its axis, then in order.
using SideBounds = std::vector<std::vector<Anchor>>;

inline std::size_t index_of(const std::vector<Anchor>& anchors, Index position) {
  const auto is_before = [position](const Anchor& anchor) { return anchor.position < position; };
  return std::size_t(std::partition_point(anchors.begin(), anchors.end(), is_before) -
                     anchors.begin());
}

// The splits from `first` to `last` on one axis, between two anchors. A category is an interval
// of one split, with both anchors on it.
struct Interval {
  Index axis;
  Index first, last;
  Anchor low, high;
  Cost price = 0;         // Of its cheapest cut.
  Cost bound = 0;         // No tree that starts with one of these splits costs less.
  Cost narrowed_for = 0;  // The cost to beat when the bound was set.

  bool is_category() const { return low.position == high.position; }
};

class Frontier {
 public:
  // Starts with every split of a sorted node, or of one axis. `best` is always the cost to beat.
  // `known` must outlive it.
  Frontier(const Node& node, Cost best, Index only_axis = kAnyAxis,
           const SideBounds* known = nullptr);

  const Node& node() const { return node_; }

  // Learns that no tree one level shallower costs less than this on all of the node's rows.
  void know_shallower(Cost lower) { shallower_ = lower; }

  // Removes the interval with the least bound, if any can beat `best`.
  std::optional<Interval> take(Cost best);
  // Puts back what is left of an interval once splits in it, in order, have been scored.
  void divide(const Interval& interval, const Anchor* scored, std::size_t count, Cost best);
  void put_back(Interval interval, Cost best);

  // What the anchors of an interval imply for one split in it.
  Cost inherited(const Interval& interval, Index position, Side side) const;
  // The split of an interval that lies nearest to a position.
  Index nearest(const Interval& interval, Index position) const;
  // A lower bound on every split that was not taken out, or `best` if that is less.
  Cost lower(Cost best) const { return heap_.empty() ? best : std::min(best, heap_[0].bound); }

 private:
  void add_runs(Index axis, Cost best);
  bool tighten(Interval& interval, Cost best) const;
  Cost less_rows(Cost cost, Index rows) const;

  const Node& node_;
  const SideBounds* known_;
  Cost row_cost_;   // The most that one row can add.
  Cost most_rows_;  // Very uneven weights could overflow the cost of more.
  Cost shallower_ = 0;
  std::vector<Interval> heap_;
};

}  // namespace certlearn::tree
