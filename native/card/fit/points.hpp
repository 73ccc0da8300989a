// points.hpp: whole points for a card's conditions, and the best map from points to risk.
#pragma once
#include "card/fit/logistic.hpp"

namespace certlearn::card {

using Points = std::array<int, kMostConditions>;

// The log odds of a row are `intercept + scale * total`, and `scale` is never negative.
struct Calibrated {
  Points points{};
  double scale = 0, intercept = 0;
  double loss = kInfinity;  // With its ridge.
};

// The log loss of these rows at these log odds.
double loss_at(double log_odds, const Mass& mass);

int total_of(Pattern pattern, const Points& points);

// Every condition keeps the sign that it is first given, and never has 0 points.
class PointsFitter {
 public:
  explicit PointsFitter(const Settings& settings) : settings_(settings) {}

  // Rounds the last fit of `logistic` at many scales. Of the roundings that its Hessian rates best,
  // `tries` are calibrated. `signs` is -1 or 1 for each condition.
  Calibrated round(const Cells& cells, const Logistic& logistic, const Slopes& slopes,
                   const Points& signs, int tries);
  // Moves one point at a time while that lowers the loss.
  void improve(const Cells& cells, Calibrated& card);
  // Fits the scale and the intercept, starting from those that the card has.
  void calibrate(const Cells& cells, Calibrated& card);

 private:
  struct Level {
    double total;
    Mass mass;
  };
  void add_up(const Cells& cells, const Points& points);
  void calibrate_totals(const Cells& cells, Calibrated& card, double limit);

  const Settings& settings_;
  std::vector<int> totals_;  // By cell.
  std::vector<Mass> by_total_;
  std::vector<Level> levels_;
};

}  // namespace certlearn::card
