// pair_table.hpp: a node's distinct rows, laid out for counting pairs of features.
#pragma once
#include <vector>

#include "common/budget.hpp"
#include "tree/binary/features.hpp"

namespace certlearn::tree {

// Sums over some of a table's rows.
struct RowTotals {
  Cost weight = 0;
  Cost forced = 0;  // The weight that every tree gets wrong.
  Cost rows = 0;

  void operator+=(const RowTotals& b) { weight += b.weight, forced += b.forced, rows += b.rows; }
  friend RowTotals operator-(const RowTotals& a, const RowTotals& b) {
    return {a.weight - b.weight, a.forced - b.forced, a.rows - b.rows};
  }
};

// The size of a matrix of pair counts for a node with so many features.
struct MatrixShape {
  MatrixShape() = default;
  MatrixShape(const Node& node, std::size_t features);

  std::size_t words, planes, bytes;
  Cost max_value;
};

// The rows of one matrix less those of another, which may be null.
struct MatrixDifference {
  const void *matrix, *without;
};

// Rows that agree on every feature are merged, one for each plane. Everything that takes time
// here is charged to the budget. `PairLayout` describes a matrix.
class PairTable {
 public:
  explicit PairTable(WorkBudget& budget) : budget_(budget) {}

  // The node must be sorted.
  void load(const Node& node);

  const BinaryFeatures& features() const { return features_; }
  const MatrixShape& shape() const { return shape_; }
  std::size_t words() const { return sets_.words(); }  // Of a set of its rows.
  // The rows that have a feature. One past the last feature holds every row.
  const Word* rows_with(Index feature) const { return sets_[feature]; }
  // The work of counting one row, of counting a bin of average size, and of copying a matrix.
  Cost row_work() const { return row_work_; }
  Cost bin_work() const { return row_work_ * Cost(bins_.size() / features_.size()); }
  Cost copy_work() const { return Cost(shape_.bytes / 48); }

  // Of the given rows that have each feature, and then of all of them.
  void sum_by_feature(const Word* rows, std::vector<RowTotals>& totals);
  // Adds to a matrix those of `rows` that are in `with` and not in `without`, which may be null.
  // A sign of -1 takes them away.
  void count(const Word* rows, const Word* with, const Word* without, int sign, void* matrix);
  // A null `from` is the matrix of no rows.
  void copy(const void* from, void* to);
  void subtract(const void* matrix, const void* without, void* rest);
  void score(MatrixDifference rows, PairScores& scores);
  // The feature of the best stump for those of the rows that are inside [0] and outside [1] `root`.
  // `scores` must have the rows' lists by lane.
  std::array<Index, 2> best_stumps(MatrixDifference rows, const PairScores& scores, Index root);

 private:
  void write_masks(const Node& node);
  void merge_rows(const Node& node);
  void list_bins();

  WorkBudget& budget_;
  const Kernels* kernels_ = nullptr;
  BinaryFeatures features_;
  MatrixShape shape_;
  PairLayout layout_{};
  Cost row_work_ = 0, row_tally_work_ = 0;
  std::vector<Mask> node_masks_, masks_;  // By the node's rows, and by the merged rows.
  std::vector<PairRow> rows_;
  std::vector<RowTotals> totals_;  // By merged row.
  std::vector<std::uint16_t> bins_;
  std::vector<unsigned char> starts_chain_;
  std::vector<Cost> cut_costs_, with_root_;
  RowSets sets_;
  Buffer<Index> listed_;
  Buffer<unsigned char> scratch_, tallies_;
};

}  // namespace certlearn::tree
