// tallies.hpp: solving the sides of a depth-three node from pair counts.
//
// With few values an axis, the class weights of every pair of splits fit in a small table, a
// tally, and give the best tree of depth two without another look at the rows. The tallies of
// neighbouring splits differ by the rows between them, so a whole axis costs one pass.
#pragma once
#include <vector>

#include "answer.hpp"
#include "meter.hpp"

namespace certlearn::tree {

class Tallies {
 public:
  // Whether they are quicker than sweeps for this sorted node, and small enough.
  static bool suit(const Node& node);

  explicit Tallies(Meter& meter) : meter_(meter) {}

  void load(const Node& node);
  // The best trees of depth two. Splits of one axis should be asked for together.
  Answer solve_whole() { return best_in(whole(), nullptr); }
  Answer solve(Split split, Side side);

 private:
  void write_cells_and_masks();
  unsigned char* whole() const { return memory_; }
  unsigned char* slot(Index index) const {
    return memory_ + (1 + std::size_t{index}) * tally_bytes_;
  }
  const unsigned char* tally_before(Split split);
  void count(const Index* rows, Index size, int sign, unsigned char* tally);
  Answer best_in(const unsigned char* tally, const unsigned char* without);

  Meter& meter_;
  const Node* node_ = nullptr;
  Grid grid_{};
  std::vector<Index> first_bins_;
  std::vector<Split> bin_ends_;
  std::vector<BinScore> scores_;
  Buffer<Index> cells_;
  Buffer<Mask> masks_;
  Buffer<unsigned char> storage_;
  unsigned char* memory_ = nullptr;
  std::size_t tally_bytes_ = 0;

  // Slot i is the tally of the first i + 1 bins of `axis_`. The first `low_` slots are filled, and
  // those from `high_` on.
  Index axis_ = kAnyAxis, low_ = 0, high_ = 0;
};

}  // namespace certlearn::tree
