// table.hpp: rows as ranks and coarse bins, and a condition on them.
#pragma once
#include <vector>

#include "common/numbers.hpp"

namespace certlearn::sparse {

using RowFlags = std::vector<std::uint8_t>;  // 0 or 1 for each row.
using Vector = std::vector<double>;
using Series = std::vector<float>;  // A number for each row. Heuristics need no more precision.

struct Column {
  // `cells` holds numbers, or the codes of categories; NaN is missing.
  Column(const double* cells, int rows, bool text);

  int levels() const { return static_cast<int>(values.size()); }
  int bins() const { return static_cast<int>(first_rank.size()); }

  bool text;
  bool has_scale = true;  // False for the ranks of ordered categories, which are only cut.
  int direction = 0;      // 1 if the answer may only rise with this column, -1 if only fall.
  bool required = false;
  Vector values;          // Distinct and increasing.
  std::vector<int> rank;  // Each row's place in `values`; levels() if missing.
  // A bin is a run of ranks, or one category. Rare categories share the bin whose first_rank is
  // -1, and are never listed in a condition.
  std::vector<std::uint8_t> bin;  // Each row's bin; bins() if missing.
  std::vector<int> first_rank;
};

struct TrainingTable {
  int rows = 0;
  int classes = 0;  // 0 for regression.
  int positive = 0;  // The class that a direction is about.
  std::vector<Column> columns;
  std::vector<int> required;  // The indices of the required columns.
  std::vector<int> label;
  Series target;  // The label again, or the number to predict.
  Series weight;  // Positive, with mean 1.
  double inflation = 1;  // How much unequal weights swell a lucky gain: the mean of their squares.
};

// `rank <= cut`, or `rank in members`, or with neither a test that no present value passes.
// `negated` reverses the answer for present values; `missing` is the answer for the others.
struct Literal {
  int column = -1;
  int cut = -1;
  std::vector<int> members;
  bool negated = false;
  bool missing = false;

  bool operator==(const Literal& other) const {
    return column == other.column && cut == other.cut && members == other.members &&
           negated == other.negated && missing == other.missing;
  }
};

// 1 if the literal may only raise the answer, -1 if only lower it, and 0 if it is free.
inline int direction_of(const Column& column, bool is_cut, bool negated) {
  return is_cut ? column.direction * (negated ? 1 : -1) : 0;
}

RowFlags rows_where(const TrainingTable& table, const Literal& literal);

// The literal that holds on exactly the other rows.
Literal opposite(const TrainingTable& table, Literal literal);

// The cut from rank `low` up to, not including, rank `high` whose gap holds the roundest number.
int roundest_cut(const Column& column, int low, int high);

}  // namespace certlearn::sparse
