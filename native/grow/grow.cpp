#include "grow.hpp"

#include <set>
#include <string>

#include "centre.hpp"

namespace certlearn::grow {
namespace {

constexpr double kRivalNoise = 1;  // Nats.

// Trees that differ only in their cuts would be centred to nearly the same tree.
std::string outline(const Tree& tree) {
  std::string text;
  for (const Node& node : tree) {
    text += std::to_string(node.is_leaf() ? -1 - node.label : node.split.column) + ' ';
    if (!node.is_leaf() && !node.split.is_cut()) text += node.split.left.to_string();
  }
  return text;
}

}  // namespace

std::vector<Tree> grow_trees(const Table& table, const Limits& limits, int rivals) {
  const LeafCode code(table);
  Graph graph(table, code, limits);
  std::mt19937 random;
  std::set<std::string> seen;
  std::vector<Tree> trees;
  for (int reading = 0; reading <= rivals && !(reading && limits.stopped()); ++reading)
    for (Tree& tree : graph.best_trees(reading ? kRivalNoise : 0, random)) {
      if (!seen.insert(outline(tree)).second) continue;
      centre_cuts(table, code, tree);
      trees.push_back(std::move(tree));
    }
  return trees;
}

}  // namespace certlearn::grow
