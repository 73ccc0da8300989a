#include "solver.hpp"

#include <algorithm>
#include <functional>

#include "core.hpp"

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

}  // namespace

// A tree with k leaves pays for k - 1 splits, and gets all but k classes wrong.
Answer first_answer(const Node& node, int depth) {
  std::vector<Cost> weights = node.class_weights();
  std::sort(weights.begin(), weights.end(), std::greater<>());
  const std::size_t leaves = std::min(weights.size(), std::size_t{1} << std::min(depth, 30));
  const Prices& prices = node.prices();
  Answer answer{node.leaf_cost(), node.leaf_cost(), nullptr};
  Cost wrong = node.weight(), paid = 0;
  for (std::size_t k = 0; k < leaves && paid < answer.lower; ++k, paid += prices.base()) {
    wrong -= weights[k];
    answer.lower =
        std::min(answer.lower, std::max(wrong * prices.unit(), node.forced_cost()) + paid);
  }
  return answer;
}

Answer Solver::solve(Node& node, int depth, Cost floor, Cost limit) {
  Answer answer = first_answer(node, depth);
  answer.raise(floor);
  if (answer.settles(limit)) return answer;
  answer.merge(cache_.find(node.path(), depth).answer);
  if (answer.settles(limit) || meter_.exhausted()) return answer;

  // A tree of the full depth pays for that many splits. If it cannot, only shallower ones count.
  const Cost least_if_deep = node.forced_cost() + depth * node.prices().base();
  if (least_if_deep >= std::min(limit, answer.cost)) {
    const Answer shallower = solve(node, depth - 1, answer.lower, std::min(limit, answer.cost));
    answer.merge({std::min(shallower.lower, least_if_deep), shallower.cost, shallower.plan});
    return answer;
  }

  space_.sort(node);
  if (depth <= 2)
    depth_two_.solve(node, depth, limit, answer);
  else if (depth == 3 && Tallies::suit(node))
    branch_on_tallies(node, limit, answer);
  else
    branch(node, depth, limit, answer);
  cache_.store(node.path(), depth, answer);
  return answer;
}

void Solver::branch(Node& node, int depth, Cost limit, Answer& answer) {
  const auto best = [&] { return std::min(limit, answer.cost); };
  const Answer shallower = solve(node, depth - 1, answer.lower, limit);
  answer.offer(shallower.cost, shallower.plan);
  Frontier frontier(node, best());
  frontier.know_shallower(shallower.lower);
  exhaust(depth, side_solver(node, depth, shallower.cost), frontier, limit, answer);
  answer.raise(frontier.lower(best()));
}

// One axis at a time, because the tallies of its splits are made from one another.
void Solver::branch_on_tallies(const Node& node, Cost limit, Answer& answer) {
  const auto best = [&] { return std::min(limit, answer.cost); };
  tallies_.load(node);
  const Answer shallower = tallies_.solve_whole();
  answer.offer(shallower.cost, shallower.plan);
  const auto solve_side = [&](Split split, Side side, Cost, Cost side_limit) {
    const Path path = node.path_to(node.cut_of(split), side);
    if (Answer known = cache_.find(path, 2).answer; known.settles(side_limit)) return known;
    const Answer found = tallies_.solve(split, side);
    cache_.store(path, 2, found);
    return found;
  };
  const SideSolver sides{solve_side, true};
  Cost lower = kUnbounded;
  for (const Index axis : node.axes()) {
    Frontier frontier(node, best(), axis);
    frontier.know_shallower(shallower.lower);
    exhaust(3, sides, frontier, limit, answer);
    lower = std::min(lower, frontier.lower(best()));
  }
  answer.raise(std::min(lower, best()));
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

SideSolver Solver::side_solver(const Node& node, int depth, Cost shallower_cost) {
  const auto core = depth == 3 && Core::suits(node, shallower_cost)
                        ? std::make_shared<Core>(*this, node)
                        : nullptr;
  const auto solve_side = [this, &node, depth, core](Split split, Side side, Cost floor,
                                                     Cost limit) {
    if (core && core->is_small()) return core->solve(split, side, floor, limit);
    return solve(*space_.side_of(node, node.cut_of(split), side), depth - 1, floor, limit);
  };
  return {solve_side, false};
}

// The bound of an interval charges nothing for the rows between its anchors. But a tree's errors
// on two sets of rows are at least the sum of their optima, so the least errors of any tree for
// those rows alone can be added. Prices would be counted twice, so this needs a search without.
bool Solver::middle_rules_out(const Node& node, int depth, const Interval& interval, Cost best) {
  const Cost needed = best - interval.low.sides[kThen] - interval.high.sides[kOtherwise];
  if (!middle_is_promising(node, interval, needed)) return false;
  const Workspace::Loan middle = space_.lend(node);
  middle->hold_span(node, interval.axis, {interval.low.position, interval.high.position});
  const Answer unsplit = solve(*middle, depth - 1, 0, kUnbounded);
  if (unsplit.lower < needed) return false;

  space_.sort(*middle);
  Frontier frontier(*middle, needed, interval.axis);
  frontier.know_shallower(unsplit.lower);
  Answer answer{needed - 1, kUnbounded, nullptr};  // Any tree below `needed` ends the attempt.
  exhaust(depth, side_solver(*middle, depth, unsplit.cost), frontier, needed, answer);
  return answer.cost >= needed && frontier.lower(needed) >= needed;
}

Probe Solver::probe(int depth, const SideSolver& sides_of, const Frontier& frontier,
                    const Interval& interval, Cost best) {
  const Node& node = frontier.node();
  if (!sides_of.is_cheap && middle_rules_out(node, depth, interval, best)) return {};
  const Split split{interval.axis, central_split(node, frontier, interval)};
  const Cut cut = node.cut_of(split);
  const Cost price = node.prices().of(cut);
  Probe found{Anchor{split.position, {}}, kUnbounded, nullptr};
  Cost* const lower = found.anchor->sides;
  for (const Side side : {kThen, kOtherwise})
    lower[side] = frontier.inherited(interval, split.position, side);

  Answer sides[2];
  const Side smaller = 2 * node.then_size(split) <= node.size() ? kThen : kOtherwise;
  for (const Side side : {smaller, Side(1 - smaller)}) {
    // A bound on `then` also holds for the later splits of the interval, and one on `otherwise`
    // for the earlier. So a side is worth solving up to the cost that would rule all of those out.
    const Side other = Side(1 - side);
    const Index farthest = side == kThen ? interval.last : interval.first;
    const Cost limit =
        farthest == split.position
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
