#include "card/fit/points.hpp"

#include <cmath>
#include <numeric>

namespace certlearn::card {
namespace {

// The largest slope becomes these shares of the most points. Above 1 it is clipped, which suits a
// condition whose rows are nearly all alike.
constexpr double kStretches[] = {0.4, 0.6, 0.7, 0.8, 0.9, 1, 1.1, 1.25, 1.45, 1.7, 2.2};
// Keeps the scale finite when the points separate the labels.
constexpr double kLeastRidge = 1e-9;

struct Rounding {
  Points points;
  double scale, saving;
};

// The loss as a parabola in the slopes, with the intercept refitted.
class Parabola {
 public:
  Parabola(const Logistic& logistic, const Slopes& slopes, const Points& signs, int size, int most)
      : slopes_(slopes.data() + 1), signs_(signs), size_(size), most_(most) {
    const Matrix& hessian = logistic.hessian();
    for (int j = 0; j < size; ++j) {
      const double mean = hessian[j + 1][0] / (hessian[0][0] + 1e-12);
      for (int i = 0; i <= j; ++i)
        curvature_[i][j] = curvature_[j][i] = hessian[j + 1][i + 1] - mean * hessian[i + 1][0];
    }
    for (int j = 0; j < size; ++j)
      pull_[j] = std::inner_product(slopes_, slopes_ + size, curvature_[j], 0.0);
    std::iota(order_, order_ + size, 0);
    std::sort(order_, order_ + size, [&](int a, int b) {
      return std::pair(std::abs(slopes_[a]), a) < std::pair(std::abs(slopes_[b]), b);
    });
    for (int j = 0; j < size; ++j)
      for (int i = 0; i <= j; ++i) factor_[j][i] = curvature_[order_[j]][order_[i]];
    factorise(factor_, size);
    for (int j = 0; j < size; ++j)
      for (int i = j + 1; i < size; ++i) factor_[i][j] /= factor_[j][j];
  }

  // Rounds the largest slope first, and lets the rest make up for each error (Babai's method).
  Points rounded(double stretch) const {
    const double scale = (std::abs(slopes_[order_[size_ - 1]]) + 1e-9) / (stretch * most_);
    const double per_scale = 1 / scale;
    Points points{};
    double shifts[kMostConditions] = {};
    for (int place = size_ - 1; place >= 0; --place) {
      const int j = order_[place];
      const double wanted = signs_[j] * (slopes_[j] + shifts[place]) * per_scale;
      points[j] = signs_[j] * int(std::clamp<double>(wanted, 1, most_) + 0.5);
      const double error = slopes_[j] - scale * points[j];
      for (int i = 0; i < place; ++i) shifts[i] += factor_[place][i] * error;
    }
    return points;
  }

  // At their best scale, points save along² / 2 length. Moves one at a time while that rises.
  Rounding descended(Points points) const {
    double bend[kMostConditions] = {}, along = 0, length = 1e-12;
    for (int j = 0; j < size_; ++j)
      for (int i = 0; i < size_; ++i) bend[i] += curvature_[j][i] * points[j];
    for (int j = 0; j < size_; ++j) along += pull_[j] * points[j], length += bend[j] * points[j];
    for (int j = 0, still = 0, moves = 0; still < size_ && moves < 4 * size_; ++still) {
      const int step = pull_[j] * length > bend[j] * along ? 1 : -1;
      const double new_along = along + step * pull_[j];
      const double new_length = length + 2 * step * bend[j] + curvature_[j][j];
      if (new_along * std::abs(new_along) * length > along * std::abs(along) * new_length &&
          points[j] + step != 0 && std::abs(points[j] + step) <= most_) {
        points[j] += step, along = new_along, length = new_length;
        for (int i = 0; i < size_; ++i) bend[i] += step * curvature_[j][i];
        still = -1, ++moves;
      }
      if (++j == size_) j = 0;
    }
    const double scale = along > 0 && length > 0 ? along / length : 0;
    return {points, scale, scale * along / 2};
  }

 private:
  const double* slopes_;
  const Points& signs_;
  const int size_, most_;
  Matrix curvature_, factor_;
  double pull_[kMostConditions];
  int order_[kMostConditions];
};

}  // namespace

double loss_at(double log_odds, const Mass& mass) {
  const double surprises = log_odds > 0 ? mass.weight - mass.positive : mass.positive;
  const double far = std::abs(log_odds);
  return mass.weight * std::log(1 + std::exp(-far)) + surprises * far;
}

int total_of(Pattern pattern, const Points& points) {
  int total = 0;
  for (int j = 0; pattern; pattern >>= 1, ++j) total += int(pattern & 1) * points[j];
  return total;
}

Calibrated PointsFitter::round(const Cells& cells, const Logistic& logistic, const Slopes& slopes,
                               const Points& signs, int tries) {
  const Parabola parabola(logistic, slopes, signs, cells.size, settings_.max_points);
  Rounding found[std::size(kStretches)];
  Rounding* end = found;
  Points last{};
  for (const double stretch : kStretches) {
    const Points start = parabola.rounded(stretch);
    if (start == last) continue;
    *end = parabola.descended(last = start);
    end += std::none_of(found, end, [&](const Rounding& old) { return old.points == end->points; });
  }

  Calibrated best;
  const Matrix& hessian = logistic.hessian();
  for (; tries > 0 && end != found; --tries) {
    Rounding* const next = std::max_element(
        found, end, [](const Rounding& a, const Rounding& b) { return a.saving < b.saving; });
    Calibrated card{next->points, next->scale, slopes[0]};
    for (int j = 0; j < cells.size; ++j)
      card.intercept += (slopes[j + 1] - card.scale * card.points[j]) * hessian[j + 1][0] /
                        (hessian[0][0] + 1e-12);
    add_up(cells, card.points);
    calibrate_totals(cells, card, best.loss);
    if (card.loss < best.loss) best = card;
    *next = *--end;
  }
  return best;
}

void PointsFitter::improve(const Cells& cells, Calibrated& card) {
  add_up(cells, card.points);
  const auto shift = [&](int j, int step) {
    for (std::size_t cell = 0; cell < totals_.size(); ++cell)
      totals_[cell] += -int(cells.patterns[cell] >> j & 1) & step;
  };
  for (int j = 0, still = 0; still < cells.size; ++still, j = (j + 1) % cells.size)
    for (const int step : {1, -1}) {
      Calibrated other = card;
      other.points[j] += step;
      if (other.points[j] == 0 || std::abs(other.points[j]) > settings_.max_points) continue;
      shift(j, step);
      calibrate_totals(cells, other, card.loss);
      if (other.loss < card.loss * (1 - 1e-9) - 1e-6) {
        card = other, still = -1;
        break;
      }
      shift(j, -step);
    }
}

void PointsFitter::calibrate(const Cells& cells, Calibrated& card) {
  add_up(cells, card.points);
  calibrate_totals(cells, card, kInfinity);
}

void PointsFitter::add_up(const Cells& cells, const Points& points) {
  totals_.assign(cells.patterns.size(), 0);
  for (int j = 0; j < cells.size; ++j) {
    const int own = points[j];
    for (std::size_t cell = 0; cell < totals_.size(); ++cell)
      totals_[cell] += -int(cells.patterns[cell] >> j & 1) & own;
  }
}

// Newton's method on the distinct totals. Gives up once the loss is unlikely to get below `limit`.
void PointsFitter::calibrate_totals(const Cells& cells, Calibrated& card, double limit) {
  int least = 0, most = 0;
  double ridge = 0;
  for (int j = 0; j < cells.size; ++j) {
    (card.points[j] < 0 ? least : most) += card.points[j];
    ridge += (settings_.ridge + kLeastRidge) * card.points[j] * card.points[j];
  }
  by_total_.assign(most - least + 1, {});
  for (std::size_t cell = 0; cell < totals_.size(); ++cell)
    by_total_[totals_[cell] - least] += cells.masses[cell];
  levels_.clear();
  for (int total = least; total <= most; ++total)
    if (const Mass& mass = by_total_[total - least]; mass.weight > 0)
      levels_.push_back({double(total), mass});

  double scale = card.scale, intercept = card.intercept;
  card.loss = kInfinity;
  for (int pass = 0; pass < 200; ++pass) {
    double loss = ridge / 2 * scale * scale, by_scale = ridge * scale, by_intercept = 0;
    double variance = 1e-12, first = 0, second = ridge + 1e-12;
    for (const auto& [total, mass] : levels_) {
      const double z = intercept + scale * total, odds = std::exp(-std::abs(z));
      const double likely = 1 / (1 + odds), unlikely = odds * likely;
      const double surprises = z > 0 ? mass.weight - mass.positive : mass.positive;
      const double excess = (mass.weight * unlikely - surprises) * (z > 0 ? -1 : 1);
      const double own = mass.weight * likely * unlikely;
      loss += mass.weight * std::log(1 + odds) + surprises * std::abs(z);
      by_intercept += excess, by_scale += excess * total;
      variance += own, first += own * total, second += own * total * total;
    }
    if (loss > card.loss) {  // Overshot: go half way back.
      scale = (scale + card.scale) / 2, intercept = (intercept + card.intercept) / 2;
      continue;
    }
    card.scale = scale, card.intercept = intercept, card.loss = loss;
    const double mean = first / variance, spread = std::max(second - mean * first, 1e-12 * second);
    const double scale_step = std::min((by_scale - mean * by_intercept) / spread, scale);
    const double intercept_step = by_intercept / variance - mean * scale_step;
    const double saving = (by_scale * scale_step + by_intercept * intercept_step) / 2;
    if (saving < 1e-7 + 1e-12 * loss || loss - 2 * saving > limit) return;
    const double longest = std::max(std::abs(intercept_step + scale_step * levels_.front().total),
                                    std::abs(intercept_step + scale_step * levels_.back().total));
    const double share = std::min(1.0, (4 + scale * (most - least)) / longest);
    scale -= share * scale_step, intercept -= share * intercept_step;
  }
}

}  // namespace certlearn::card
