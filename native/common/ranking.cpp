#include "common/ranking.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

namespace certlearn {
namespace {

constexpr std::size_t kFewItems = 96;
constexpr int kMostRounds = 3;

// Keys are in the order of their numbers, but numbers that are close may share one.
std::uint32_t key_of(double number) {
  constexpr double kLargest = std::numeric_limits<float>::max();
  const float rounded = float(std::min(std::max(number, -kLargest), kLargest)) + 0.0f;  // No -0.
  const auto bits = bit_cast<std::uint32_t>(rounded);
  return bits ^ ((0 - (bits >> 31)) | 1u << 31);
}

// A radix sort on 32-bit keys. A key encodes the distance from a value near the median, so that
// values with a large common offset still get different keys.
void sort_by_keys(const double* values, KeyedRow* items, KeyedRow* spare, std::size_t count) {
  constexpr int kBits = 11;
  constexpr Index kDigits = Index{1} << kBits;
  double sample[] = {values[items[0].row], values[items[count / 2].row],
                     values[items[count - 1].row]};
  std::sort(sample, sample + 3);
  const double median = std::isfinite(sample[1]) ? sample[1] : 0;

  std::vector<Index> starts(3 * kDigits);
  Index *const low = starts.data(), *const next = low + kDigits, *const high = next + kDigits;
  for (std::size_t i = 0; i < count; ++i) {
    const std::uint32_t key = key_of(values[items[i].row] - median);
    spare[i] = {key, items[i].row};
    ++low[key % kDigits];
    ++next[(key >> kBits) % kDigits];
    ++high[key >> 2 * kBits];
  }
  Index sums[3] = {};
  for (std::size_t digit = 0; digit < kDigits; ++digit)
    for (std::size_t pass = 0; pass < 3; ++pass)
      sums[pass] += std::exchange(starts[pass * kDigits + digit], sums[pass]);
  for (std::size_t i = 0; i < count; ++i) items[low[spare[i].key % kDigits]++] = spare[i];
  for (std::size_t i = 0; i < count; ++i)
    spare[next[(items[i].key >> kBits) % kDigits]++] = items[i];
  for (std::size_t i = 0; i < count; ++i) items[high[spare[i].key >> 2 * kBits]++] = spare[i];
}

// Sorts items by value. Each key ends as 1 if its value is new, and as 0 if it repeats the last.
void sort_items(const double* values, KeyedRow* items, KeyedRow* spare, std::size_t count,
                int rounds) {
  const auto value = [values](KeyedRow item) { return values[item.row]; };
  if (count <= kFewItems || rounds == 0) {
    std::sort(items, items + count, [&](KeyedRow a, KeyedRow b) { return value(a) < value(b); });
    for (std::size_t i = 0; i < count; ++i)
      items[i].key = i == 0 || value(items[i - 1]) != value(items[i]);
    return;
  }
  sort_by_keys(values, items, spare, count);
  for (std::size_t begin = 0, end; begin < count; begin = end) {
    const std::uint32_t key = std::exchange(items[begin].key, 1);
    bool mixed = false;
    for (end = begin + 1; end < count && items[end].key == key; ++end) {
      items[end].key = 0;
      mixed |= value(items[end]) != value(items[begin]);
    }
    if (mixed) sort_items(values, items + begin, spare, end - begin, rounds - 1);
  }
}

void order_two_ranks(Index rows, const Ranking& ranking) {
  Index *const ranks = ranking.ranks, *const order = ranking.order;
  const Index lows = rows - std::accumulate(ranks, ranks + rows, Index{0});
  for (Index row = 0, next_low = 0, next_high = lows; row < rows; ++row) {
    const Index rank = ranks[row];
    order[next_low + ((next_high - next_low) & (0 - rank))] = row;
    next_high += rank, next_low += 1 - rank;
  }
  order[0] |= kNewRank, order[lows] |= kNewRank;
}

}  // namespace

RankedColumn::RankedColumn(const double* cells, Index rows) : ranks(rows) {
  std::vector<Index> order(rows);
  Ranking ranking{ranks.data(), order.data()};
  Ranker().rank(cells, rows, ranking);
  values.resize(ranking.known), counts.resize(ranking.known);
  for (Index row = 0; row < rows; ++row)
    if (ranks[row] < ranking.known) values[ranks[row]] = cells[row], ++counts[ranks[row]];
}

void Ranker::rank(const double* values, Index rows, Ranking& ranking) {
  if (rank_two_values(values, rows, ranking))
    order_two_ranks(rows, ranking);
  else if (!rank_by_hashing(values, rows, ranking))
    rank_by_sorting(values, rows, ranking);
}

bool Ranker::rank_two_values(const double* values, Index rows, Ranking& ranking) {
  const double* const other =
      std::find_if(values, values + rows, [values](double value) { return value != values[0]; });
  if (other == values + rows) return false;
  const double low = std::min(values[0], *other), high = std::max(values[0], *other);
  if (!(low < high)) return false;       // One of the two is missing.
  constexpr std::size_t kStretch = 256;  // A loop with no exit of its own can use vectors.
  Index* const ranks = ranking.ranks;
  for (std::size_t begin = 0; begin < rows; begin += kStretch) {
    const std::size_t end = std::min<std::size_t>(rows, begin + kStretch);
    double strays = 0;
#pragma omp simd reduction(+ : strays)
    for (std::size_t row = begin; row < end; ++row) {
      const double is_low = values[row] == low ? 1 : 0, is_high = values[row] == high ? 1 : 0;
      ranks[row] = Index(std::int32_t(is_high));
      strays += 1 - is_low - is_high;
    }
    if (strays > 0) return false;
  }
  ranking.known = 2, ranking.missing = 0;
  return true;
}

void Ranker::rank_by_sorting(const double* values, Index rows, Ranking& ranking) {
  KeyedRow* const items = items_.reserve(2 * std::size_t{rows});
  Index present = 0;
  for (Index row = 0; row < rows; ++row) {
    items[present] = {0, row};
    present += !std::isnan(values[row]);
  }
  sort_items(values, items, items + rows, present, kMostRounds);
  for (Index row = 0, end = present; end < rows; ++row)
    if (std::isnan(values[row])) items[end] = {end == present, row}, ++end;

  Index levels = 0;
  for (std::size_t i = 0; i < rows; ++i) {
    const KeyedRow item = items[i];
    levels += item.key;
    ranking.ranks[item.row] = levels - 1;
    ranking.order[i] = item.row | item.key * kNewRank;
  }
  ranking.known = levels - (present < rows);
  ranking.missing = rows - present;
}

// Where values repeat, only the distinct ones are sorted. Gives up once they prove to be many.
bool Ranker::rank_by_hashing(const double* values, Index rows, Ranking& ranking) {
  constexpr int kSlotBits = 12;
  constexpr Index kSlots = Index{1} << kSlotBits, kEmpty = ~Index{0};
  const std::size_t most = std::min(kSlots / 8, rows / 16);
  std::vector<Index> slots(kSlots, kEmpty);
  Index *const ranks = ranking.ranks, *const order = ranking.order;
  std::vector<double> distinct;
  for (Index row = 0; row < rows; ++row) {
    const auto bits = bit_cast<std::uint64_t>(values[row]);
    Index slot = Index((bits ^ bits >> 32) * 0x9e3779b97f4a7c15 >> (64 - kSlotBits));
    while (slots[slot] != kEmpty && bit_cast<std::uint64_t>(distinct[slots[slot]]) != bits)
      slot = (slot + 1) % kSlots;
    if (slots[slot] == kEmpty) {
      if (distinct.size() == most) return false;
      slots[slot] = Index(distinct.size());
      distinct.push_back(values[row]);
    }
    ranks[row] = slots[slot];
  }

  std::vector<Index> lists(2 * distinct.size());
  Ranking few{lists.data(), lists.data() + distinct.size()};
  rank_by_sorting(distinct.data(), Index(distinct.size()), few);
  std::vector<Index> starts(std::size_t{few.known} + 2);
  for (Index row = 0; row < rows; ++row) ++starts[(ranks[row] = few.ranks[ranks[row]]) + 1];
  ranking.known = few.known;
  ranking.missing = starts.back();
  std::partial_sum(starts.begin(), starts.end(), starts.begin());
  std::vector<Index> next = starts;
  for (Index row = 0; row < rows; ++row) order[next[ranks[row]]++] = row;
  for (const Index start : starts)
    if (start < rows) order[start] |= kNewRank;
  return true;
}

}  // namespace certlearn
