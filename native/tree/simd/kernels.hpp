// kernels.hpp: the inner loops, built once for each instruction set and chosen at run time.
//
// Every set has the same number of lanes and gives the same numbers, so a search takes the same
// steps on every machine.
#pragma once
#include "tree/cost.hpp"

namespace certlearn::tree {

// The positions from `begin` up to, not including, `end`.
struct Span {
  Index begin, end;
};

// One sweep scores many splits, one in each lane. A row's mask has a bit for each lane, set if
// the row is inside. The last lane holds every row.
using Mask = std::uint32_t;
constexpr int kLanes = 32;
constexpr int kSplitLanes = 31;
constexpr int kFullLane = 31;

// In place of a row number: the row is left out.
constexpr Index kDropped = ~Index{0};

// A stretch of a sorted list. Each category is one.
struct Block {
  Index end;
  bool has_cuts;        // Whether a cut can be made inside it,
  Cost inner_cut_cost;  // and the least cut cost of one.
  Cost end_cut_cost;    // Of the cut after it. Prohibitive if no value ends there.
};

// Along an axis of numbers.
using BlockNumber = std::uint8_t;
constexpr Index kMostBlocks = 255;
constexpr Index kShortBlock = 255;  // Blocks of no more rows are counted in bytes.

// Axes are swept so many at a time, or the counts of a wide table would not stay in the cache.
constexpr Index kAxesInBatch = 32;

// Block numbers and masks are padded to a multiple of this.
constexpr std::size_t kRowsAtOnce = 64;
constexpr std::size_t padded(std::size_t rows) {
  return (rows + kRowsAtOnce - 1) / kRowsAtOnce * kRowsAtOnce;
}

struct SweptAxis {
  const Index *rows, *ranks;  // In sorted order.
  const Block* blocks;
  Index block_count;
  const BlockNumber* numbers;  // By row. Not for categories.
  const Cost* cut_costs;       // By threshold, or null.
  const Index* next_cheaper;   // By threshold: the first later one with a lower cut cost.
  bool categorical;
  bool joins_first_run;  // The first block is of missing values, which join every category.
};

// Passes the rows whose block comes before `below`.
struct BlockTest {
  const BlockNumber* numbers;
  BlockNumber below;
};

// The input of one sweep. Rows are numbered class by class.
struct Sweep {
  Index rows;
  Index classes;
  const Index* class_ends;
  const Index* labels;
  const Cost* weights;  // Null if all are 1.
  Cost scale;           // Multiplies every weight.
  Cost max_value;       // No count or cut cost exceeds this.
  const SweptAxis* axes;
  Index axis_count;
  std::size_t batch_blocks;  // The most on the axes of numbers of one batch.
  Index longest_block;       // On any axis of numbers.
  const Mask* masks;
  unsigned char* scratch;  // A buffer of `sweep_scratch_bytes`.
};

// Lanes are as narrow as their largest number allows.
constexpr std::size_t lane_bytes(Cost max_value) {
  return max_value <= INT16_MAX ? 2 : max_value <= INT32_MAX ? 4 : 8;
}

constexpr std::size_t kAxesAtOnce = 4;  // In counting.

constexpr std::size_t sweep_scratch_bytes(const Sweep& job) {
  const std::size_t classes = job.classes, edges = job.batch_blocks + kAxesInBatch;
  const std::size_t groups = 6 * classes + 2 * std::size_t{job.axis_count} + (2 + classes) * edges +
                             kAxesAtOnce * (kMostBlocks + 2);
  return groups * kLanes * lane_bytes(job.max_value);
}

// Scaled errors by lane, for the rows inside [0] and outside [1]. A stump's include its cut cost.
struct SweepScores {
  Cost leaf[2][kLanes];
  Cost stump[2][kLanes];
  std::size_t
      walked;  // Rows visited one by one, for the work budget. A category's count an eighth.
};

// Pair counts, for axes with few values. Every split of a node has a lane, in `words` groups of
// `kLanes`, and the very last lane holds every row. An axis is a run of bins, one for each value.
// A matrix holds, for each bin and class, the weight of its rows inside each lane. A pair of splits
// need not be counted both ways, so a bin leaves out the words before those of its own axis.
struct PairGrid {
  Index classes;
  const Cost* weights;  // Null if all are 1.
  Cost max_value;
  Index axis_count;
  Index words;
  const Index* first_bins;  // By axis, and then the number of bins.
  const Index* cells;       // By axis, then row: where its bin and class begin in a matrix.
  Index rows;
  const Mask* masks;  // By row, then word.
  void* scratch;      // A buffer of `2 * (classes + 1) * (words + 1)` groups of lanes.
};

// Each axis has one bin more than it has splits.
constexpr Index first_word(Index first_bin, Index axis) { return (first_bin - axis) / kLanes; }

// The errors on each side of the split after a bin; all -1 if the bin holds no row.
struct BinScore {
  Cost leaf[2];
  Cost stump[2];
};

// Passes the table's rows whose rank is from `first` to `first + more`, or below `missing`.
struct RankTest {
  const Index* ranks;
  Index first, more, missing;
};

// A tree of depth two, filled out, for the rows on one side of a cut.
struct FlatTree {
  RankTest cut;
  bool side_passes;
  RankTest root, below[2];
  Index labels[4];
};

struct Kernels {
  const char* name;
  // Writes each row's mask from one test for each lane.
  void (*mask_blocks)(const BlockTest*, Index rows, Mask* masks);
  void (*sweep)(const Sweep&, SweepScores&);
  // After a sweep: the place in `axes` of the best stump for one side of a lane.
  Index (*best_axis)(const Sweep&, int lane, bool outside);
  // Adds rows to a matrix, or with a sign of -1 takes them away.
  void (*count_pairs)(const PairGrid&, const Index* rows, Index count, int sign, void* matrix);
  // SweepScores each bin, for the rows of `matrix` less those of `without`, which may be null.
  void (*score_pairs)(const PairGrid&, const void* matrix, const void* without, BinScore* scores);
  // Copies a sorted list under new row numbers, without the rows that map to `kDropped`.
  void (*filter)(const Index* rows, const Index* ranks, Index count, const Index* renumbered,
                 Index* kept_rows, Index* kept_ranks);
  // Flags the rows that reach a tree and get another label than expected. `kDropped` expects none.
  void (*flag_mistakes)(const FlatTree&, const Index* expected, Index count, unsigned char* flags);
  // Writes the positions whose flag is 1, and returns how many there are.
  Index (*flagged)(const unsigned char* flags, Index count, Index* positions);
};

extern const Kernels portable_kernels, avx2_kernels, avx512_kernels;

// The sets that this processor runs, fastest first, ended by null.
const Kernels* const* supported_kernels();

}  // namespace certlearn::tree
