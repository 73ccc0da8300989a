// round_card.hpp: turn a sum of literals with real weights into small whole points.
#pragma once
#include "sparse/sums/sum.hpp"

namespace certlearn::sparse {

constexpr int kMostPoints = 9;

// Scores as the saved form has them: the first highest wins, or `otherwise` if none is above 0.
struct Scores {
  Sum terms;          // Without intercepts. A score that has no term does not take part.
  Vector intercepts;  // By score.
  int otherwise = 0;  // A class.
};

// The same answers, with the best class that has no term as `otherwise`.
Scores against_default(const TrainingTable& table, const Sum& sum);

// The points whose answers cost least. An answer's cost blends its error on the row with, by the
// share `trust`, the error that `sum` expects of it, which keeps rounding from chasing noise.
// Each point costs `per_point` errors, so that smaller ones win a near tie.
Scores round_card(const TrainingTable& table, const Sum& sum, double trust, double per_point,
                  WorkBudget& budget);

}  // namespace certlearn::sparse
