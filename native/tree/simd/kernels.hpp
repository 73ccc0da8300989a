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

struct PairRow {
  Cost amount;
  std::size_t first_bin;  // In `PairLayout::bins`.
  Index plane;
};

// The rows of a node as yes/no features, and the shape of a matrix of pair counts.
//
// Each feature has a lane, and one more lane holds every row. Features come in chains, in which
// each holds all the rows of the one before; a feature's bin is the rows that it adds. One more bin
// holds every row. A matrix has, for each bin and plane, `words` groups of lanes: the amounts of
// the bin's rows that have each feature. There is a plane for each class, except that two classes
// share one, in which the first class counts as negative. With several planes, a bin's words before
// that of its own feature may be left at 0.
struct PairLayout {
  Index features, words, planes;
  Cost max_value;                     // No lane exceeds this in size.
  const unsigned char* starts_chain;  // By feature.
  const Cost* cut_costs;              // By lane, in the units of a score; or null.
  const PairRow* rows;
  const Mask* masks;          // By row, then word: its lanes.
  const std::uint16_t* bins;  // Each row's bins in rising order, which ends with `features`.
  unsigned char* scratch;     // Room for `pair_scratch_groups` groups of lanes.
};

constexpr std::size_t pair_scratch_groups(std::size_t words, std::size_t planes) {
  return (7 + 2 * planes) * words + 3 * planes;
}

// A tree's score is the weight that it gets right, less its cut costs. With two classes, it is the
// weight right less the weight wrong, less twice its cut costs.
struct PairScores {
  Cost best[4];  // Of the trees of depth two with at most 0, 1, 2 and 3 splits.
  // Null, or lists by lane: the score of a leaf inside and outside the feature, that of the best
  // stump inside and outside, and then each plane's amount inside.
  Cost* by_lane;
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
  // Adds rows to a matrix of pair counts, or with a sign of -1 takes them away.
  void (*count_pairs)(const PairLayout&, const Index* rows, Index count, int sign, void* matrix);
  // The same, by tallying pairs of bins and then summing along the chains. That is quicker for many
  // rows on long chains. `tallies` has room for a matrix.
  void (*tally_pairs)(const PairLayout&, const Index* rows, Index count, int sign, void* tallies,
                      void* matrix);
  // Writes the matrix of the rows of `matrix` less those of `without`.
  void (*subtract_pairs)(const PairLayout&, const void* matrix, const void* without, void* rest);
  // Scores the rows of `matrix` less those of `without`, which may be null.
  void (*score_pairs)(const PairLayout&, const void* matrix, const void* without, PairScores&);
  // Of those rows, writes the amount that has both `root` and each feature, by feature and plane.
  void (*read_pairs)(const PairLayout&, const void* matrix, const void* without, Index root,
                     Cost* amounts);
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
