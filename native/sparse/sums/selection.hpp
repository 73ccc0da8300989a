// selection.hpp: choose the terms of a sum, one at a time, dropping and moving earlier ones.
#pragma once
#include <vector>

#include "sparse/sums/sum.hpp"

namespace certlearn::sparse {

struct SumOptions {
  int max_terms;
  bool values;         // May a term be a weight times a number column?
  double value_ridge;  // See Feature.
  double literal_ridge;
  double per_nat;    // See Scanner.
  double tempering;  // See differentiate.
};

// The best sum found with 1 to 6 terms, then with 8, 10, 12, 15, ... and the most.
// With several scores, one of them never has a term.
std::vector<Sum> grow_sums(const TrainingTable& table, const SumOptions& options,
                           WorkBudget& budget);

}  // namespace certlearn::sparse
