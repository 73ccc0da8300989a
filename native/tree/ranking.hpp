// ranking.hpp: replace a column's numbers by their exact ranks.
#pragma once
#include <vector>

#include "types.hpp"

namespace certlearn::tree {

struct Ranking {
  std::vector<double> values;  // The distinct values, increasing.
  std::vector<Index> ranks;    // Each row's place in `values`; `values.size()` for NaN.
  bool has_missing = false;
};

// Ranks `rows` numbers that lie `stride` elements apart. Equal means equal as doubles.
Ranking rank_column(const double* column, std::ptrdiff_t stride, Index rows);

}  // namespace certlearn::tree
