// table.hpp: columns as ranks. A table knows no labels, so one serves any number of searches.
#pragma once
#include <functional>
#include <optional>
#include <unordered_map>
#include <vector>

#include "common/ranking.hpp"
#include "tree/cost.hpp"

namespace certlearn::tree {

// One order of the rows. A cut at threshold t sends a row to the `then` side if its rank is at
// most t (numbers) or exactly t (categories).
//
// A column with missing values has two axes. On the plain one they fail every test but "is
// missing": they rank last among numbers, and as category 0. On the next they rank 0 and pass.
struct Axis {
  Index column;
  bool categorical;
  bool missing_passes;
  Index levels;        // Every rank is below this.
  const Index* ranks;  // By row.
  const Index* order;  // The rows by rank, marked with `kNewRank`. Null for categories and yes/no.
  // Of an axis with two ranks: an earlier axis that divides the rows alike.
  std::optional<Index> same_as = std::nullopt;

  Index thresholds() const { return categorical ? levels : levels - 1; }
  bool passes(Index row, Index threshold) const {
    const Index rank = ranks[row];
    return categorical ? rank == threshold || (missing_passes && rank == 0) : rank <= threshold;
  }
};

struct Cut {
  Index axis;
  Index threshold;
};

class RankedTable {
 public:
  explicit RankedTable(Index rows);
  RankedTable(const RankedTable&) = delete;

  // Adds `count` columns. A step is the distance from one row, or column, to the next. NaN is
  // missing. `between` is called before each column; it may throw.
  void add_numbers(const double* cells, std::size_t count, std::ptrdiff_t row_step,
                   std::ptrdiff_t column_step, const std::function<void()>& between = nullptr);
  // Codes run from 0 to `categories` - 1; -1 is missing. Code c gets rank c + 1.
  void add_categories(const std::int32_t* codes, Index categories);

  Index rows() const { return rows_; }
  const std::vector<Axis>& axes() const { return axes_; }

 private:
  Index* new_lists(std::size_t count) { return lists_.emplace_back().reserve(count * rows_); }
  void add_ranked(const Ranking& ranking);
  std::optional<Index> find_same_division(const Index* ranks);

  Index rows_, columns_ = 0;
  std::vector<Axis> axes_;
  std::unordered_map<std::uint64_t, Index> divisions_;  // Axes with two ranks, by a hash.
  std::vector<Buffer<Index>> lists_;                    // What the axes point to.
};

}  // namespace certlearn::tree
