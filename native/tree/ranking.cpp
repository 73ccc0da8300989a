#include "ranking.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <numeric>
#include <optional>

namespace certlearn::tree {
namespace {

struct Item {
  Index bucket;
  Index row;
};

constexpr std::size_t kFewItems = 48;
constexpr int kMostRounds = 3;

// Sorts items by value. Two radix passes order them by where the value lies between the least
// and the greatest; that map never decreases, so only items that share a bucket can be left out
// of order, and those are sorted again on their own, narrower range.
void sort_items(const double* values, Item* items, Item* spare, std::size_t count, int rounds) {
  const auto by_value = [values](Item a, Item b) { return values[a.row] < values[b.row]; };
  if (count <= kFewItems || rounds == 0) return std::sort(items, items + count, by_value);

  double least = values[items[0].row], greatest = least;
  for (std::size_t i = 1; i < count; ++i) {
    least = std::min(least, values[items[i].row]);
    greatest = std::max(greatest, values[items[i].row]);
  }
  int bits = 4;  // In one digit. Two digits make about a hundred buckets an item.
  while (bits < 12 && (std::size_t{1} << 2 * bits) < 64 * count) ++bits;
  const Index digits = Index{1} << bits;
  const double scale = (double(digits) * digits - 1) / (greatest - least);
  if (!std::isnormal(scale)) return std::sort(items, items + count, by_value);

  std::vector<Index> starts(2 * digits + 2);
  Index* const low = starts.data();
  Index* const high = low + digits + 1;
  for (std::size_t i = 0; i < count; ++i) {
    const Index bucket = items[i].bucket = Index((values[items[i].row] - least) * scale);
    ++low[(bucket & (digits - 1)) + 1];
    ++high[(bucket >> bits) + 1];
  }
  std::partial_sum(low, low + digits, low);
  std::partial_sum(high, high + digits, high);
  for (std::size_t i = 0; i < count; ++i) spare[low[items[i].bucket & (digits - 1)]++] = items[i];
  for (std::size_t i = 0; i < count; ++i) items[high[spare[i].bucket >> bits]++] = spare[i];

  for (std::size_t i = 1; i < count; ++i) {
    if (!by_value(items[i], items[i - 1])) continue;
    std::size_t begin = i - 1, end = i + 1;
    while (begin > 0 && items[begin - 1].bucket == items[i].bucket) --begin;
    while (end < count && items[end].bucket == items[i].bucket) ++end;
    // Stale buckets must not join a later group: no real bucket has this number.
    sort_items(values, items + begin, spare, end - begin, rounds - 1);
    items[end - 1].bucket = ~Index{0};
    i = end - 1;
  }
}

Ranking rank_by_sorting(const double* values, Index rows) {
  Buffer<Item> storage;
  Item* const items = storage.reserve(2 * std::size_t{rows});
  Index known = 0;
  for (Index row = 0; row < rows; ++row) {
    items[known] = {0, row};
    known += !std::isnan(values[row]);
  }
  sort_items(values, items, items + rows, known, kMostRounds);

  Ranking ranking{std::vector<double>(known), std::vector<Index>(rows), known < rows};
  Index distinct = 0;
  double previous = std::nan("");
  for (Index i = 0; i < known; ++i) {
    const double value = values[items[i].row];
    distinct += value != previous;
    ranking.values[distinct - 1] = previous = value;
    ranking.ranks[items[i].row] = distinct - 1;
  }
  ranking.values.resize(distinct);
  ranking.values.shrink_to_fit();
  if (ranking.has_missing)
    for (Index row = 0; row < rows; ++row)
      if (std::isnan(values[row])) ranking.ranks[row] = distinct;
  return ranking;
}

// Where values repeat, only the distinct ones are sorted. Gives up once they prove to be many.
std::optional<Ranking> rank_by_hashing(const double* values, Index rows) {
  constexpr int kSlotBits = 12;
  constexpr Index kSlots = Index{1} << kSlotBits, kEmpty = ~Index{0};
  const std::size_t most = std::min(kSlots / 4, rows / 8);
  std::vector<Index> slots(kSlots, kEmpty), places(rows);
  std::vector<double> distinct;
  for (Index row = 0; row < rows; ++row) {
    std::uint64_t bits;
    std::memcpy(&bits, values + row, sizeof bits);
    Index slot = Index((bits ^ bits >> 32) * 0x9e3779b97f4a7c15 >> (64 - kSlotBits));
    while (slots[slot] != kEmpty && std::memcmp(&distinct[slots[slot]], &bits, sizeof bits) != 0)
      slot = (slot + 1) % kSlots;
    if (slots[slot] == kEmpty) {
      if (distinct.size() == most) return std::nullopt;
      slots[slot] = Index(distinct.size());
      distinct.push_back(values[row]);
    }
    places[row] = slots[slot];
  }
  Ranking ranking = rank_by_sorting(distinct.data(), Index(distinct.size()));
  for (Index& place : places) place = ranking.ranks[place];
  ranking.ranks = std::move(places);
  return ranking;
}

}  // namespace

Ranking rank_column(const double* column, std::ptrdiff_t stride, Index rows) {
  Buffer<double> packed;
  double* const values = packed.reserve(rows);
  for (Index row = 0; row < rows; ++row) values[row] = column[std::ptrdiff_t{row} * stride];
  std::optional<Ranking> ranking = rank_by_hashing(values, rows);
  return ranking ? std::move(*ranking) : rank_by_sorting(values, rows);
}

}  // namespace certlearn::tree
