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
  const Cost* tolls;  // By stop, or null.
  bool categorical;
  bool joins_first_run;  // The first run is of missing values, which join every category.
};

// Rows are numbered class by class.
struct Sweep {
  Index rows;
  Index classes;
  const Index* class_ends;
  const Index* labels;
  const Cost* weights;  // Null if all are 1.
  Cost scale;           // Multiplies every weight.
  Cost reach;           // No count, with a toll added, exceeds this.
  const SweptAxis* axes;
  Index axis_count;
  Mask* masks;             // The sweep may overwrite them.
  unsigned char* scratch;  // Of `sweep_scratch_bytes`.
};

constexpr std::size_t sweep_scratch_bytes(std::size_t rows, std::size_t classes) {
  return (6 * classes + 1) * kLanes * sizeof(Cost) + rows * sizeof(Cost);
}

// Scaled errors by lane, for the rows inside [0] and outside [1]. A stump's include its toll.
struct Scores {
  Cost leaf[2][kLanes];
  Cost stump[2][kLanes];
};

struct Kernels {
  const char* name;
  void (*sweep)(const Sweep&, Scores&);
  // Copies a sorted list under new row numbers, without the rows that map to `kDropped`.
  void (*filter)(const Index* rows, const Index* ranks, Index count, const Index* renumbered,
                 Index* kept_rows, Index* kept_ranks);
  // Writes the positions whose flag is 1, and returns how many there are.
  Index (*flagged)(const unsigned char* flags, Index count, Index* positions);
};

extern const Kernels kPortableKernels, kAvx2Kernels, kAvx512Kernels;

// The sets that this processor runs, fastest first, ended by null.
const Kernels* const* supported_kernels();

}  // namespace certlearn::tree
