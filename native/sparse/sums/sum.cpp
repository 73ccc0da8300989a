#include "sparse/sums/sum.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

namespace certlearn::sparse {
namespace {

constexpr double kClip = 7;  // In scales from the centre.
constexpr double kTail = 2;
constexpr int kNewtonSteps = 8, kHalvings = 6;

// The penalty on a weight is that of a Student prior: a ridge near zero, but slow to grow beyond,
// as a sharp boundary, or one between nearly equal columns, needs large weights.
double shrinkage(const Term& term) {
  return kTail / 2 * std::log1p(term.feature->ridge * term.weight * term.weight / kTail);
}

// The ridge that touches that penalty from above at the present weight.
double local_ridge(const Term& term) {
  return term.feature->ridge / (1 + term.feature->ridge * term.weight * term.weight / kTail);
}

Matrix scores_of(const TrainingTable& table, const Sum& sum) {
  Matrix scores(score_count(table), Series(table.rows));
  for (const Term& term : sum) {
    float* score = scores[term.score].data();
    const float *x = term.feature->x.data(), weight = static_cast<float>(term.weight);
    for (int row = 0; row < table.rows; ++row) score[row] += weight * x[row];
  }
  return scores;
}

void evaluate(const TrainingTable& table, double tempering, Fit& fit, WorkBudget& budget) {
  differentiate(table, scores_of(table, fit.sum), tempering, fit.derivatives);
  fit.cost = fit.derivatives.loss;
  for (const Term& term : fit.sum) fit.cost += shrinkage(term) + term.feature->penalty;
  budget.spend(std::int64_t{table.rows} * (20 + 8 * score_count(table) + fit.sum.size()) / 2 +
               1000);
}

Cholesky hessian_of(const Sum& sum, const Derivatives& derivatives, WorkBudget& budget) {
  const std::size_t size = sum.size();
  std::vector<Vector> lower(size, Vector(size));
  Matrix coupled(size);
  Series curved;
  for (std::size_t a = 0; a < size; ++a) {
    const Term& term = sum[a];
    multiply(term.feature->x, derivatives.curvature[term.score], curved);
    if (derivatives.curvature.size() > 1)
      multiply(term.feature->x, derivatives.coupling[term.score], coupled[a]);
    for (std::size_t b = 0; b <= a; ++b)
      lower[a][b] = sum[b].score == term.score ? dot(curved, sum[b].feature->x)
                                               : -dot(coupled[a], coupled[b]);
    lower[a][a] += local_ridge(term);
  }
  budget.spend((curved.size() + 200) * size * (size + 6) / 10 + size * size * size / 4);
  return Cholesky(std::move(lower));
}

}  // namespace

std::optional<Feature> value_feature(const TrainingTable& table, int index) {
  const Column& column = table.columns[index];
  if (column.text || column.levels() < 2) return std::nullopt;
  std::vector<int> counts(column.levels() + 1);
  for (int rank : column.rank) ++counts[rank];
  const int present = table.rows - counts.back();
  const auto quantile = [&](double share) {
    int rank = 0;
    for (double left = share * (present - 1); (left -= counts[rank]) >= 0;) ++rank;
    return column.values[rank];
  };
  double low = quantile(0.02), high = quantile(0.98);
  if (low == high) low = column.values.front(), high = column.values.back();
  Feature feature;
  feature.kind = Feature::kValue;
  feature.literal.column = index;
  feature.centre = quantile(0.5);
  double squares = 0;  // In units of the span, so that squaring cannot overflow.
  for (int rank = 0; rank < column.levels(); ++rank) {
    const double away =
        (std::clamp(column.values[rank], low, high) - feature.centre) / (high - low);
    squares += counts[rank] * away * away;
  }
  feature.scale = (high - low) * std::sqrt(squares / present);
  // Beyond these scales a weight on the raw value may not fit in a float.
  if (!(feature.scale > 1e-290 && feature.scale < 1e290)) return std::nullopt;
  feature.x.reserve(table.rows);
  for (int rank : column.rank) {
    const double value = rank < column.levels() ? column.values[rank] : feature.centre;
    feature.x.push_back(std::clamp((value - feature.centre) / feature.scale, -kClip, kClip));
  }
  return feature;
}

Fit fit_weights(const TrainingTable& table, Sum sum, double tempering, WorkBudget& budget) {
  Fit fit;
  fit.sum = std::move(sum);
  evaluate(table, tempering, fit, budget);
  for (int step = 0; step < kNewtonSteps; ++step) {
    Vector gradient;
    for (const Term& term : fit.sum)
      gradient.push_back(dot(term.feature->x, fit.derivatives.gradient[term.score]) +
                         local_ridge(term) * term.weight);
    // The last step's Hessian is good enough to tell that too little is left to gain.
    if (step > 0 && fit.hessian.inverse_form(gradient) < 0.1 + 5e-4 * fit.cost) break;
    fit.hessian = hessian_of(fit.sum, fit.derivatives, budget);
    const Vector move = fit.hessian.solve(gradient);
    const Sum start = fit.sum;
    const double before = fit.cost;
    for (int halved = 0; halved <= kHalvings; ++halved) {
      const double length = halved < kHalvings ? std::ldexp(1.0, -halved) : 0.0;
      for (std::size_t at = 0; at < move.size(); ++at)
        fit.sum[at].weight = start[at].weight - length * move[at];
      evaluate(table, tempering, fit, budget);
      if (fit.cost <= before * (1 + 1e-6)) break;
    }
    if (fit.cost >= before) break;
  }
  return fit;
}

}  // namespace certlearn::sparse
