// search.hpp: the card of least cost for each number of conditions.
#pragma once
#include "card/fit/points.hpp"
#include "common/budget.hpp"

namespace certlearn::card {

struct Card {
  std::vector<Condition> conditions;
  Calibrated fit;
  double charge = 0;

  double cost() const { return fit.loss + charge; }
};

// Cards of growing size, each cheaper than the last and each with a condition on every required
// column. The search is a heuristic. When the budget runs out, the larger sizes are left off.
std::vector<Card> search_cards(const Table& table, const Settings& settings, const Kernels& kernels,
                               WorkBudget& budget);

}  // namespace certlearn::card
