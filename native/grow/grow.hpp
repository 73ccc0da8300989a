// grow.hpp: small trees that should predict well. Nothing about them is proven.
#pragma once
#include <vector>

#include "grow/graph.hpp"
#include "grow/table.hpp"

namespace certlearn::grow {

// The best tree found of each useful size, then those of `rivals` more draws with noisy costs.
// No two have the same shape, columns and sets.
std::vector<GrownTree> grow_trees(const ByteTable& table, Limits limits, int rivals,
                                  WorkBudget& budget);

}  // namespace certlearn::grow
