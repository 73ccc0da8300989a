// prices.hpp: what an error and a split cost.
#pragma once
#include <algorithm>
#include <vector>

#include "tree/rows/table.hpp"

namespace certlearn::tree {

// A tree costs `unit` for each unit of weight that it gets wrong and, for each split, `base` plus
// the cost of its cut. A cut's cost depends on the threshold alone, never on the node. So adding
// a row to a set never lowers its optimum, which every prune relies on.
class Prices {
 public:
  Prices() = default;
  // `cut_costs` is empty, or holds one cut cost for each threshold of each axis. Letting missing
  // values pass must never make a split cheaper than the same split on the plain axis.
  Prices(Cost unit, Cost base, std::vector<std::vector<Cost>> cut_costs = {})
      : unit_(unit), base_(base), cut_costs_(std::move(cut_costs)) {
    for (const std::vector<Cost>& along : cut_costs_) {
      std::vector<Index> next(along.size());
      for (Index t = Index(along.size()); t-- > 0;) {
        next[t] = t + 1;
        while (next[t] < along.size() && along[next[t]] >= along[t]) next[t] = next[next[t]];
      }
      next_cheaper_.push_back(std::move(next));
    }
  }

  Cost unit() const { return unit_; }
  Cost base() const { return base_; }
  bool has_cut_costs() const { return !cut_costs_.empty(); }
  // What a unit of weight counts for in a lane. Cut costs are fractions of an error, so with them
  // the lanes count in units of cost.
  Cost lane_scale() const { return has_cut_costs() ? unit_ : 1; }
  const std::vector<std::vector<Cost>>& cut_costs() const { return cut_costs_; }
  const Index* next_cheaper(Index axis) const { return next_cheaper_[axis].data(); }
  Cost cut_cost(Cut cut) const { return has_cut_costs() ? cut_costs_[cut.axis][cut.threshold] : 0; }
  Cost of(Cut cut) const { return base_ + cut_cost(cut); }

  // The cheapest cut with a threshold from `first` to `last`. Without cut costs it is the roundest
  // in binary, so that different nodes choose the same cuts and meet again in the cache.
  Cut cheapest(Index axis, Index first, Index last) const {
    if (!has_cut_costs()) return {axis, roundest(first + 1, last + 1) - 1};
    const std::vector<Index>& next = next_cheaper_[axis];
    while (next[first] <= last) first = next[first];
    return {axis, first};
  }

  // The number from `low` (at least 1) to `high` that ends in the most zero bits.
  static Index roundest(Index low, Index high) {
    Index differing = (low - 1) ^ high;
    for (int shift = 1; shift < 32; shift *= 2) differing |= differing >> shift;
    return high & ~(differing >> 1);
  }

 private:
  Cost unit_ = 1;
  Cost base_ = 0;
  std::vector<std::vector<Cost>> cut_costs_;
  std::vector<std::vector<Index>> next_cheaper_;
};

}  // namespace certlearn::tree
