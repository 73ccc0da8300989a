// grow_sums.hpp: choose the terms of a sum, one at a time, dropping and moving earlier ones.
#pragma once
#include <vector>

#include "sum.hpp"

namespace certlearn::sparse {

struct SumOptions {
  int max_terms;
  bool values;         // May a term be a weight times a number column?
  double value_ridge;  // See Feature.
  double literal_ridge;
  double per_nat;    // See Scanner.
  double tempering;  // See find_slopes.
};

// The best sum found with 1 to 6 terms, then with 8, 10, 12, 15, ... and the most.
// With several scores, one of them never has a term.
std::vector<Sum> grow_sums(const Table& table, const SumOptions& options, Work& work);

}  // namespace certlearn::sparse
