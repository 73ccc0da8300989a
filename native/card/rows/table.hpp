// table.hpp: the training rows, ranked column by column, and the conditions on them.
#pragma once
#include <array>
#include <vector>

#include "card/settings.hpp"
#include "common/numbers.hpp"

namespace certlearn::card {

constexpr int kLargestSet = 6;

// A column as the caller gives it. NaN is missing; categories are any distinct numbers.
struct Input {
  const double* cells;
  bool is_text;
  int direction;  // 1 if risk may only rise with the value, -1 if only fall, else 0.
  bool required;
};

// Holds for the ranks below `cut`, and for the `named` ranks. Missing is the last rank.
struct Condition {
  Index column = 0, cut = 0;
  int named = 0;
  std::array<Index, kLargestSet> ranks{};  // Increasing.

  bool names(Index rank) const;
  // With this rank named if it was not, and not if it was.
  Condition toggled(Index rank) const;
  std::uint64_t hash() const;
};

// Consecutive ranks, which the scan for moves does not tell apart.
struct Bin {
  Index begin, end;
};

struct RankedInput : Input {
  std::vector<double> values;  // By rank.
  std::vector<Index> ranks;    // By row.
  std::vector<Index> order;    // The rows by rank.
  std::vector<Index> starts;   // Each rank's place in `order`, missing included, then the end.
  std::vector<double> below;   // Likewise, the weight of the lower ranks.
  std::vector<Bin> bins;       // They cover all ranks. Missing, if any row is, has the last.
  std::size_t fullest = 0;     // The bin with most rows.
  double charge = 0;           // For any condition on this column.

  Index missing() const { return Index(values.size()); }
  bool has_missing() const { return starts[missing()] < order.size(); }
  double weight_of(Index rank) const { return below[rank + 1] - below[rank]; }
};

struct Table {
  // Weights are above 0, and targets from 0 to 1.
  Table(const std::vector<Input>& inputs, const double* targets, const double* row_weights,
        Index rows, const Settings& settings);

  double weight_of(const Condition& condition) const;
  bool leaves_enough(double side) const {
    return side > 0 && side < weight && std::min(side, weight - side) >= least_bin;
  }
  // The sign that the condition's points must have, or 0.
  int sign_of(const Condition& condition) const {
    return condition.cut ? -columns[condition.column].direction : 0;
  }
  double charge_of(const Condition& condition) const;

  Index rows;
  // Whole multiples of one power of two, so their sums are exact in any order.
  std::vector<double> weights, positives;
  double weight = 0, positive = 0;
  double base_loss;  // Of the card with no condition.
  double least_bin, per_set;
  std::vector<RankedInput> columns;
};

}  // namespace certlearn::card
