#include "tree/tree.hpp"

#include <algorithm>

#include "tree/shallow/stump.hpp"

namespace certlearn::tree {
namespace {

void make_leaf(Tree& tree) {
  tree.sides.clear();
  tree.cost = tree.leaf_cost;
  tree.splits = 0;
}

// For each number of splits allowed, the least cost of a subtree and how many go to `then`.
struct PruningCosts {
  std::vector<Cost> costs;
  std::vector<Index> then_splits;
  std::vector<PruningCosts> sides;
};

PruningCosts pruning_costs(const Tree& tree, Index most_splits) {
  const Index most = std::min(most_splits, tree.splits);
  PruningCosts options{
      std::vector<Cost>(most + 1, tree.leaf_cost), std::vector<Index>(most + 1), {}};
  if (most == 0) return options;
  for (const Tree& side : tree.sides) options.sides.push_back(pruning_costs(side, most - 1));
  const std::vector<Cost>&then = options.sides[kThen].costs,
        &otherwise = options.sides[kOtherwise].costs;
  const Cost price = tree.cost - tree.sides[kThen].cost - tree.sides[kOtherwise].cost;
  for (Index t = 0; t < then.size(); ++t)
    for (Index o = 0; o < otherwise.size() && t + o < most; ++o)
      if (const Cost cost = price + then[t] + otherwise[o]; cost < options.costs[t + o + 1]) {
        options.costs[t + o + 1] = cost;
        options.then_splits[t + o + 1] = t;
      }
  return options;
}

void prune(Tree& tree, const PruningCosts& options, Index splits) {
  if (options.costs[splits] == tree.leaf_cost) return make_leaf(tree);
  const Index then = options.then_splits[splits];
  prune(tree.sides[kThen], options.sides[kThen], then);
  prune(tree.sides[kOtherwise], options.sides[kOtherwise], splits - 1 - then);
  tree.cost = options.costs[splits];
  tree.splits = 1 + tree.sides[kThen].splits + tree.sides[kOtherwise].splits;
}

// Adds the columns that a plan uses. Returns false if it has a stump that may be on any column.
bool list_columns(const Node& node, int depth, const Plan& plan, Index stump_axis,
                  Columns& columns) {
  if (depth == 0) return true;
  if (!plan && stump_axis == kAnyAxis) return false;
  columns.insert(node.axis(plan ? plan->cut.axis : stump_axis).column);
  for (const Side side : {kThen, kOtherwise})
    if (plan && !list_columns(node, depth - 1, plan->sides[side], plan->stump_axes[side], columns))
      return false;
  return true;
}

}  // namespace

Tree build_tree(Workspace& space, Node& node, int depth, const Plan& plan, Index stump_axis) {
  Tree tree;
  tree.class_weights.resize(node.context().classes);
  for (Index label = 0; label < node.classes(); ++label)
    tree.class_weights[node.table_label(label)] = node.class_weights()[label];
  tree.label = Index(argmax(tree.class_weights.data(), int(tree.class_weights.size())));
  tree.cost = tree.leaf_cost = node.leaf_cost();
  if (depth == 0 || tree.leaf_cost <= node.prices().base()) return tree;

  Columns columns;
  space.sort(node, list_columns(node, depth, plan, stump_axis, columns) ? &columns : nullptr);
  const std::optional<Split> split = plan ? node.split_of(plan->cut) : best_stump(node).split;
  if (!split) return tree;
  const Index* const sorted = node.rows(split->axis);
  tree.cut = node.cut_of(*split);
  tree.row_below = node.origins()[sorted[split->position - 1]];
  tree.row_above = node.origins()[sorted[std::min(split->position, node.size() - 1)]];
  tree.cost = node.prices().of(tree.cut);
  tree.splits = 1;
  for (const Side side : {kThen, kOtherwise}) {
    const Workspace::ScopedNode rows = space.side_of(node, tree.cut, side);
    tree.sides.push_back(
        plan ? build_tree(space, *rows, depth - 1, plan->sides[side], plan->stump_axes[side])
             : build_tree(space, *rows, 0, nullptr));
    tree.cost += tree.sides.back().cost;
    tree.splits += tree.sides.back().splits;
  }
  if (tree.cost >= tree.leaf_cost) make_leaf(tree);
  return tree;
}

Tree pruned(const Tree& tree, Index most_splits) {
  Tree result = tree;
  if (tree.splits <= most_splits) return result;
  const PruningCosts options = pruning_costs(tree, most_splits);
  prune(
      result, options,
      Index(std::min_element(options.costs.begin(), options.costs.end()) - options.costs.begin()));
  return result;
}

}  // namespace certlearn::tree
