// kernels.hpp: the card search's inner loops, compiled once for each instruction set.
//
// Every set gives the same bits. Sums over rows are of whole numbers, and sums over cells use
// `kStrip` running totals whatever the width of a register.
#pragma once
#include <cstddef>
#include <cstdint>

namespace certlearn::card {

constexpr int kMostConditions = 30;
// Arrays of cells and of candidates are padded to a multiple of this.
constexpr int kStrip = 16;
// A row's moments are its residual, its variance, and its variance again for each condition that
// it meets, padded to a multiple of this. They are fixed-point numbers that wrap.
constexpr int kMomentBlock = 8;
using Moment = std::uint32_t;
// Bit j says whether condition j holds.
using Pattern = std::uint32_t;

// A move whose points would have the forbidden sign gains less than this.
constexpr float kWrongWay = -1e9f;

// Cells as a logistic fit reads them. Padding has no weight.
struct Design {
  int size;  // The number of conditions.
  std::size_t cells;
  const float* terms;  // A row of ones, then a row of 0 or 1 for each condition.
  const float* weights;
  const float* positives;
  float* scratch;  // Three rows.
};

// The loss near a fit, to second order and with the intercept always refitted.
struct Quadratic {
  int size;
  float unit;  // What 1 stands for in a `Moment`.
  float ridge;
  float residual, variance;  // Of all rows.
  float skew;                // The mean of 1 - 2 risk, weighted by variance.
  float slopes[kMostConditions];
  float means[kMostConditions];                        // Of the conditions, weighted by variance.
  float covariance[kMostConditions][kMostConditions];  // Of the slopes.
};

struct Kernels {
  const char* name;

  // Sets `bit` for each row whose rank is below `cut` or equal to `also`.
  void (*mark)(const std::uint32_t* ranks, std::size_t rows, std::uint32_t cut, std::uint32_t also,
               Pattern bit, Pattern* patterns);

  // Fills in `Design::terms`.
  void (*unpack)(const Pattern* patterns, std::size_t cells, int size, float* terms);

  // The log loss at `slopes` (the intercept first), its gradient, and the lower half of its
  // Hessian, whose rows are `kMostConditions + 1` apart.
  double (*log_loss)(const Design& design, const double* slopes, double* gradient, double* hessian);

  // Each row's `width` moments. `risks` has two fixed-point numbers a cell: risk and variance.
  void (*row_moments)(std::size_t rows, const std::uint32_t* cells, const Pattern* patterns,
                      const double* risks, const double* weights, const double* positives,
                      double scale, int width, Moment* moments);

  // Adds up the moments of the listed rows.
  void (*sum_moments)(const Moment* moments, int width, const std::uint32_t* rows,
                      std::size_t count, Moment* sum);

  // Estimates the loss saved by each candidate, from the moments of the rows that meet it. Row j of
  // `gains` is for replacing condition j, and row `size` for adding. `signs` is -1, 1, or 0 for
  // any.
  void (*estimate_gains)(const Quadratic& fit, const Moment* sums, int width, const float* signs,
                         std::size_t candidates, float* gains);
};

extern const Kernels portable_kernels, avx2_kernels;

// The sets that this processor can run, fastest first, then null.
const Kernels* const* supported_kernels();

}  // namespace certlearn::card
