#include "solver.hpp"

#include <algorithm>
#include <functional>

namespace certlearn::tree {
namespace {

// A split in the middle of an interval, at a threshold that other nodes are likely to choose too.
Index middle_of(const Node& node, const Frontier& frontier, const Interval& interval) {
  const Index span = interval.last - interval.first;
  const Index from = frontier.nearest(interval, interval.first + span / 2 - span / 8);
  const Index to = frontier.nearest(interval, interval.last - span / 2 + span / 8);
  if (from >= to) return from;
  return node.split_of(node.cheapest_cut({interval.axis, from}, to)).position;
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
    answer.lower = std::min(answer.lower, std::max(wrong * prices.unit(), node.forced_cost()) + paid);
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

  sort(node);
  if (depth <= 2) depth_two_.solve(node, depth, limit, answer);
  else branch(node, depth, limit, answer);
  cache_.store(node.path(), depth, answer);
  return answer;
}

void Solver::branch(Node& node, int depth, Cost limit, Answer& answer) {
  const auto best = [&] { return std::min(limit, answer.cost); };
  const Answer shallower = solve(node, depth - 1, answer.lower, limit);
  answer.offer(shallower.cost, shallower.plan);
  Frontier frontier(node, best());
  frontier.know_shallower(shallower.lower);
  while (!answer.settles(limit) && !meter_.exhausted()) {
    const std::optional<Interval> interval = frontier.take(best());
    if (!interval) break;
    const Probe found = probe(node, depth, frontier, *interval, best());
    answer.offer(found.cost, found.plan);
    if (meter_.exhausted()) frontier.put_back(*interval, best());
    else frontier.divide(*interval, &found.anchor, 1, best());
  }
  answer.raise(frontier.lower(best()));
}

Probe Solver::probe(const Node& node, int depth, const Frontier& frontier,
                    const Interval& interval, Cost best) {
  const Split split{interval.axis, middle_of(node, frontier, interval)};
  const Cut cut = node.cut_of(split);
  const Cost price = node.prices().of(cut);
  Probe found{frontier.inherited(interval, split.position), kUnbounded, nullptr};
  Cost* const lower = found.anchor.sides;

  Answer sides[2];
  const Side smaller = 2 * node.then_size(split) <= node.size() ? kThen : kOtherwise;
  for (const Side side : {smaller, Side(1 - smaller)}) {
    // A bound on `then` also holds for the later splits of the interval, and one on `otherwise`
    // for the earlier. So a side is worth solving up to the cost that would rule all of those out.
    const Side other = Side(1 - side);
    const Index farthest = side == kThen ? interval.last : interval.first;
    const Cost limit = farthest == split.position
                           ? best - price - lower[other]
                           : best - interval.price - frontier.inherited(interval, farthest).sides[other];
    if (lower[side] >= limit) continue;
    sides[side] = solve(side_of(node, depth, split, side), depth - 1, lower[side], limit);
    lower[side] = std::min(sides[side].lower, limit);
  }
  if (const Cost cost = sides[kThen].cost + sides[kOtherwise].cost + price; cost < best) {
    found.cost = cost;
    found.plan = plan_of(cut, sides[kThen].plan, sides[kOtherwise].plan);
  }
  return found;
}

Node& Solver::side_of(const Node& node, int depth, Split split, Side side) {
  while (sides_.size() <= std::size_t(depth)) sides_.emplace_back(node.setting());
  Node& child = sides_[std::size_t(depth)];
  child.hold_side(node, split, side);
  meter_.spend(2 * std::size_t{node.size()} + 500);
  return child;
}

void Solver::sort(Node& node) {
  node.sort();
  meter_.spend(node.entries() + 1000);
}

}  // namespace certlearn::tree
