// slide.hpp: moves each of a card's cuts to the best of all the cuts in its column.
#pragma once
#include "card/fit/points.hpp"

namespace certlearn::card {

// The points and their risks stay as they are, so one running sum along a column gives the exact
// loss at every cut. `partition` must be that of `conditions`. A cut moves only if that saves
// `least_saving` nats. Returns whether any did.
bool slide_cuts(const Table& table, const Partition& partition, const Calibrated& card,
                double least_saving, std::vector<Condition>& conditions);

}  // namespace certlearn::card
