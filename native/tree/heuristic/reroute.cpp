#include "tree/heuristic/reroute.hpp"

#include <algorithm>

#include "tree/rows/each_split.hpp"

namespace certlearn::tree {
namespace {

Index label_for(const Node& node, const Tree* tree, Index table_row) {
  while (!tree->sides.empty())
    tree = &tree->sides[!node.axis(tree->cut.axis).passes(table_row, tree->cut.threshold)];
  return tree->label;
}

}  // namespace

std::vector<Reroute> reroutes(const Node& node, const Tree& tree) {
  if (tree.sides.empty()) return {};
  std::vector<Cost> gains(node.size());  // What each row gains by the `then` subtree.
  Cost total = 0;
  for (Index row = 0; row < node.size(); ++row) {
    const auto is_right = [&](Side side) {
      return label_for(node, &tree.sides[side], node.origins()[row]) ==
             node.table_label(node.labels()[row]);
    };
    total += gains[row] = (is_right(kThen) - is_right(kOtherwise)) * node.weight_of(row);
  }

  std::vector<Reroute> found;
  for (const Index axis : node.axes()) {
    Reroute first{{}, false, -kUnbounded}, last = first;
    const auto add = [&](Cost& sum, Index row) { sum += gains[row]; };
    each_split(node, axis, Cost{0}, add, [&](Index position, Cost then) {
      const Cost gain = std::max(then, total - then);
      if (gain < last.gain) return;
      last = {{axis, position}, gain != then, gain};
      if (gain > first.gain) first = last;
    });
    found.push_back(first);
    if (last.split.position != first.split.position) found.push_back(last);
  }
  std::stable_sort(found.begin(), found.end(),
                   [](const Reroute& a, const Reroute& b) { return a.gain > b.gain; });
  return found;
}

}  // namespace certlearn::tree
