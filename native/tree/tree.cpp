#include "tree.hpp"

#include <algorithm>

#include "stump.hpp"

namespace certlearn::tree {
namespace {

void make_leaf(Tree& tree) {
  tree.sides.clear();
  tree.cost = tree.leaf_cost;
  tree.splits = 0;
}

// For each number of splits allowed, the least cost of a subtree and how many go to `then`.
struct Menu {
  std::vector<Cost> costs;
  std::vector<Index> then_splits;
  std::vector<Menu> sides;
};

Menu menu_of(const Tree& tree, Index most_splits) {
  const Index most = std::min(most_splits, tree.splits);
  Menu menu{std::vector<Cost>(most + 1, tree.leaf_cost), std::vector<Index>(most + 1), {}};
  if (most == 0) return menu;
  for (const Tree& side : tree.sides) menu.sides.push_back(menu_of(side, most - 1));
  const std::vector<Cost>&then = menu.sides[kThen].costs, &otherwise = menu.sides[kOtherwise].costs;
  const Cost price = tree.cost - tree.sides[kThen].cost - tree.sides[kOtherwise].cost;
  for (Index t = 0; t < then.size(); ++t)
    for (Index o = 0; o < otherwise.size() && t + o < most; ++o)
      if (const Cost cost = price + then[t] + otherwise[o]; cost < menu.costs[t + o + 1]) {
        menu.costs[t + o + 1] = cost;
        menu.then_splits[t + o + 1] = t;
      }
  return menu;
}

void prune(Tree& tree, const Menu& menu, Index splits) {
  if (menu.costs[splits] == tree.leaf_cost) return make_leaf(tree);
  const Index then = menu.then_splits[splits];
  prune(tree.sides[kThen], menu.sides[kThen], then);
  prune(tree.sides[kOtherwise], menu.sides[kOtherwise], splits - 1 - then);
  tree.cost = menu.costs[splits];
  tree.splits = 1 + tree.sides[kThen].splits + tree.sides[kOtherwise].splits;
}

}  // namespace

Tree build_tree(Workspace& space, Node& node, int depth, const Plan& plan, Index stump_axis) {
  Tree tree;
  tree.class_weights.resize(node.setting().classes);
  for (Index label = 0; label < node.classes(); ++label)
    tree.class_weights[node.table_label(label)] = node.class_weights()[label];
  const auto heaviest = std::max_element(tree.class_weights.begin(), tree.class_weights.end());
  tree.label = Index(heaviest - tree.class_weights.begin());
  tree.cost = tree.leaf_cost = node.leaf_cost();
  if (depth == 0 || tree.leaf_cost <= node.prices().base()) return tree;

  space.sort(node, plan ? kAnyAxis : stump_axis);
  const std::optional<Split> split = plan ? node.split_of(plan->cut) : best_stump(node).split;
  if (!split) return tree;
  const Index* const sorted = node.rows(split->axis);
  tree.cut = node.cut_of(*split);
  tree.row_below = node.origins()[sorted[split->position - 1]];
  tree.row_above = node.origins()[sorted[std::min(split->position, node.size() - 1)]];
  tree.cost = node.prices().of(tree.cut);
  tree.splits = 1;
  for (const Side side : {kThen, kOtherwise}) {
    const Workspace::Loan rows = space.side_of(node, tree.cut, side);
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
  const Menu menu = menu_of(tree, most_splits);
  prune(result, menu,
        Index(std::min_element(menu.costs.begin(), menu.costs.end()) - menu.costs.begin()));
  return result;
}

}  // namespace certlearn::tree
