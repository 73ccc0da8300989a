// centre.hpp: move each cut of a finished tree to where it should predict best.
#pragma once
#include "grow/evidence.hpp"
#include "grow/table.hpp"

namespace certlearn::grow {

// A cut was chosen as if both its sides were leaves. This estimates it again, from the root down,
// given the subtrees that now hang below it, and then labels the leaves afresh.
void centre_cuts(const ByteTable& table, const LeafCode& code, GrownTree& tree);

}  // namespace certlearn::grow
