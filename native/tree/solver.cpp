#include "solver.hpp"

#include <algorithm>
#include <utility>

#include "core.hpp"
#include "shapes.hpp"

namespace certlearn::tree {
namespace {

// A split in the middle of an interval, at a threshold that other nodes are likely to choose too.
Index central_split(const Node& node, const Frontier& frontier, const Interval& interval) {
  const Index span = interval.last - interval.first;
  const Index from = frontier.nearest(interval, interval.first + span / 2 - span / 8);
  const Index to = frontier.nearest(interval, interval.last - span / 2 + span / 8);
  if (from >= to) return from;
  return node.split_of(node.cheapest_cut({interval.axis, from}, to)).position;
}

// A guess that only affects speed. The middle rows hold about as many errors as they add to either
// side, less what a tree of their own gains by chance; and they must be cheap to search.
bool middle_is_promising(const Node& node, const Interval& interval, Cost needed) {
  const Anchor &low = interval.low, &high = interval.high;
  if (node.prices().base() > 0 || node.prices().has_tolls()) return false;
  if (interval.first == interval.last || high.position - low.position > node.size() / 4)
    return false;
  const Cost added =
      std::min(high.position < node.size() ? high.sides[kThen] - low.sides[kThen] : kUnbounded,
               low.position > 0 ? low.sides[kOtherwise] - high.sides[kOtherwise] : kUnbounded);
  const double spare = 0.9 * double(added) - double(needed);
  return spare > 0 && spare * spare > 9 * double(added) * double(node.heaviest());
}

Shapes shapes_of(const Node& node) {
  Shapes shapes(node.prices());
  shapes.weigh(node.class_weights(), node.forced_cost());
  return shapes;
}

Answer first_answer(const Node& node, int depth, const Shapes& shapes) {
  return {shapes.floor(0, depth), node.leaf_cost(), nullptr};
}

}  // namespace

Answer first_answer(const Node& node, int depth) {
  return first_answer(node, depth, shapes_of(node));
}

Answer Solver::solve(Node& node, int depth, Cost floor, Cost limit) {
  const Shapes shapes = shapes_of(node);
  Answer answer = first_answer(node, depth, shapes);
  answer.raise(floor);
  if (answer.settles(limit)) return answer;
  answer.merge(cache_->find(node.path(), depth).answer);
  if (answer.settles(limit) || meter_.exhausted()) return answer;

  // A tree of the full depth pays for that many splits. If it cannot, only shallower ones count.
  const Cost least_if_deep = shapes.floor(depth, depth);
  if (least_if_deep >= std::min(limit, answer.cost)) {
    const Answer shallower = solve(node, depth - 1, answer.lower, std::min(limit, answer.cost));
    answer.merge({std::min(shallower.lower, least_if_deep), shallower.cost, shallower.plan});
    return answer;
  }

  space_.sort(node);
  if (depth <= 2)
    depth_two_.solve(node, depth, limit, answer);
  else
    branch(node, depth, limit, answer);
  cache_->store(node.path(), depth, answer);
  return answer;
}

void Solver::branch(Node& node, int depth, Cost limit, Answer& answer) {
  const auto best = [&] { return std::min(limit, answer.cost); };
  const Outset outset = set_out(node, depth, limit, answer);
  const SideSolver sides = side_solver(node, depth, outset);
  Cost lower = kUnbounded;
  for (const Index axis : sides.uses_tallies ? node.axes() : std::vector<Index>{kAnyAxis}) {
    Frontier frontier = outset.frontier(node, best(), axis);
    exhaust(depth, sides, frontier, limit, answer);
    lower = std::min(lower, frontier.lower(best()));
  }
  answer.raise(std::min(lower, best()));
}

Outset Solver::set_out(Node& node, int depth, Cost limit, Answer& answer) {
  Outset outset;
  if (Survey::suits(node)) outset.survey.emplace(*this, node, depth);
  outset.shallower = outset.survey && depth == 3 ? outset.survey->shallow()
                                                 : solve(node, depth - 1, answer.lower, limit);
  answer.offer(outset.shallower.cost, outset.shallower.plan);
  return outset;
}

void Solver::exhaust(int depth, const SideSolver& sides, Frontier& frontier, Cost limit,
                     Answer& answer) {
  const auto best = [&] { return std::min(limit, answer.cost); };
  while (!answer.settles(limit) && !meter_.exhausted()) {
    const std::optional<Interval> interval = frontier.take(best());
    if (!interval) break;
    const Probe found = probe(depth, sides, frontier, *interval, best());
    answer.offer(found.cost, found.plan);
    if (meter_.exhausted())
      frontier.put_back(*interval, best());
    else if (found.anchor)
      frontier.divide(*interval, &*found.anchor, 1, best());
  }
}

SideSolver Solver::side_solver(const Node& node, int depth, const Outset& outset) {
  const Survey* const survey = outset.survey ? &*outset.survey : nullptr;
  if (survey && depth == 3 && Tallies::suit(node)) return tallying_side_solver(node, *survey);
  const auto core = depth == 3 && Core::suits(node, outset.shallower.cost)
                        ? std::make_shared<Core>(*this, node)
                        : nullptr;
  const auto solve_side = [this, &node, depth, survey, core](Split split, Side side, Cost floor,
                                                             Cost limit) {
    Answer known = survey ? survey->known(split, side) : Answer{};
    known.raise(floor);
    if (known.settles(limit)) return known;
    if (core && core->is_small()) return core->solve(split, side, floor, limit);
    return solve(*space_.side_of(node, node.cut_of(split), side), depth - 1, floor, limit);
  };
  return {solve_side, false};
}

SideSolver Solver::tallying_side_solver(const Node& node, const Survey& survey) {
  const auto solve_side = [this, &node, &survey, loaded = false](Split split, Side side, Cost floor,
                                                                 Cost limit) mutable {
    Answer known = survey.known(split, side);
    known.raise(floor);
    if (known.settles(limit)) return known;
    const Path path = node.path_to(node.cut_of(split), side);
    known.merge(cache_->find(path, 2).answer);
    if (known.settles(limit)) return known;
    if (!std::exchange(loaded, true)) tallies_.load(node);
    known.merge(tallies_.solve(split, side));
    cache_->store(path, 2, known);
    return known;
  };
  return {solve_side, true};
}

// The bound of an interval charges nothing for the rows between its anchors. But a tree's errors
// on two sets of rows are at least the sum of their optima, so the least errors of any tree for
// those rows alone can be added. Prices would be counted twice, so this needs a search without.
bool Solver::middle_rules_out(const Node& node, int depth, const Interval& interval, Cost best) {
  const Cost needed = best - interval.low.sides[kThen] - interval.high.sides[kOtherwise];
  if (!middle_is_promising(node, interval, needed)) return false;
  const Workspace::Loan middle = space_.lend(node);
  middle->hold_span(node, interval.axis, {interval.low.position, interval.high.position});
  const Outset outset{solve(*middle, depth - 1, 0, kUnbounded), std::nullopt};
  if (outset.shallower.lower < needed) return false;

  space_.sort(*middle);
  // The middle may have no missing value, and so lack the axis that lets them pass.
  Frontier frontier = outset.frontier(*middle, needed, middle->stand_in_for(interval.axis));
  Answer answer{needed - 1, kUnbounded, nullptr};  // Any tree below `needed` ends the attempt.
  exhaust(depth, side_solver(*middle, depth, outset), frontier, needed, answer);
  return answer.cost >= needed && frontier.lower(needed) >= needed;
}

Probe Solver::probe(int depth, const SideSolver& sides_of, const Frontier& frontier,
                    const Interval& interval, Cost best) {
  const Node& node = frontier.node();
  if (!sides_of.uses_tallies && middle_rules_out(node, depth, interval, best)) return {};
  const Split split{interval.axis, central_split(node, frontier, interval)};
  const Cut cut = node.cut_of(split);
  const Cost price = node.prices().of(cut);
  Probe found{Anchor{split.position, {}}, kUnbounded, nullptr};
  Cost* const lower = found.anchor->sides;
  for (const Side side : {kThen, kOtherwise})
    lower[side] = frontier.inherited(interval, split.position, side);

  Answer sides[2];
  const Side smaller = node.smaller_side(split);
  for (const Side side : {smaller, Side(1 - smaller)}) {
    // A bound on `then` also holds for the later splits of the interval, and one on `otherwise`
    // for the earlier. So a side is worth solving up to the cost that would rule all of those out.
    const Side other = Side(1 - side);
    const Index farthest = side == kThen ? interval.last : interval.first;
    const Cost limit = farthest == split.position
                           ? best - price - lower[other]
                           : best - interval.price - frontier.inherited(interval, farthest, other);
    if (lower[side] >= limit) continue;
    sides[side] = sides_of.solve(split, side, lower[side], limit);
    lower[side] = std::min(sides[side].lower, limit);
  }
  if (const Cost cost = sides[kThen].cost + sides[kOtherwise].cost + price; cost < best) {
    found.cost = cost;
    found.plan = plan_of(cut, sides[kThen].plan, sides[kOtherwise].plan);
  }
  return found;
}

}  // namespace certlearn::tree
