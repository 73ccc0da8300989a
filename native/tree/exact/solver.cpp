#include "tree/exact/solver.hpp"

#include <algorithm>

#include "tree/exact/size_bound.hpp"
#include "tree/exact/working_set.hpp"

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

// Guesses whether `interior_rules_out` will succeed; a wrong guess costs only time. The interior
// must be small, and hold more errors than are needed. It holds about as many as it adds to either
// side, less the three standard deviations that a tree of its own may gain by chance.
bool interior_is_promising(const Node& node, const Interval& interval, Cost needed) {
  const ScoredSplit &low = interval.low, &high = interval.high;
  if (node.prices().base() > 0 || node.prices().has_cut_costs()) return false;
  if (interval.first == interval.last || high.position - low.position > node.size() / 4)
    return false;
  const Cost added =
      std::min(high.position < node.size() ? high.sides[kThen] - low.sides[kThen] : kUnbounded,
               low.position > 0 ? low.sides[kOtherwise] - high.sides[kOtherwise] : kUnbounded);
  const double spare = 0.9 * double(added) - double(needed);
  return spare > 0 && spare * spare > 9 * double(added) * double(node.heaviest());
}

SizeBound size_bound_of(const Node& node) {
  SizeBound size_bound;
  size_bound.weigh(node.prices(), node.class_weights(), node.forced_cost());
  return size_bound;
}

Answer first_answer(const Node& node, int depth, const SizeBound& size_bound) {
  return {size_bound.least_cost(0, depth), node.leaf_cost(), nullptr};
}

}  // namespace

Answer first_answer(const Node& node, int depth) {
  return first_answer(node, depth, size_bound_of(node));
}

Cost least_cost_if_deep(const Node& node, int depth) {
  return size_bound_of(node).least_cost(depth, depth);
}

Answer Solver::solve(Node& node, int depth, Cost known_lower, Cost limit) {
  const SizeBound size_bound = size_bound_of(node);
  Answer answer = first_answer(node, depth, size_bound);
  answer.raise(known_lower);
  if (answer.settles(limit)) return answer;
  answer.merge(cache_->find(node.path(), depth).answer);
  if (answer.settles(limit) || budget_.exhausted()) return answer;

  // A tree that reaches the full depth pays for at least `depth` splits. If that alone is too much,
  // only shallower trees can win.
  const Cost least_if_deep = size_bound.least_cost(depth, depth);
  if (least_if_deep >= std::min(limit, answer.cost)) {
    const Answer shallower = solve(node, depth - 1, answer.lower, std::min(limit, answer.cost));
    answer.merge({std::min(shallower.lower, least_if_deep), shallower.cost, shallower.plan});
    return answer;
  }

  space_.sort(node);
  if (depth <= 3 && BinarySolver::work_for(node, depth))
    answer.merge(binary_.solve(node, depth, answer.lower, std::min(limit, answer.cost)));
  else if (depth <= 2)
    depth_two_.solve(node, depth, limit, answer);
  else
    branch(node, depth, limit, answer);
  cache_->store(node.path(), depth, answer);
  return answer;
}

void Solver::branch(Node& node, int depth, Cost limit, Answer& answer) {
  const Presolved presolved = presolve(node, depth, limit, answer);
  if (answer.settles(limit)) return;
  Frontier frontier = presolved.frontier(node, std::min(limit, answer.cost));
  search_frontier(depth, side_solver(node, depth, presolved), frontier, limit, answer);
  answer.raise(frontier.lower(std::min(limit, answer.cost)));
}

Presolved Solver::presolve(Node& node, int depth, Cost limit, Answer& answer) {
  const bool binary = depth >= 4 && BinarySolver::work_for(node, depth);
  Presolved presolved;
  presolved.shallower = binary && depth == 4 ? binary_.load(node, depth, limit)
                                             : solve(node, depth - 1, answer.lower, limit);
  // The best tree is that one, or else it pays for a split at every level. So the search stops
  // deepening as soon as one more level cannot pay.
  answer.merge({std::min(presolved.shallower.lower, least_cost_if_deep(node, depth)),
                presolved.shallower.cost, presolved.shallower.plan});
  if (!binary || answer.settles(limit) || budget_.exhausted()) return presolved;

  if (depth == 4)
    binary_.try_promising(limit, answer);
  else
    binary_.load(node, depth, std::min(limit, answer.cost));
  presolved.sides = binary_.side_bounds();
  presolved.loaded = &binary_;
  return presolved;
}

void Solver::search_frontier(int depth, const SideSolver& sides, Frontier& frontier, Cost limit,
                             Answer& answer) {
  const auto best = [&] { return std::min(limit, answer.cost); };
  while (!answer.settles(limit) && !budget_.exhausted()) {
    const std::optional<Interval> interval = frontier.take(best());
    if (!interval) break;
    const Probe found = probe(depth, sides, frontier, *interval, best());
    answer.offer(found.cost, found.plan);
    if (budget_.exhausted())
      frontier.put_back(*interval, best());
    else if (found.scored)
      frontier.divide(*interval, &*found.scored, 1, best());
  }
}

SideSolver Solver::side_solver(const Node& node, int depth, const Presolved& presolved) {
  if (presolved.sides && depth == 4) return binary_side_solver(node, presolved);
  const auto working_set = depth == 3 && WorkingSet::suits(node, presolved.shallower.cost)
                               ? std::make_shared<WorkingSet>(*this, node)
                               : nullptr;
  const auto solve_side = [this, &node, depth, working_set](Split split, Side side,
                                                            Cost known_lower, Cost limit) {
    if (working_set && working_set->is_small())
      return working_set->solve(split, side, known_lower, limit);
    return solve(*space_.side_of(node, node.cut_of(split), side), depth - 1, known_lower, limit);
  };
  return {solve_side, false};
}

SideSolver Solver::binary_side_solver(const Node& node, const Presolved& presolved) {
  if (presolved.loaded != &binary_) binary_.load(node, 4, 0);  // Each thread has its own.
  const auto solve_side = [this, &node](Split split, Side side, Cost known_lower, Cost limit) {
    const Path path = node.path_to(node.cut_of(split), side);
    Answer answer = cache_->find(path, 3).answer;
    answer.raise(known_lower);
    if (answer.settles(limit)) return answer;
    answer.merge(binary_.solve_side(split, side, answer.lower, std::min(limit, answer.cost)));
    cache_->store(path, 3, answer);
    return answer;
  };
  return {solve_side, true};
}

// An interval's bound ignores its interior, the rows between its two ends. But a tree's errors
// on two sets of rows are at least the sum of their optima, so the least errors of any tree for
// those rows alone can be added. Prices would be counted twice, so this needs a search without.
bool Solver::interior_rules_out(const Node& node, int depth, const Interval& interval, Cost best) {
  const Cost needed = best - interval.low.sides[kThen] - interval.high.sides[kOtherwise];
  if (!interior_is_promising(node, interval, needed)) return false;
  const Workspace::ScopedNode interior = space_.acquire(node);
  interior->hold_span(node, interval.axis, {interval.low.position, interval.high.position});
  const Presolved presolved{solve(*interior, depth - 1, 0, kUnbounded), std::nullopt};
  if (presolved.shallower.lower < needed) return false;

  space_.sort(*interior);
  // The interior may have no missing value, and so lack the axis that lets them pass.
  Frontier frontier = presolved.frontier(*interior, needed, interior->stand_in_for(interval.axis));
  Answer answer{needed - 1, kUnbounded, nullptr};  // Any tree below `needed` ends the attempt.
  search_frontier(depth, side_solver(*interior, depth, presolved), frontier, needed, answer);
  return answer.cost >= needed && frontier.lower(needed) >= needed;
}

Probe Solver::probe(int depth, const SideSolver& sides_of, const Frontier& frontier,
                    const Interval& interval, Cost best) {
  const Node& node = frontier.node();
  if (!sides_of.is_binary && interior_rules_out(node, depth, interval, best)) return {};
  const Split split{interval.axis, central_split(node, frontier, interval)};
  const Cut cut = node.cut_of(split);
  const Cost price = node.prices().of(cut);
  Probe found{ScoredSplit{split.position, {}}, kUnbounded, nullptr};
  Cost* const lower = found.scored->sides;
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
    if (lower[side] >= limit) continue;  // The inherited bound is already enough.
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
