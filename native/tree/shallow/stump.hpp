// stump.hpp: one node's splits, judged one at a time.
#pragma once
#include <optional>
#include <vector>

#include "tree/rows/node.hpp"

namespace certlearn::tree {

struct Stump {
  Cost cost;
  std::optional<Split> split;  // None if a leaf costs no more.
};

// The cheapest tree of depth one or less for a sorted node.
Stump best_stump(const Node& node);

// Up to `count` splits that are worth trying first: each axis' split of least Gini impurity, best
// first, and then the best of each half of an axis, of each quarter, and so on.
std::vector<Split> promising_splits(const Node& node, std::size_t count);

}  // namespace certlearn::tree
