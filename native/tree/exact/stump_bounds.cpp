#include "tree/exact/stump_bounds.hpp"

#include "tree/exact/size_bound.hpp"
#include "tree/exact/solver.hpp"

namespace certlearn::tree {

bool StumpBounds::suits(const Node& node) {
  if (node.prices().has_cut_costs() || node.axes().empty()) return false;
  for (const Index axis : node.axes()) {
    if (node.axis(axis).categorical) return false;
    Index values = 0;
    for (Index end = 0; end < node.size(); end = node.boundary_from(axis, end + 1))
      if (++values > kFewValues) return false;
  }
  return true;
}

StumpBounds::StumpBounds(Solver& solver, const Node& node, int depth)
    : node_(node), bounds_(node.axes().size()), side_costs_(node.axes().size()) {
  std::vector<Split> splits;
  for (const Index axis : node.axes())
    for (Index end = 0; (end = node.boundary_from(axis, end + 1)) < node.size();)
      splits.push_back({axis, end});
  const std::vector<ScoredSplit> stumps = solver.depth_two().score_all(node, splits, shallow_);
  for (std::size_t i = 0; i < stumps.size(); ++i)
    bounds_[node.place_of(splits[i].axis)].push_back(stumps[i]);

  for (std::size_t place = 0; place < bounds_.size(); ++place) {
    bound_axis(place, depth - 1);
    if (depth == 3 || node.prices().base() == 0) continue;
    for (const Side side : {kThen, kOtherwise}) deepen(solver, place, side, depth - 1);
  }
  solver.budget().spend(node.entries() + 30 * splits.size() * node.classes());
}

// Turns the cost of each side's best stump into a bound on any tree for that side.
void StumpBounds::bound_axis(std::size_t place, int side_depth) {
  const Index *const rows = node_.rows(node_.axes()[place]), *const labels = node_.labels();
  const bool any_forced = node_.forced_cost() > 0;
  std::vector<Cost> weights[2] = {std::vector<Cost>(node_.classes()), node_.class_weights()};
  Cost forced = 0;
  Index begin = 0;
  SizeBound size_bound(node_.prices());
  for (ScoredSplit& scored : bounds_[place]) {
    for (; begin < scored.position; ++begin) {
      weights[kThen][labels[rows[begin]]] += node_.weight_of(rows[begin]);
      if (any_forced) forced += node_.forced_cost_of(rows[begin]);
    }
    for (Index label = 0; label < node_.classes(); ++label)
      weights[kOtherwise][label] = node_.class_weights()[label] - weights[kThen][label];
    std::array<SideCosts, 2>& costs = side_costs_[place].emplace_back();
    for (const Side side : {kThen, kOtherwise}) {
      size_bound.weigh(weights[side], side == kThen ? forced : node_.forced_cost() - forced);
      costs[side] = {scored.sides[side], size_bound.least_cost(side_depth, side_depth)};
      // The best tree is this stump, or else it has two splits or more.
      scored.sides[side] = std::min(scored.sides[side], size_bound.least_cost(2, side_depth));
    }
  }
}

// Searches the trees that are one level short of the full depth, from the smallest side up, until
// one side is found to cost as much as a deeper tree must. Every larger side costs that too.
void StumpBounds::deepen(Solver& solver, std::size_t place, Side side, int side_depth) {
  std::vector<ScoredSplit>& scored_splits = bounds_[place];
  Cost reached = 0;
  bool searching = true;
  for (std::size_t step = 0; step < scored_splits.size(); ++step) {
    const std::size_t i = side == kThen ? step : scored_splits.size() - 1 - step;
    const SideCosts& costs = side_costs_[place][i][side];
    const Cost limit = std::min(costs.stump, costs.deepest_lower);
    reached = std::max(reached, scored_splits[i].sides[side]);
    if (searching && reached < limit) {
      const Cut cut = node_.cut_of({node_.axes()[place], scored_splits[i].position});
      const Workspace::ScopedNode rows = solver.space().side_of(node_, cut, side);
      reached = std::min(limit, solver.solve(*rows, side_depth - 1, reached, limit).lower);
    }
    searching = searching && reached < costs.deepest_lower;
    scored_splits[i].sides[side] = reached;
  }
}

Answer StumpBounds::known(Split split, Side side) const {
  const std::size_t place = node_.place_of(split.axis),
                    i = index_of(bounds_[place], split.position);
  return {bounds_[place][i].sides[side], side_costs_[place][i][side].stump, nullptr};
}

}  // namespace certlearn::tree
