#include "loss.hpp"

#include <algorithm>
#include <cmath>

namespace certlearn::sparse {
namespace {

// Targets arrive scaled to a mean absolute deviation of 1.
constexpr double kRounding = 0.2;

// Adds a row's loss, given -ln p, and returns how much the row now counts. The tempered loss is
// concave in the logistic one, so the logistic loss with that weight lies above it.
double temper(double surprise, double weight, double tempering, double& loss) {
  const double kept = tempering > 0 ? std::exp(static_cast<float>(-tempering * surprise)) : 1.0;
  loss += weight * (tempering > 0 ? (1 - kept) / tempering : surprise);
  return weight * kept;
}

void absolute(const Table& table, const Vector& score, Slopes& slopes) {
  for (int row = 0; row < table.rows; ++row) {
    const double miss = score[row] - table.target[row], weight = table.weight[row];
    const double size = std::sqrt(miss * miss + kRounding * kRounding);
    slopes.loss += weight * size;
    slopes.gradient[0][row] = weight * miss / size;
    // Between the true curvature, which overshoots, and that of a parabola above, which crawls.
    slopes.curvature[0][row] = weight * (0.2 + 0.8 * kRounding * kRounding / (size * size)) / size;
  }
}

void two_classes(const Table& table, const Vector& score, double tempering, Slopes& slopes) {
  for (int row = 0; row < table.rows; ++row) {
    const double sign = table.label[row] ? 1 : -1, margin = sign * score[row];
    const float odds = std::exp(static_cast<float>(-std::min(std::abs(margin), 60.0)));
    const double likelier = 1 / (1.0 + odds), wrong = margin > 0 ? odds * likelier : likelier;
    const double surprise = std::log(1 + odds) + std::max(-margin, 0.0);
    const double weight = temper(surprise, table.weight[row], tempering, slopes.loss);
    slopes.gradient[0][row] = -sign * weight * wrong;
    slopes.curvature[0][row] = weight * odds * likelier * likelier;
  }
}

void many_classes(const Table& table, const Matrix& scores, double tempering, Slopes& slopes) {
  Vector odds(table.classes);
  for (int row = 0; row < table.rows; ++row) {
    double top = scores[0][row], sum = 0;
    for (const Vector& score : scores) top = std::max(top, score[row]);
    for (int k = 0; k < table.classes; ++k)
      sum += odds[k] = std::exp(static_cast<float>(std::max(scores[k][row] - top, -60.0)));
    const int label = table.label[row];
    const double surprise = std::log(static_cast<float>(sum)) + top - scores[label][row];
    const double weight = temper(surprise, table.weight[row], tempering, slopes.loss);
    const double root = std::sqrt(weight), share = 1 / sum;
    for (int k = 0; k < table.classes; ++k) {
      const double chance = odds[k] * share;
      slopes.gradient[k][row] = weight * (chance - (k == label));
      slopes.curvature[k][row] = weight * chance * (1 - chance);
      slopes.coupling[k][row] = root * chance;
    }
  }
}

}  // namespace

void find_slopes(const Table& table, const Matrix& scores, double tempering, Slopes& slopes) {
  slopes.loss = 0;
  for (Matrix* part : {&slopes.gradient, &slopes.curvature, &slopes.coupling})
    if (part->empty()) part->assign(scores.size(), Vector(table.rows));
  if (table.classes == 0) absolute(table, scores[0], slopes);
  else if (table.classes == 2) two_classes(table, scores[0], tempering, slopes);
  else many_classes(table, scores, tempering, slopes);
}

}  // namespace certlearn::sparse
