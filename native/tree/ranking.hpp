// ranking.hpp: replace a column's numbers by their exact ranks.
#pragma once
#include "buffer.hpp"
#include "types.hpp"

namespace certlearn::tree {

// In a sorted list of rows, marks the first row of each rank.
constexpr Index kNewRank = Index{1} << 31;

struct Ranking {
  Index* ranks;       // By row. NaN ranks last.
  Index* order;       // The rows by rank, marked with `kNewRank`.
  Index known = 0;    // The number of distinct values,
  Index missing = 0;  // and of rows with none.
};

// Keeps its memory from one column to the next. Equal means equal as doubles.
class Ranker {
 public:
  // Fills in a ranking whose lists have room for every row.
  void rank(const double* values, Index rows, Ranking& ranking);

  struct Item {
    std::uint32_t key;
    Index row;
  };

 private:
  void rank_by_sorting(const double* values, Index rows, Ranking& ranking);
  bool rank_by_hashing(const double* values, Index rows, Ranking& ranking);

  Buffer<Item> items_;
};

}  // namespace certlearn::tree
