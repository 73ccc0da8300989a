#include "tree/heuristic/explore.hpp"

#include "tree/heuristic/reroute.hpp"
#include "tree/shallow/stump.hpp"

namespace certlearn::tree {
namespace {

// From this width on, solving three levels exactly costs about as much as trying splits.
constexpr Index kWidthOfExactSearch = 128;
// From this width on, a search one level shallower is a small part of the work.
constexpr Index kWidthOfLookahead = 4;
// Without this cap on the depth of a look-ahead, each further level would double the work.
constexpr int kDeepestLookahead = 5;

// Offers the tree that starts with `split` and goes on as `grow(rows, side, limit)` says.
template <class Grow>
void try_split(Solver& solver, const Node& node, Split split, Answer& answer, Grow grow) {
  const Cut cut = node.cut_of(split);
  Cost cost = node.prices().of(cut);
  Plan plans[2];
  const Side smaller = node.smaller_side(split);
  for (const Side side : {smaller, Side(1 - smaller)}) {
    if (cost >= answer.cost) return;  // The other side can only add to it.
    const Answer below = grow(*solver.space().side_of(node, cut, side), side, answer.cost - cost);
    cost += below.cost;
    plans[side] = below.plan;
  }
  answer.offer(cost, plan_of(cut, plans[kThen], plans[kOtherwise]));
}

Answer known_of(Solver& solver, const Node& node, int depth) {
  Answer answer = first_answer(node, depth);
  answer.merge(solver.cache().find(node.path(), depth).answer);
  return answer;
}

// The first split of a plan, which may be for other rows, if it divides these.
std::optional<Split> first_split(const Node& node, const Plan& plan) {
  if (!plan || !node.has_axis(plan->cut.axis)) return std::nullopt;
  const Split split = node.split_of(plan->cut);
  if (!node.divides(split)) return std::nullopt;
  return split;
}

// Keeps the upper cuts of a plan for other rows, and solves the last two levels again.
Answer refit(Solver& solver, Node& node, int depth, const Plan& plan, Cost limit) {
  if (depth <= 2) return solver.solve(node, depth, 0, limit);
  Answer answer = known_of(solver, node, depth);
  if (answer.settles(limit) || solver.budget().exhausted()) return answer;
  solver.space().sort(node);
  const std::optional<Split> split = first_split(node, plan);
  if (!split) return explore(solver, node, depth, 1, limit);
  try_split(solver, node, *split, answer, [&](Node& rows, Side side, Cost side_limit) {
    return refit(solver, rows, depth - 1, plan->sides[side], side_limit);
  });
  solver.cache().store(node.path(), depth, answer);
  return answer;
}

// Tries other first splits above the same two subtrees. Returns whether one did better.
bool reroute(Solver& solver, Node& node, int depth, Index tries, Answer& answer) {
  if (!answer.plan || answer.settles(kUnbounded) || solver.budget().exhausted()) return false;
  const Answer before = answer;
  const Split current = node.split_of(before.plan->cut);
  solver.budget().spend(2 * node.entries() + 8 * std::size_t(depth) * node.size());
  for (const Reroute& way : reroutes(node, build_tree(solver.space(), node, depth, before.plan))) {
    if (way.split == current || !node.divides(way.split)) continue;
    if (tries-- == 0 || solver.budget().exhausted()) break;
    try_split(solver, node, way.split, answer, [&](Node& rows, Side side, Cost limit) {
      return refit(solver, rows, depth - 1, before.plan->sides[side != way.swaps], limit);
    });
  }
  return answer.cost < before.cost;
}

}  // namespace

Answer grow_greedily(Solver& solver, Node& node, int depth) {
  Answer answer = first_answer(node, depth);
  if (answer.settles(kUnbounded) || solver.budget().interrupted()) return answer;
  solver.space().sort(node);
  solver.budget().spend(scan_work(node));
  if (depth == 1) {
    const Cost cost = best_stump(node).cost;
    return {cost, cost, nullptr};
  }
  for (const Split split : promising_splits(node, 1))
    try_split(solver, node, split, answer,
              [&](Node& rows, Side, Cost) { return grow_greedily(solver, rows, depth - 1); });
  return answer;
}

Answer explore(Solver& solver, Node& node, int depth, Index width, Cost limit) {
  if (depth <= 2 || (depth == 3 && width >= kWidthOfExactSearch))
    return solver.solve(node, depth, 0, limit);
  const Cache::Entry known = solver.cache().find(node.path(), depth);
  Answer answer = first_answer(node, depth);
  answer.merge(known.answer);
  if (answer.settles(limit) || known.explored >= width || solver.budget().exhausted())
    return answer;

  solver.space().sort(node);
  // With few splits, the exact search can be quicker than the trials.
  if (depth <= 4 &&
      BinarySolver::work_for(node, depth).value_or(kUnbounded) < Cost(8 * width * scan_work(node)))
    return solver.solve(node, depth, 0, limit);
  for (const Trial& trial : trials(solver, node, depth, width, answer.plan))
    trial.run(solver, node, depth, answer);
  solver.cache().store(node.path(), depth, answer, width);
  return answer;
}

void Trial::run(Solver& solver, const Node& node, int depth, Answer& answer) const {
  if (answer.settles(kUnbounded) || solver.budget().exhausted()) return;
  try_split(solver, node, split, answer, [&](Node& rows, Side, Cost limit) {
    return explore(solver, rows, depth - 1, width, limit);
  });
}

std::vector<Trial> trials(Solver& solver, Node& node, int depth, Index width, const Plan& best) {
  const std::optional<Split> incumbent = first_split(node, best);
  std::vector<Split> ranked;
  // Impurity misses a split that pays only together with the next. The best shallower trees do not.
  // They are skipped at a width of one, where they would double the work at each level.
  std::optional<Split> of_lookahead, of_two_levels;
  if (width > 1) {
    of_lookahead = first_split(node, look_ahead(solver, node, depth, width).plan);
    of_two_levels = first_split(node, solver.solve(node, 2, 0, kUnbounded).plan);
  }
  if (of_lookahead) ranked.push_back(*of_lookahead);
  if (of_two_levels && !(of_two_levels == of_lookahead)) ranked.push_back(*of_two_levels);
  solver.budget().spend(scan_work(node));
  for (const Split split : promising_splits(node, width))
    if (!(split == of_lookahead || split == of_two_levels)) ranked.push_back(split);

  // The split that has done best so far deserves the full width, and takes none from the others.
  std::vector<Trial> list;
  if (incumbent) list.push_back({*incumbent, width});
  Index rank = 0;
  for (const Split split : ranked)
    if (!(split == incumbent)) list.push_back({split, std::max<Index>(1, width / ++rank)});
  return list;
}

Answer look_ahead(Solver& solver, Node& node, int depth, Index width) {
  if (depth == 3 || width < kWidthOfLookahead) return {};
  const Answer shallower = explore(solver, node, std::min(depth - 1, kDeepestLookahead), width);
  return {0, shallower.cost, shallower.plan};
}

Answer polish(Solver& solver, Node& node, int depth, Index width) {
  if (depth <= 3) return solver.solve(node, depth, 0, kUnbounded);
  Answer answer = known_of(solver, node, depth);
  do {
    if (!answer.plan || answer.settles(kUnbounded) || solver.budget().exhausted()) break;
    solver.space().sort(node);
    try_split(solver, node, node.split_of(answer.plan->cut), answer,
              [&](Node& rows, Side, Cost) { return polish(solver, rows, depth - 1, width); });
  } while (reroute(solver, node, depth, 1 + width, answer));
  solver.cache().store(node.path(), depth, answer);
  return answer;
}

}  // namespace certlearn::tree
