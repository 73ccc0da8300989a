// forest.hpp: a forest of extremely randomised trees, to label synthetic rows for a small tree.
#pragma once
#include <vector>

#include "grow/table.hpp"

namespace certlearn::grow {

// Grows `trees` trees on the rows that have weight, and returns their mean vote on each row that
// has none, as rows x labels. The other rows' entries are 0.
std::vector<float> forest_votes(const ByteTable& table, int trees);

}  // namespace certlearn::grow
