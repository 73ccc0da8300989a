// sum.hpp: a sum of terms with real weights, and fitting those weights by Newton's method.
#pragma once
#include <memory>
#include <optional>
#include <vector>

#include "common/budget.hpp"
#include "sparse/sums/algebra.hpp"
#include "sparse/sums/loss.hpp"
#include "sparse/table.hpp"

namespace certlearn::sparse {

// What a weight multiplies: 1, a literal, or (a column's value - centre) / scale.
struct Feature {
  enum Kind { kOne, kLiteral, kValue } kind = kOne;
  Literal literal;  // Of a value, only the column is set.
  double centre = 0, scale = 1;
  double ridge = 0;    // The fit pays about ridge * weight^2 / 2 for a small weight,
  double penalty = 0;  // and this for using the feature at all.
  Series x;
};

struct Term {
  std::shared_ptr<const Feature> feature;
  int score = 0;
  double weight = 0;
};

// The first score_count() terms are the intercepts.
using Sum = std::vector<Term>;

// A number column about its median, which also stands in for missing values. The scale ignores
// the outer values, and the wildest are clipped. Nothing if the column is constant.
std::optional<Feature> value_feature(const TrainingTable& table, int index);

struct Fit {
  Sum sum;
  Derivatives derivatives;
  Cholesky hessian;  // From the last step taken.
  double cost = 0;   // The loss, the ridge and the penalties.
};

// Starts from the weights given.
Fit fit_weights(const TrainingTable& table, Sum sum, double tempering, WorkBudget& budget);

}  // namespace certlearn::sparse
