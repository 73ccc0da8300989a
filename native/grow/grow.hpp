// grow.hpp: small trees that should predict well. Nothing about them is proven.
#pragma once
#include <vector>

#include "graph.hpp"
#include "table.hpp"

namespace certlearn::grow {

// The best tree found of each useful size, then those of `rivals` more readings with noise.
// No two have the same shape, columns and sets.
std::vector<Tree> grow_trees(const Table& table, const Limits& limits, int rivals);

}  // namespace certlearn::grow
