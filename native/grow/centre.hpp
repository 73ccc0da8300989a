// centre.hpp: move each cut of a finished tree to where it should predict best.
#pragma once
#include "evidence.hpp"
#include "table.hpp"

namespace certlearn::grow {

// A cut was chosen as if both its sides were leaves. This estimates it again, from the root down,
// given the subtrees that now hang below it, and then labels the leaves afresh.
void centre_cuts(const Table& table, const LeafCode& code, Tree& tree);

}  // namespace certlearn::grow
