// kernels.hpp: the inner loops, built once for each instruction set and chosen at run time.
//
// Every set has the same number of lanes and gives the same numbers, so a search takes the same
// steps on every machine.
#pragma once
#include "types.hpp"

namespace certlearn::tree {

// One sweep scores many splits, one in each lane. A row's mask has a bit for each lane, set if
// the row is inside. The last two lanes are fixed: one holds no row and one holds them all.
using Mask = std::uint32_t;
constexpr int kLanes = 32;
constexpr int kSplitLanes = 30;
constexpr int kEmptyLane = 30;
constexpr int kFullLane = 31;

// A stop is a position in a sorted list after which the sweep looks at its counts.
constexpr Index kNoCut = Index{1} << 31;  // Flag: the class changes here, but no cut may be made.
constexpr Index kLastStop = kNoCut - 1;   // Ends a list of stops.

constexpr Index kDropped = ~Index{0};

struct SweptAxis {
  const Index* rows;  // In sorted order.
  const Index* stops;
  const Index*
      labels;  // By stop: the class of the rows since the last. Not for two classes of numbers.
  const Cost* tolls;  // By stop, or null.
  bool categorical;
  bool joins_first_run;  // The first run is of missing values, which join every category.
};

// Rows are numbered class by class.
struct Sweep {
  Index rows;
  Index classes;
  const Index* class_ends;
  const Cost* weights;  // Null if all are 1.
  Cost scale;           // Multiplies every weight.
  Cost reach;           // No count, with a toll added, exceeds this.
  const SweptAxis* axes;
  Index axis_count;
  Mask* masks;             // The sweep may overwrite them.
  unsigned char* scratch;  // Of `sweep_scratch_bytes`.
};

constexpr std::size_t sweep_scratch_bytes(std::size_t rows, std::size_t classes, std::size_t axes) {
  return ((6 * classes + 2 * axes + 1) * kLanes + rows) * sizeof(Cost);
}

// Lanes are as narrow as their largest number allows.
constexpr std::size_t lane_bytes(Cost reach) {
  return reach <= INT16_MAX ? 2 : reach <= INT32_MAX ? 4 : 8;
}

// Scaled errors by lane, for the rows inside [0] and outside [1]. A stump's include its toll.
struct Scores {
  Cost leaf[2][kLanes];
  Cost stump[2][kLanes];
};

// Pair counts, for axes with few values. Every split of a node has a lane, in `words` groups of
// `kLanes`, and the very last lane holds every row. An axis is a run of bins, one for each value.
// A tally holds, for each bin and class, the weight of its rows inside each lane.
struct Grid {
  Index classes;
  const Cost* weights;  // Null if all are 1.
  Cost reach;
  Index axis_count;
  Index words;
  const Index* first_bins;  // By axis, and then the number of bins.
  const Index* cells;       // By row, then axis: where its bin and class begin in a tally.
  const Mask* masks;        // By row, then word.
  void* scratch;  // Of `2 * classes * (words + 1)` groups of lanes. Aligned as tallies are.
};

constexpr std::size_t kTallyAlignment = 64;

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
  void (*sweep)(const Sweep&, Scores&);
  // After a sweep: the place in `axes` of the best stump for one side of a lane.
  Index (*best_axis)(const Sweep&, int lane, bool outside);
  // Adds rows to a tally, or with a sign of -1 takes them away.
  void (*count_pairs)(const Grid&, const Index* rows, Index count, int sign, void* tally);
  // Scores each bin, for the rows of `tally` less those of `without`, which may be null.
  void (*score_pairs)(const Grid&, const void* tally, const void* without, BinScore* scores);
  // Copies a sorted list under new row numbers, without the rows that map to `kDropped`.
  void (*filter)(const Index* rows, const Index* ranks, Index count, const Index* renumbered,
                 Index* kept_rows, Index* kept_ranks);
  // Flags the rows that reach a tree and get another label than expected. `kDropped` expects none.
  void (*flag_mistakes)(const FlatTree&, const Index* expected, Index count, unsigned char* flags);
  // Writes the positions whose flag is 1, and returns how many there are.
  Index (*flagged)(const unsigned char* flags, Index count, Index* positions);
};

extern const Kernels kPortableKernels, kAvx2Kernels, kAvx512Kernels;

// The sets that this processor runs, fastest first, ended by null.
const Kernels* const* supported_kernels();

}  // namespace certlearn::tree
