#include "sparse/table.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "common/ranking.hpp"

namespace certlearn::sparse {
namespace {

constexpr int kListedCategories = 64;

// Runs of about equal row counts. A value with many rows starts a bin of its own.
std::vector<int> bin_numbers(const std::vector<int>& counts, int rows, std::vector<int>& first) {
  const int wanted = std::clamp(static_cast<int>(1.2 * std::sqrt(rows)), 16, 100);
  const int levels = static_cast<int>(counts.size());
  const int full = levels <= wanted ? 1 : (rows + wanted - 1) / wanted;
  std::vector<int> bin_of(levels);
  for (int rank = 0, held = full; rank < levels; held += counts[rank++]) {
    if (held >= full || counts[rank] >= full) first.push_back(rank), held = 0;
    bin_of[rank] = static_cast<int>(first.size()) - 1;
  }
  return bin_of;
}

std::vector<int> bin_categories(const std::vector<int>& counts, std::vector<int>& first) {
  first.resize(counts.size());
  std::iota(first.begin(), first.end(), 0);
  std::stable_sort(first.begin(), first.end(), [&](int a, int b) { return counts[a] > counts[b]; });
  const std::size_t listed = std::min<std::size_t>(first.size(), kListedCategories);
  std::vector<int> bin_of(counts.size(), static_cast<int>(listed));
  for (std::size_t bin = 0; bin < listed; ++bin) bin_of[first[bin]] = static_cast<int>(bin);
  first.resize(listed);
  if (listed < counts.size()) first.push_back(-1);
  return bin_of;
}

}  // namespace

Column::Column(const double* cells, int rows, bool is_text) : text(is_text) {
  const RankedColumn ranked(cells, rows);
  values = ranked.values;
  rank.assign(ranked.ranks.begin(), ranked.ranks.end());
  const std::vector<int> counts(ranked.counts.begin(), ranked.counts.end());
  auto bin_of = text ? bin_categories(counts, first_rank) : bin_numbers(counts, rows, first_rank);
  bin_of.push_back(bins());
  for (const int place : rank) bin.push_back(static_cast<std::uint8_t>(bin_of[place]));
}

RowFlags rows_where(const TrainingTable& table, const Literal& literal) {
  const Column& column = table.columns[literal.column];
  RowFlags answer(column.levels() + 1, literal.negated), holds(table.rows);
  std::fill_n(answer.begin(), literal.cut + 1, !literal.negated);
  for (int member : literal.members) answer[member] = !literal.negated;
  answer.back() = literal.missing;
  for (int row = 0; row < table.rows; ++row) holds[row] = answer[column.rank[row]];
  return holds;
}

Literal opposite(const TrainingTable& table, Literal literal) {
  const Column& column = table.columns[literal.column];
  literal.negated = !literal.negated;
  if (std::count(column.rank.begin(), column.rank.end(), column.levels()))
    literal.missing = !literal.missing;
  return literal;
}

int roundest_cut(const Column& column, int low, int high) {
  if (high == low + 1) return low;
  const double from = column.values[low], to = column.values[high], middle = from / 2 + to / 2;
  double cut = from <= 0 && 0 < to ? 0 : middle;
  double step = std::pow(10.0, std::ceil(std::log10(to / 2 - from / 2)) + 1);
  for (int tries = 0; cut != 0 && tries < 4; ++tries, step /= 10) {
    const double round = std::round(middle / step) * step;
    if (from <= round && round < to) {
      cut = round;
      break;
    }
  }
  const auto begin = column.values.begin();
  return static_cast<int>(std::upper_bound(begin + low + 1, begin + high, cut) - begin) - 1;
}

}  // namespace certlearn::sparse
