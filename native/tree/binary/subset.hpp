// subset.hpp: some rows of a pair table, with the matrices of those that have each feature.
#pragma once
#include <vector>

#include "tree/binary/pair_table.hpp"

namespace certlearn::tree {

// A matrix is made when it is first asked for, in one of three ways:
// - One matrix is moved from feature to feature, by adding and removing the rows that differ.
// - Every matrix is kept, and is made from the one before it in its chain.
// - For the rest of a subset whose matrices are kept, it is the whole table's less that subset's.
class Subset {
 public:
  explicit Subset(PairTable& table) : table_(table) {}

  void hold_all(bool keep_matrices);
  // `all` must hold the whole table. Asking it for a matrix later spoils this, unless it keeps
  // them.
  void hold_feature(Subset& all, Index feature);
  void hold_rest(Subset& all, Subset& other);

  const RowTotals& totals() const { return totals_.back(); }
  RowTotals totals(Index feature, bool outside) const {
    return outside ? totals() - totals_[feature] : totals_[feature];
  }
  const void* matrix() const { return matrix_; }
  bool moves_matrix() const { return kept_.empty() && !other_; }
  // Valid until the next call.
  const void* matrix_with(Index feature);

 private:
  static constexpr Index kNoFeature = ~Index{0};

  void reserve_matrices(bool keep_matrices);
  void* slot(std::size_t index) { return memory_.data() + index * table_.shape().bytes; }
  const void* kept(Index feature);
  void move_to(Index feature);

  PairTable& table_;
  std::vector<Word> rows_;
  std::vector<RowTotals> totals_;  // By feature, and then of all its rows.
  const void* matrix_ = nullptr;
  Buffer<unsigned char> memory_;   // Its own matrix, and then the one that moves or all the kept.
  std::vector<const void*> kept_;  // By feature; null until made. Empty if none is kept.
  Index moved_to_ = kNoFeature;
  Subset *all_ = nullptr, *other_ = nullptr;  // Set if it subtracts.
};

}  // namespace certlearn::tree
