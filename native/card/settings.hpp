// settings.hpp: which cards are searched, what they are charged, and how hard the search tries.
#pragma once

namespace certlearn::card {

// A card's cost is its log loss, summed over the weighted rows, plus charges in the same nats.
struct Settings {
  int max_conditions = 5;
  int max_points = 5;
  int breadth = 4;        // The cards of each size whose neighbours are tried.
  double per_slide = 0;   // What a cut must save to leave the round numbers near the quantiles.
  double least_bin = 0;   // The weight of the lightest bin that a condition may make.
  double ridge = 0;       // Charged on half the square of each condition's log odds.
  double per_choice = 0;  // Charged on the log of the number of conditions that a column offers.
  double per_set = 1;     // Charged on the log of the number of sets of categories of its size.
  double per_turn = 0;    // Charged when risk turns from rising to falling along a column, or back.
};

}  // namespace certlearn::card
