// ranking.hpp: replace a column's numbers by their exact ranks.
#pragma once
#include <optional>
#include <vector>

#include "types.hpp"

namespace certlearn::tree {

// In a sorted list of rows, marks the first row of each rank.
constexpr Index kNewRank = Index{1} << 31;

struct Ranking {
  std::vector<Index> ranks;  // By row. NaN ranks last.
  std::vector<Index> order;  // The rows by rank, marked with `kNewRank`.
  Index known = 0;           // The number of distinct values,
  Index missing = 0;         // and of rows with none.
};

// Keeps its memory from one column to the next. Equal means equal as doubles.
class Ranker {
 public:
  Ranking rank(const double* values, Index rows);

  struct Item {
    std::uint32_t key;
    Index row;
  };

 private:
  Ranking rank_by_sorting(const double* values, Index rows);
  std::optional<Ranking> rank_by_hashing(const double* values, Index rows);

  Buffer<Item> items_;
  Buffer<Index> places_;
};

}  // namespace certlearn::tree
