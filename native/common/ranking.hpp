// ranking.hpp: replace a column's numbers by their exact ranks.
#pragma once
#include <vector>

#include "common/buffer.hpp"
#include "common/numbers.hpp"

namespace certlearn {

// In a sorted list of rows, marks the first row of each rank.
constexpr Index kNewRank = Index{1} << 31;

struct Ranking {
  Index* ranks;       // By row. NaN ranks last.
  Index* order;       // The rows by rank, marked with `kNewRank`.
  Index known = 0;    // The number of distinct values,
  Index missing = 0;  // and of rows with none.
};

struct KeyedRow {
  std::uint32_t key;
  Index row;
};

// Keeps its memory from one column to the next. Equal means equal as doubles.
class Ranker {
 public:
  // Fills in a ranking whose lists have room for every row.
  void rank(const double* values, Index rows, Ranking& ranking);
  // The same but for the order, if the column has just two values and none is missing.
  static bool rank_two_values(const double* values, Index rows, Ranking& ranking);

 private:
  void rank_by_sorting(const double* values, Index rows, Ranking& ranking);
  bool rank_by_hashing(const double* values, Index rows, Ranking& ranking);

  Buffer<KeyedRow> items_;
};

// A ranking that owns its memory, for a caller that wants values and counts rather than the order.
struct RankedColumn {
  RankedColumn(const double* cells, Index rows);

  std::vector<Index> ranks;    // By row; `values.size()` if missing.
  std::vector<double> values;  // Distinct and increasing.
  std::vector<Index> counts;   // The rows that have each.
};

}  // namespace certlearn
