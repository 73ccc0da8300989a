#include "grow/bins.hpp"

#include <algorithm>
#include <cmath>

#include "common/ranking.hpp"

namespace certlearn::grow {
namespace {

constexpr int kFewChanges = 64;
constexpr double kByWidth = 0.5;  // The part of a cut's prior that is even over values, not ranks.

// By rank: whether its rows' labels differ from those of the rank below. All false if many do.
std::vector<bool> label_changes(const RankedColumn& ranked, const std::int32_t* labels) {
  constexpr int kNone = -1, kMixed = -2;
  const std::size_t levels = ranked.values.size();
  std::vector<int> label_of(levels + 1, kNone);
  for (std::size_t row = 0; row < ranked.ranks.size(); ++row) {
    int& label = label_of[ranked.ranks[row]];
    label = label == kNone || label == labels[row] ? labels[row] : kMixed;
  }
  std::vector<bool> changes(levels);
  for (std::size_t rank = 1; rank < levels; ++rank)
    changes[rank] = label_of[rank] != label_of[rank - 1];
  if (std::count(changes.begin(), changes.end(), true) > kFewChanges) changes.assign(levels, false);
  return changes;
}

}  // namespace

NumberBins::NumberBins(const double* numbers, const std::int32_t* labels, std::size_t rows)
    : places(kBins, 2.0) {
  const RankedColumn ranked(numbers, Index(rows));
  const std::size_t levels = ranked.values.size();
  const std::vector<bool> changes = label_changes(ranked, labels);
  const int steps = kMissing - int(std::count(changes.begin(), changes.end(), true));
  const double present = std::accumulate(ranked.counts.begin(), ranked.counts.end(), 0.0);
  std::vector<std::uint8_t> bin_of(levels + 1, kMissing);
  double below = 0;
  int last_step = -1;
  for (std::size_t rank = 0; rank < levels; below += ranked.counts[rank++]) {
    const double value = ranked.values[rank];
    // Half by rows and half by distinct values, so that one common value wastes few bins.
    const int step = int((below / present + double(rank) / levels) / 2 * steps);
    if (levels <= kMissing || step > last_step || changes[rank])
      bottoms.push_back(value), tops.push_back(value);
    tops.back() = value, last_step = step;
    bin_of[rank] = std::uint8_t(tops.size() - 1);
    whole = whole && value == std::rint(value) && std::abs(value) <= 0x1p50;
  }
  cells.reserve(rows);
  for (const Index rank : ranked.ranks) cells.push_back(bin_of[rank]);

  if (bottoms.empty()) return;
  places[0] = 0;
  // Differences could overflow without this scale.
  const double scale = std::max(std::abs(bottoms.front()), std::abs(bottoms.back()));
  for (std::size_t bin = 1; bin < bottoms.size(); ++bin) {
    const double first = bottoms.front() / scale, width = bottoms.back() / scale - first;
    places[bin] = kByWidth * ((bottoms[bin] / scale - first) / width) +
                  (1 - kByWidth) * double(bin) / double(bottoms.size() - 1);
  }
}

}  // namespace certlearn::grow
