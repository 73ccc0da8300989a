#include "explore.hpp"

#include "stump.hpp"

namespace certlearn::tree {
namespace {

// From this width on, solving three levels exactly costs about as much as trying splits.
constexpr Index kWidthOfExactSearch = 128;

std::size_t scan_work(const Node& node) { return node.entries() * (2 + node.classes()); }

// Offers the tree that starts with `split` and goes on as `grow(side)` says.
template <class Grow>
void try_split(Solver& solver, const Node& node, Split split, Answer& answer, Grow grow) {
  const Cut cut = node.cut_of(split);
  Cost cost = node.prices().of(cut);
  Plan plans[2];
  for (const Side side : {kThen, kOtherwise}) {
    if (cost >= answer.cost) return;
    const Answer below = grow(*solver.space().side_of(node, cut, side));
    cost += below.cost;
    plans[side] = below.plan;
  }
  answer.offer(cost, plan_of(cut, plans[kThen], plans[kOtherwise]));
}

}  // namespace

Answer grow_greedily(Solver& solver, Node& node, int depth) {
  Answer answer = first_answer(node, depth);
  if (answer.settles(kUnbounded)) return answer;
  solver.space().sort(node);
  solver.meter().spend(scan_work(node));
  if (depth == 1) {
    const Cost cost = best_stump(node).cost;
    return {cost, cost, nullptr};
  }
  for (const Split split : promising_splits(node, 1))
    try_split(solver, node, split, answer,
              [&](Node& side) { return grow_greedily(solver, side, depth - 1); });
  return answer;
}

Answer explore(Solver& solver, Node& node, int depth, Index width) {
  if (depth <= 2 || (depth == 3 && width >= kWidthOfExactSearch))
    return solver.solve(node, depth, 0, kUnbounded);
  const Cache::Entry known = solver.cache().find(node.path(), depth);
  Answer answer = first_answer(node, depth);
  answer.merge(known.answer);
  if (answer.settles(kUnbounded) || known.explored >= width || solver.meter().exhausted())
    return answer;

  solver.space().sort(node);
  solver.meter().spend(scan_work(node));
  std::vector<Split> splits = promising_splits(node, width);
  // The split that has done best so far deserves the full width, whatever its impurity.
  if (answer.plan) splits.insert(splits.begin(), node.split_of(answer.plan->cut));
  const Index unranked = answer.plan ? 1 : 0;
  for (Index k = 0; k < splits.size(); ++k) {
    if (answer.settles(kUnbounded) || solver.meter().exhausted()) break;
    const Index share = width / std::max<Index>(1, k + 1 - unranked);
    try_split(solver, node, splits[k], answer,
              [&](Node& side) { return explore(solver, side, depth - 1, share); });
  }
  solver.cache().store(node.path(), depth, answer, width);
  return answer;
}

}  // namespace certlearn::tree
