// answer.hpp: what is known about the best tree for one node.
#pragma once
#include <algorithm>
#include <memory>

#include "tree/rows/node.hpp"

namespace certlearn::tree {

// The upper levels of a tree. Null means "the best stump here, or a leaf if that costs no more or
// no depth is left". Few plans end up in the result, so `build_tree` finds those stumps at the end.
struct Branching;
using Plan = std::shared_ptr<const Branching>;
struct Branching {
  Cut cut;
  Plan sides[2];
  Index stump_axes[2] = {kAnyAxis, kAnyAxis};  // Where to look for the stump of a null side.
};

inline Plan plan_of(Cut cut, Plan then = nullptr, Plan otherwise = nullptr) {
  return std::make_shared<Branching>(Branching{cut, {std::move(then), std::move(otherwise)}});
}

struct Answer {
  Cost lower = 0;          // No tree costs less.
  Cost cost = kUnbounded;  // The plan costs no more.
  Plan plan;

  // Whether the plan is optimal, or no tree costs less than `limit`.
  bool settles(Cost limit) const { return lower >= std::min(cost, limit); }
  void raise(Cost bound) { lower = std::max(lower, bound); }
  void offer(Cost other_cost, const Plan& other) {
    if (other_cost < cost) cost = other_cost, plan = other;
  }
  void merge(const Answer& other) {
    raise(other.lower);
    offer(other.cost, other.plan);
  }
};

}  // namespace certlearn::tree
