#include "sparse/sums/loss.hpp"

#include <algorithm>
#include <cmath>

#include "sparse/sums/algebra.hpp"

namespace certlearn::sparse {
namespace {

// Targets arrive scaled to a mean absolute deviation of 1.
constexpr float kRounding = 0.2f;

// Turns each row's -ln p into its loss, and gives how much each row now counts. The tempered loss
// is concave in the logistic one, so the logistic loss with those weights lies above it.
Series temper(const TrainingTable& table, Series surprise, float tempering, double& loss) {
  Series weight = table.weight;
  for (int row = 0; row < (tempering > 0 ? table.rows : 0); ++row) {
    const float kept = exp_of_minus(tempering * surprise[row]);
    surprise[row] = (1 - kept) / tempering, weight[row] *= kept;
  }
  loss = dot(surprise, table.weight);
  return weight;
}

void absolute(const TrainingTable& table, const Series& score, Derivatives& derivatives) {
  Series sizes(table.rows);
  for (int row = 0; row < table.rows; ++row) {
    const float miss = score[row] - table.target[row], weight = table.weight[row];
    const float size = sizes[row] = std::sqrt(miss * miss + kRounding * kRounding);
    derivatives.gradient[0][row] = weight * miss / size;
    // Between the true curvature, which overshoots, and that of a parabola above, which crawls.
    derivatives.curvature[0][row] =
        weight * (0.2f + 0.8f * kRounding * kRounding / (size * size)) / size;
  }
  derivatives.loss = dot(sizes, table.weight);
}

void two_classes(const TrainingTable& table, const Series& score, float tempering,
                 Derivatives& derivatives) {
  Series surprise(table.rows), odds(table.rows);
  for (int row = 0; row < table.rows; ++row) {
    const float margin = (2 * table.target[row] - 1) * score[row], size = std::abs(margin);
    odds[row] = exp_of_minus(size);
    surprise[row] = logarithm(1 + odds[row]) + (size - margin) / 2;
  }
  const Series weight = temper(table, std::move(surprise), tempering, derivatives.loss);
  float *gradient = derivatives.gradient[0].data(), *curvature = derivatives.curvature[0].data();
  for (int row = 0; row < table.rows; ++row) {
    const float likelier = 1 / (1 + odds[row]);
    const float chance = 0.5f + std::copysign(likelier - 0.5f, score[row]);
    gradient[row] = weight[row] * (chance - table.target[row]);
    curvature[row] = weight[row] * odds[row] * likelier * likelier;
  }
}

void many_classes(const TrainingTable& table, const Matrix& scores, float tempering,
                  Derivatives& derivatives) {
  const int rows = table.rows;
  Series top = scores[0], sum(rows), surprise(rows), root(rows);
  for (const Series& score : scores)
    for (int row = 0; row < rows; ++row) top[row] = score[row] > top[row] ? score[row] : top[row];
  for (int k = 0; k < table.classes; ++k) {
    float* odds = derivatives.coupling[k].data();
    for (int row = 0; row < rows; ++row)
      odds[row] = exp_of_minus(top[row] - scores[k][row]), sum[row] += odds[row];
  }
  for (int row = 0; row < rows; ++row) surprise[row] = logarithm(sum[row]) + top[row];
  for (int row = 0; row < rows; ++row) surprise[row] -= scores[table.label[row]][row];
  const Series weight = temper(table, std::move(surprise), tempering, derivatives.loss);
  for (int row = 0; row < rows; ++row) root[row] = std::sqrt(weight[row]), sum[row] = 1 / sum[row];
  for (int k = 0; k < table.classes; ++k) {
    Series &chance = derivatives.coupling[k], &gradient = derivatives.gradient[k];
    multiply(chance, sum, chance), multiply(chance, weight, gradient);
    float* curvature = derivatives.curvature[k].data();
    for (int row = 0; row < rows; ++row) curvature[row] = gradient[row] * std::abs(1 - chance[row]);
    multiply(chance, root, chance);
  }
  for (int row = 0; row < rows; ++row) derivatives.gradient[table.label[row]][row] -= weight[row];
}

}  // namespace

void differentiate(const TrainingTable& table, const Matrix& scores, double tempering,
                   Derivatives& derivatives) {
  for (Matrix* part : {&derivatives.gradient, &derivatives.curvature, &derivatives.coupling})
    if (part->empty()) part->assign(scores.size(), Series(table.rows));
  if (table.classes == 0)
    absolute(table, scores[0], derivatives);
  else if (table.classes == 2)
    two_classes(table, scores[0], static_cast<float>(tempering), derivatives);
  else
    many_classes(table, scores, static_cast<float>(tempering), derivatives);
}

}  // namespace certlearn::sparse
