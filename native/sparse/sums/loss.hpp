// loss.hpp: smooth stand-ins for errors, and their derivatives, for fitting sums of terms.
#pragma once
#include <vector>

#include "sparse/table.hpp"

namespace certlearn::sparse {

using Matrix = std::vector<Series>;  // [score][row]

struct Derivatives {
  double loss = 0;
  Matrix gradient, curvature;
  // With several scores, the mixed derivative of scores a and b is -coupling[a] * coupling[b].
  Matrix coupling;
};

// Two classes share one score, that of class 1. Regression has one too.
inline int score_count(const TrainingTable& table) { return table.classes > 2 ? table.classes : 1; }

// For classes the loss is (1 - p^q) / q of the chance p given to the true class, q = `tempering`.
// At q = 0 that is the logistic loss; above, a hopeless row stops pulling, as with counted errors.
// For regression it is the absolute error, rounded off near zero.
void differentiate(const TrainingTable& table, const Matrix& scores, double tempering,
                   Derivatives& derivatives);

}  // namespace certlearn::sparse
