// table.hpp: the binned rows that trees are grown on, and the splits that divide them.
#pragma once
#include <bitset>
#include <numeric>
#include <random>
#include <vector>

#include "common/numbers.hpp"

namespace certlearn::grow {

// A cell is one byte: a bin, or `kMissing`. Text too rare to be named shares the bin `kUnnamed`.
constexpr int kBins = 256;
constexpr int kMissing = 255;
constexpr int kUnnamed = 254;

using Rows = std::vector<std::uint32_t>;
using LabelWeights = std::vector<std::int32_t>;  // The weight of each label.
using BinSet = std::bitset<kBins>;

// A view of arrays that the caller owns.
struct ByteTable {
  std::size_t rows;
  int columns;
  int label_count;
  const std::uint8_t* cells;  // columns x rows
  const bool* is_text;        // columns
  // columns x kBins. A number's bins have increasing places from 0 to 1, and the distance between
  // two places is the prior chance that a cut on this column lies between them.
  const double* places;
  const std::int32_t* labels;   // rows
  const std::int32_t* weights;  // rows; none is negative
  int unit;                     // The weight of an ordinary row.
  bool for_risk = false;        // Leaves give the labels' shares, so errors do not count.
  // By column, or empty: 1 if the label `positive` may only get likelier with it, -1 if only less.
  std::vector<int> directions = {};
  int positive = 0;
  std::vector<int> first_columns = {};  // The only column to split on at depth 0, 1, ...
  double set_charge = 1;  // Multiplies the price of each category of a set but the first.

  const std::uint8_t* column(int index) const { return cells + index * rows; }
  const double* places_of(int index) const { return places + std::size_t(index) * kBins; }
};

// Sends the bins of `left` one way and all others the other way.
struct BinSplit {
  int column = -1;
  BinSet left;
  // For a cut on a number: any place from `low` to `high` is about as good. Otherwise both are -1.
  double low = -1, high = -1;

  bool is_cut() const { return low >= 0; }
};

// One node of a tree. A tree lists its nodes with each split before its left side, then its right.
struct GrownNode {
  BinSplit split;
  int right = 0;  // The index of the right side; 0 in a leaf.
  int label = 0;

  bool is_leaf() const { return right == 0; }
};
using GrownTree = std::vector<GrownNode>;

inline void divide(const ByteTable& table, const BinSplit& split, const Rows& rows, Rows& left,
                   Rows& right) {
  const std::uint8_t* cells = table.column(split.column);
  left.resize(rows.size());
  right.resize(rows.size());
  std::size_t lefts = 0, rights = 0;
  for (const std::uint32_t row : rows) {  // Without a branch, which could not be predicted.
    const bool goes_left = split.left[cells[row]];
    left[lefts] = right[rights] = row;
    lefts += goes_left;
    rights += !goes_left;
  }
  left.resize(lefts);
  right.resize(rights);
}

inline int total_of(const LabelWeights& counts) {
  return std::accumulate(counts.begin(), counts.end(), 0);
}

// In (0, 1), from the generator's own bits: standard distributions differ between libraries.
inline double draw_uniform(std::mt19937& random) { return (random() + 0.5) / 4294967296.0; }

inline LabelWeights count_labels(const ByteTable& table, const Rows& rows) {
  LabelWeights counts(table.label_count);
  for (const std::uint32_t row : rows) counts[table.labels[row]] += table.weights[row];
  return counts;
}

}  // namespace certlearn::grow
