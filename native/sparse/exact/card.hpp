// card.hpp: the best few literals for one of some given truth tables, on two classes.
#pragma once
#include <optional>

#include "common/budget.hpp"
#include "sparse/exact/pool.hpp"

namespace certlearn::sparse {

constexpr int kLargestExactCard = 4;

struct ExactCardOptions {
  int size;  // Exactly so many literals, from 1 to kLargestExactCard.
  // Bit c of a table is the class of rows in cell c; bit j of c is whether literal j holds.
  // With any table, the list must hold its every reordering.
  std::vector<int> tables;
  std::vector<double> prices;  // Of each table, never falling.
};

struct ExactCard {
  std::optional<std::pair<std::vector<Pick>, int>> card;  // The literals, and a table's index.
  bool finished = true;
};

// Looks for a card that costs less than `best`: its errors, its literals and its table.
ExactCard exact_card(const LiteralPool& pool, const ExactCardOptions& options, double best,
                     WorkBudget& budget);

}  // namespace certlearn::sparse
