// pair_counts.hpp: solving the sides of a depth-three node from pair counts.
//
// With few values an axis, the class weights of every pair of splits fit in a small matrix,
// and give the best tree of depth two without another look at the rows. The matrices of
// neighbouring splits differ by the rows between them, so a whole axis costs one pass.
#pragma once
#include <vector>

#include "common/budget.hpp"
#include "tree/exact/answer.hpp"

namespace certlearn::tree {

class PairCounts {
 public:
  // Whether they are quicker than sweeps for a node that suits `StumpBounds`, and small enough.
  static bool suit(const Node& node);

  explicit PairCounts(WorkBudget& budget) : budget_(budget) {}

  void load(const Node& node);
  // The best tree of depth two. Splits of one axis should be asked for together.
  Answer solve(Split split, Side side);

 private:
  void write_cells_and_masks();
  unsigned char* whole() { return memory_.data(); }
  unsigned char* slot(Index bins) { return memory_.data() + std::size_t{bins} * matrix_bytes_; }
  const unsigned char* matrix_before(Split split);
  void count(const Index* rows, Index size, int sign, unsigned char* matrix);
  Answer best_in(const unsigned char* matrix, const unsigned char* without);

  WorkBudget& budget_;
  const Node* node_ = nullptr;
  PairGrid grid_{};
  std::vector<Index> first_bins_;
  std::vector<Split> bin_ends_;
  std::vector<BinScore> scores_;
  Buffer<Index> cells_;
  Buffer<Mask> masks_;
  Buffer<unsigned char> memory_;
  std::size_t matrix_bytes_ = 0;
  std::size_t words_a_row_ = 0;  // That counting one row touches.

  // Slot i, if it is filled, is the matrix of the first i bins of `axis_`.
  Index axis_ = kAnyAxis;
  std::vector<bool> filled_;
};

}  // namespace certlearn::tree
