// prices.hpp: what an error and a split cost.
#pragma once
#include <algorithm>
#include <vector>

#include "table.hpp"

namespace certlearn::tree {

// A tree costs `unit` for each unit of weight that it gets wrong and, for each split, `base` plus
// the toll of its cut. A toll belongs to a threshold of the whole table, never to a node: that
// keeps the optimum of a set of rows from falling when a row is added, which every prune needs.
class Prices {
 public:
  Prices() = default;
  // `tolls` is empty, or holds one toll for each threshold of each axis. Letting missing values
  // pass must never make a split cheaper than the same split on the plain axis.
  Prices(Cost unit, Cost base, std::vector<std::vector<Cost>> tolls = {})
      : unit_(unit), base_(base), tolls_(std::move(tolls)) {
    for (const std::vector<Cost>& along : tolls_) {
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
  bool has_tolls() const { return !tolls_.empty(); }
  // What a unit of weight counts for in a lane. Tolls are fractions of an error, so with them the
  // lanes count in units of cost.
  Cost lane_scale() const { return has_tolls() ? unit_ : 1; }
  const std::vector<std::vector<Cost>>& tolls() const { return tolls_; }
  const Index* next_cheaper(Index axis) const { return next_cheaper_[axis].data(); }
  Cost toll(Cut cut) const { return has_tolls() ? tolls_[cut.axis][cut.threshold] : 0; }
  Cost of(Cut cut) const { return base_ + toll(cut); }

  // The cheapest cut with a threshold from `first` to `last`. Without tolls it is the roundest in
  // binary, so that different nodes choose the same cuts and meet again in the cache.
  Cut cheapest(Index axis, Index first, Index last) const {
    if (!has_tolls()) return {axis, roundest(first + 1, last + 1) - 1};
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
  std::vector<std::vector<Cost>> tolls_;
  std::vector<std::vector<Index>> next_cheaper_;
};

}  // namespace certlearn::tree
