// table.hpp: columns as ranks. A table knows no labels, so one serves any number of searches.
#pragma once
#include <vector>

#include "types.hpp"

namespace certlearn::tree {

// One order of the rows. A cut at threshold t sends a row to the `then` side if its rank is at
// most t (numbers) or exactly t (categories).
//
// A column with missing values has two axes. On the plain one they fail every test but "is
// missing": they rank last among numbers, and as category 0. On the other they rank 0 and pass.
struct Axis {
  Index column;
  bool categorical;
  bool missing_passes;
  Index levels;              // Every rank is below this.
  std::vector<Index> ranks;  // By row.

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

class Table {
 public:
  explicit Table(Index rows) : rows_(rows) {}

  // NaN is missing.
  void add_numbers(const double* column, std::ptrdiff_t stride);
  // Codes run from 0 to `categories` - 1; -1 is missing. Code c gets rank c + 1.
  void add_categories(const std::int32_t* codes, Index categories);

  Index rows() const { return rows_; }
  const std::vector<Axis>& axes() const { return axes_; }
  // A number column's distinct values, increasing.
  const std::vector<double>& values(Index column) const { return values_.at(column); }

 private:
  Index rows_;
  std::vector<Axis> axes_;
  std::vector<std::vector<double>> values_;
};

}  // namespace certlearn::tree
