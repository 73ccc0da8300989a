#include "grow/evidence.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace certlearn::grow {
namespace {

constexpr double kPriorRows = 1.5;  // The Dirichlet prior, shared equally among the labels.
constexpr double kNegligible = 12;  // Nats above the best gap at which a gap stops counting.
constexpr double kLowQuantile = 0.33, kHighQuantile = 0.67;

// ln Γ(x), less a constant, by Stirling's series. std::lgamma writes to a global.
double log_gamma(double x) {
  double shifted = 1;
  for (; x < 6; ++x) shifted *= x;
  return (x - 0.5) * std::log(x) - x + 1 / (12 * x) - std::log(shifted);
}

std::vector<double> rising_logs(double prior, double unit, int most) {
  std::vector<double> logs(most + 1);
  const double start = log_gamma(prior);
  for (int weight = 1; weight <= most; ++weight)
    logs[weight] = log_gamma(prior + weight / unit) - start;
  return logs;
}

}  // namespace

LeafCode::LeafCode(const ByteTable& table)
    : unit_(table.unit), prior_(kPriorRows / table.label_count) {
  const int total = std::accumulate(table.weights, table.weights + table.rows, 0);
  of_total_ = rising_logs(kPriorRows, unit_, total);
  of_label_ = rising_logs(prior_, unit_, total);
}

double LeafCode::cost(const LabelWeights& counts) const {
  double cost = of_total(total_of(counts));
  for (const int weight : counts) cost -= of_label(weight);
  return cost;
}

double LeafCode::surprise(int weight, int total) const {
  return std::log((total / unit_ + kPriorRows) / (weight / unit_ + prior_));
}

CutEstimate estimate_cut(const std::vector<Gap>& gaps) {
  double least = gaps[0].cost;
  for (const Gap& gap : gaps) least = std::min(least, gap.cost);
  const auto mass_of = [&](const Gap& gap) {
    const double excess = gap.cost - least;
    return excess > kNegligible ? 0.0 : (gap.to - gap.from) * std::exp(float(-excess));
  };
  double below[kBins + 1] = {0};
  for (std::size_t i = 0; i < gaps.size(); ++i) below[i + 1] = below[i] + mass_of(gaps[i]);
  const double total = below[gaps.size()];
  const auto quantile = [&](double share) {
    const double mass = share * total;
    const std::size_t i = std::upper_bound(below, below + gaps.size(), mass) - below - 1;
    const double within = (mass - below[i]) / (below[i + 1] - below[i]);
    return gaps[i].from + within * (gaps[i].to - gaps[i].from);
  };
  // With two peaks the quantiles may straddle a valley, so stay near the median on both sides.
  const double median = quantile(0.5);
  const double reach = std::min(median - quantile(kLowQuantile), quantile(kHighQuantile) - median);
  return {least - std::log(total), least, median - reach, median + reach};
}

void place_cut(const ByteTable& table, const CutEstimate& estimate, BinSplit& split) {
  const double* places = table.places_of(split.column);
  const double middle = (estimate.low + estimate.high) / 2;
  const std::size_t lefts = std::upper_bound(places, places + kMissing, middle) - places;
  const bool missing_left = split.left[kMissing];
  split.left = BinSet().set() >> (kBins - lefts);
  split.left[kMissing] = missing_left;
  split.low = estimate.low;
  split.high = estimate.high;
}

}  // namespace certlearn::grow
