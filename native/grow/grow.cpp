#include "grow/grow.hpp"

#include <set>
#include <string>

#include "grow/centre.hpp"

namespace certlearn::grow {
namespace {

constexpr double kRivalNoise = 1;  // Nats.

// Trees that differ only in their cuts would be centred to nearly the same tree.
std::string outline(const GrownTree& tree) {
  std::string text;
  for (const GrownNode& node : tree) {
    text += std::to_string(node.is_leaf() ? -1 - node.label : node.split.column) + ' ';
    if (!node.is_leaf() && !node.split.is_cut()) text += node.split.left.to_string();
  }
  return text;
}

}  // namespace

std::vector<GrownTree> grow_trees(const ByteTable& table, Limits limits, int rivals,
                                  WorkBudget& budget) {
  const LeafCode code(table);
  Graph graph(table, code, limits, budget);
  std::mt19937 random;
  std::set<std::string> seen;
  std::vector<GrownTree> trees;
  for (int draw = 0; draw <= rivals && !(draw && budget.poll()); ++draw)
    for (GrownTree& tree : graph.best_trees(draw ? kRivalNoise : 0, random)) {
      if (!seen.insert(outline(tree)).second) continue;
      centre_cuts(table, code, tree);
      trees.push_back(std::move(tree));
    }
  return trees;
}

}  // namespace certlearn::grow
