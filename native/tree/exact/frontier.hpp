// frontier.hpp: the splits of one node that might still beat the best tree, as intervals.
//
// Two facts about the optimum of a set of rows do all the pruning. Adding rows never lowers it
// (monotonicity), and removing rows lowers it by at most their weight (the similarity bound).
#pragma once
#include <algorithm>
#include <optional>
#include <vector>

#include "tree/rows/node.hpp"

namespace certlearn::tree {

// Lower bounds on the cost of each side of the split at `position`.
struct ScoredSplit {
  Index position;
  Cost sides[2];
  bool repeats = false;  // Another split divides the rows alike, for no more, and stands for it.
};

// Lower bounds for every split of a node: by the place of its axis, then in order.
using SideBounds = std::vector<std::vector<ScoredSplit>>;

inline std::size_t index_of(const std::vector<ScoredSplit>& scored_splits, Index position) {
  const auto is_before = [position](const ScoredSplit& scored) {
    return scored.position < position;
  };
  return std::size_t(std::partition_point(scored_splits.begin(), scored_splits.end(), is_before) -
                     scored_splits.begin());
}

// The splits from `first` to `last` on one axis, between the scored splits `low` and `high`. A
// category is an interval of one split, with `low` and `high` both on it.
struct Interval {
  Index axis;
  Index first, last;
  ScoredSplit low, high;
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
  void divide(const Interval& interval, const ScoredSplit* splits, std::size_t count, Cost best);
  void put_back(Interval interval, Cost best);

  // The lower bound that the ends of an interval imply for one side of a split in it.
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
