#include "card/rows/table.hpp"

#include <cmath>
#include <numeric>

#include "common/ranking.hpp"

namespace certlearn::card {
namespace {

constexpr int kQuantiles = 24, kTailCuts = 3;
// Each category after a set's first must save this share of the loss, however many rows there are.
constexpr double kPerCategory = 0.001;

// The roundest number from `low` up to but not including `high`: tens, then fives, and so on down.
double roundest(double low, double high) {
  if (low <= 0 && high > 0) return 0;
  const double middle = low / 2 + high / 2, width = high - low;
  if (!(width > 1e-15 && width < 1e15)) return low;
  double up = 1, down = 1;  // The step is up / down, and both are exact.
  while (up < width) up *= 10;
  while (width * down * 10 < up) down *= 10;
  for (int tries = 0; tries < 3; ++tries, down *= 10)
    for (const double parts : {down, 2 * down})
      if (const double cut = std::round(middle * parts / up) * up / parts; low <= cut && cut < high)
        return cut;
  return low;
}

// Cuts at round numbers near the quantiles, closer together in the tails. No value counts for more
// than one quantile, so a column that is mostly zero still has cuts among its other values.
std::vector<Index> cuts_of(const RankedInput& column) {
  const Index known = column.missing();
  std::vector<Index> cuts;
  if (column.is_text || known <= kQuantiles + 2 * kTailCuts) {
    for (Index cut = 1; cut < known; ++cut) cuts.push_back(cut);
    return cuts;
  }
  std::vector<double> reached(known);
  double total = 0;
  for (Index rank = 0; rank < known; ++rank)
    reached[rank] = total += std::min(column.weight_of(rank), column.below[known] / kQuantiles);
  const auto rank_at = [&](double place) {
    return Index(std::lower_bound(reached.begin(), reached.end() - 1, place) - reached.begin());
  };
  const auto add_near = [&](double place, double reach) {
    const Index low = rank_at(place - reach), high = rank_at(place + reach);
    const auto& values = column.values;
    if (low == high) return cuts.insert(cuts.end(), {low, low + 1}), void();
    const double cut = roundest(values[low], values[high]);
    cuts.push_back(Index(std::upper_bound(values.begin(), values.end(), cut) - values.begin()));
  };
  double step = total / kQuantiles;
  for (int i = 1; i < kQuantiles; ++i) add_near(i * step, step * 0.45);
  for (int i = 0; i < kTailCuts; ++i)
    step /= 2, add_near(step, step * 0.3), add_near(total - step, step * 0.3);
  const auto at_an_end = [known](Index cut) { return cut == 0 || cut >= known; };
  cuts.erase(std::remove_if(cuts.begin(), cuts.end(), at_an_end), cuts.end());
  std::sort(cuts.begin(), cuts.end());
  cuts.erase(std::unique(cuts.begin(), cuts.end()), cuts.end());
  return cuts;
}

void rank_column(RankedInput& column, const std::vector<double>& weights, Ranker& ranker) {
  const Index rows = Index(weights.size());
  column.ranks.resize(rows), column.order.resize(rows);
  Ranking ranking{column.ranks.data(), column.order.data()};
  ranker.rank(column.cells, rows, ranking);
  column.values.resize(ranking.known);
  column.starts.assign(std::size_t{ranking.known} + 2, rows);
  column.below.resize(column.starts.size());
  Index rank = 0;
  double weight = 0;
  for (Index place = 0; place < rows; ++place) {
    Index& row = column.order[place];
    if (row & kNewRank) {
      row &= ~kNewRank;
      if (rank < ranking.known) column.values[rank] = column.cells[row];
      column.starts[rank] = place, column.below[rank++] = weight;
    }
    weight += weights[row];
  }
  std::fill(column.below.begin() + rank, column.below.end(), weight);
}

void bin_column(RankedInput& column) {
  std::vector<Index> ends = cuts_of(column);
  if (column.missing()) ends.push_back(column.missing());
  if (column.has_missing()) ends.push_back(column.missing() + 1);
  Index begin = 0, most = 0;
  for (const Index end : ends) {
    if (const Index count = column.starts[end] - column.starts[begin]; count > most)
      most = count, column.fullest = column.bins.size();
    column.bins.push_back({begin, end});
    begin = end;
  }
}

}  // namespace

bool Condition::names(Index rank) const {
  return std::find(ranks.begin(), ranks.begin() + named, rank) != ranks.begin() + named;
}

Condition Condition::toggled(Index rank) const {
  Condition other{column, cut};
  for (int i = 0; i < named && ranks[i] < rank; ++i) other.ranks[other.named++] = ranks[i];
  if (!names(rank)) other.ranks[other.named++] = rank;
  for (int i = 0; i < named; ++i)
    if (ranks[i] > rank) other.ranks[other.named++] = ranks[i];
  return other;
}

std::uint64_t Condition::hash() const {
  std::uint64_t state = std::uint64_t{column + 1} << 32 | cut;
  for (int i = 0; i <= named; ++i) {
    state = (state ^ state >> 31) * 0x9e3779b97f4a7c15;
    state = (state ^ state >> 29) * 0xbf58476d1ce4e5b9 + (i < named ? ranks[i] + 1 : 0);
  }
  return state ^ state >> 32;
}

Table::Table(const std::vector<Input>& inputs, const double* targets, const double* row_weights,
             Index rows, const Settings& settings)
    : rows(rows),
      weights(rows),
      positives(rows),
      least_bin(settings.least_bin),
      per_set(settings.per_set) {
  const double total = std::accumulate(row_weights, row_weights + rows, 0.0);
  const double unit = std::ldexp(1.0, std::ilogb(total) - 48), per_unit = 1 / unit;
  const auto rounded = [&](double value) { return double(std::int64_t(value * per_unit)) * unit; };
  for (Index row = 0; row < rows; ++row) {
    weight += weights[row] = std::max(rounded(row_weights[row]), unit);
    positive += positives[row] = rounded(weights[row] * targets[row]);
  }
  base_loss = 0;
  for (const double part : {positive, weight - positive})
    if (part > 0) base_loss -= part * std::log(part / weight);

  Ranker ranker;
  columns.resize(inputs.size());
  for (std::size_t index = 0; index < inputs.size(); ++index) {
    RankedInput& column = columns[index];
    static_cast<Input&>(column) = inputs[index];
    rank_column(column, weights, ranker);
    bin_column(column);
    const double bins = double(column.bins.size());
    if (bins > 2) column.charge = settings.per_choice * std::log(column.is_text ? bins : bins - 1);
  }
}

double Table::weight_of(const Condition& condition) const {
  const RankedInput& column = columns[condition.column];
  double total = column.below[condition.cut];
  for (int i = 0; i < condition.named; ++i) total += column.weight_of(condition.ranks[i]);
  return total;
}

// A set pays for noise with the log of how many more sets of its size there are than categories.
double Table::charge_of(const Condition& condition) const {
  const RankedInput& column = columns[condition.column];
  if (condition.named < 2) return column.charge;
  double choices = 1;
  for (int i = 1; i < condition.named; ++i) choices *= double(column.bins.size() - i) / (i + 1);
  return column.charge + per_set * std::log(std::max(choices, 1.0)) +
         (condition.named - 1) * kPerCategory * base_loss;
}

}  // namespace certlearn::card
