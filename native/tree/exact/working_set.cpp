#include "tree/exact/working_set.hpp"

namespace certlearn::tree {
namespace {

// Of a node's rows, one in so many starts in the set, and at most one in so many joins at a time.
constexpr Index kSampleEvery = 48;
constexpr Index kAdmitEvery = 32;

RankTest test_of(const Node& node, Cut cut) {
  const Axis& axis = node.axis(cut.axis);
  if (axis.categorical) return {axis.ranks, cut.threshold, 0, axis.missing_passes};
  return {axis.ranks, 0, cut.threshold, 0};
}

// A leaf stands for both of its sides.
FlatTree flattened(const Node& node, const Tree& tree, Cut cut, Side side) {
  const auto side_of = [](const Tree& of, int which) -> const Tree& {
    return of.sides.empty() ? of : of.sides[std::size_t(which)];
  };
  FlatTree flat{test_of(node, cut), side == kThen, test_of(node, tree.cut), {}, {}};
  for (const int first : {kThen, kOtherwise}) {
    const Tree& below = side_of(tree, first);
    flat.below[first] = test_of(node, below.cut);
    for (const int last : {kThen, kOtherwise})
      flat.labels[2 * first + last] = side_of(below, last).label;
  }
  return flat;
}

}  // namespace

// Mistakes are looked for in the whole table, so the node must be a fair part of it.
bool WorkingSet::suits(const Node& node, Cost shallower_cost) {
  const bool errors_are_rare = shallower_cost < node.weight() * node.prices().unit() / 14;
  return errors_are_rare && node.size() >= std::max<Index>(512, node.context().table.rows() / 32);
}

WorkingSet::WorkingSet(Solver& solver, const Node& node)
    : solver_(solver),
      node_(node),
      left_out_(node.context().table.rows(), kDropped),
      rows_(solver.space().acquire(node)) {
  for (Index row = 0; row < node.size(); ++row) {
    if (row % kSampleEvery == 0)
      ++size_;
    else
      left_out_[node.origins()[row]] = node.table_label(node.labels()[row]);
  }
}

Answer WorkingSet::solve(Split split, Side side, Cost known_lower, Cost limit) {
  Workspace& space = solver_.space();
  const Cut cut = node_.cut_of(split);
  const Path path = node_.path_to(cut, side);
  Answer answer = solver_.cache().find(path, 2).answer;
  answer.raise(known_lower);
  while (!answer.settles(limit) && !solver_.budget().exhausted()) {
    if (stale_) {
      rows_->hold_all_but(node_, left_out_.data());
      rows_->sort();
      solver_.budget().spend(node_.entries() / 2);
      stale_ = false;
    }
    const Workspace::ScopedNode rows = space.side_of(*rows_, cut, side);
    const Cost best = std::min(limit, answer.cost);
    Answer part = first_answer(*rows, 2);
    part.raise(answer.lower);
    if (!part.settles(best)) {
      space.sort(*rows);
      solver_.depth_two().solve(*rows, 2, best, part);
    }
    answer.raise(part.lower);
    if (part.cost >= best) continue;  // A subset of the rows already costs too much.
    const Tree tree = build_tree(space, *rows, 2, part.plan);
    const Cost cost = tree.cost + admit_mistakes(tree, cut, side);
    answer.offer(cost, tree.sides.empty() ? nullptr : plan_of(tree.cut));
  }
  solver_.cache().store(path, 2, answer);
  return answer;
}

// Returns the cost of the tree's mistakes on the rows of one side that were left out.
Cost WorkingSet::admit_mistakes(const Tree& tree, Cut cut, Side side) {
  const SearchContext& context = node_.context();
  const Index rows = context.table.rows();
  Index* const mistakes = mistakes_.reserve(rows);
  context.kernels.flag_mistakes(flattened(node_, tree, cut, side), left_out_.data(), rows,
                                flags_.reserve(rows));
  const Index count = context.kernels.flagged(flags_.data(), rows, mistakes);
  solver_.budget().spend(rows / 2);

  // A few of the wrong rows are enough to rule this tree out, and keep the set small.
  const Index stride = 1 + count / (node_.size() / kAdmitEvery + 16);
  for (Index i = 0; i < count; i += stride, ++size_) left_out_[mistakes[i]] = kDropped;
  stale_ = count > 0;
  Cost weight = 0;
  for (Index i = 0; i < count; ++i) weight += context.weights ? context.weights[mistakes[i]] : 1;
  return weight * node_.prices().unit();
}

}  // namespace certlearn::tree
