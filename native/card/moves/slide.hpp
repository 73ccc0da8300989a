// slide.hpp: moves each of a card's cuts to the best of all the cuts in its column.
#pragma once
#include "card/fit/points.hpp"

namespace certlearn::card {

// The points and their risks stay as they are, so one running sum along a column gives the exact
// loss at every cut. `partition` must be that of `conditions`. Returns whether any cut moved.
bool slide_cuts(const Table& table, const Partition& partition, const Calibrated& card,
                std::vector<Condition>& conditions);

}  // namespace certlearn::card
