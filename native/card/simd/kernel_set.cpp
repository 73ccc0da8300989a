// kernel_set.cpp: every kernel, for one instruction set. CMakeLists.txt gives it the flags and the
// two names.
//
// Everything here has internal linkage and uses no template of the standard library: the linker
// keeps one copy of a shared function, and could run the AVX2 copy on a machine without it.
#include <math.h>

#include <cstring>

#include "card/simd/kernels.hpp"

namespace certlearn::card {
namespace {

using std::size_t;
using std::uint32_t;

void mark(const uint32_t* ranks, size_t rows, uint32_t cut, uint32_t also, Pattern bit,
          Pattern* patterns) {
#pragma omp simd
  for (size_t row = 0; row < rows; ++row)
    patterns[row] |= ((ranks[row] < cut) | (ranks[row] == also)) ? bit : 0;
}

void unpack(const Pattern* patterns, size_t cells, int size, float* terms) {
  for (size_t cell = 0; cell < cells; ++cell) terms[cell] = 1;
  for (int j = 0; j < size; ++j) {
    terms += cells;
#pragma omp simd
    for (size_t cell = 0; cell < cells; ++cell) terms[cell] = float(int(patterns[cell] >> j & 1));
  }
}

// exp(-x) for x from 0 to 80.
inline float decay(float x) {
  const int halvings = int(x * 1.44269504f + 0.5f);
  const float r = (float(halvings) * 0.693359375f - x) - float(halvings) * 2.12194440e-4f;
  const float tail = 1 / 24.f + r * (1 / 120.f + r * (1 / 720.f));
  const int bits = (127 - halvings) << 23;
  float power;
  std::memcpy(&power, &bits, sizeof power);
  return power * (1 + r * (1 + r * (0.5f + r * (1 / 6.f + r * tail))));
}

// log(1 + x) for x from 0 to 1.
inline float log_one_plus(float x) {
  const float s = x / (2 + x), t = s * s;
  return s * (2 + t * (2 / 3.f + t * (2 / 5.f + t * (2 / 7.f + t * (2 / 9.f + t * (2 / 10.f))))));
}

inline double dot(const float* a, const float* b, size_t count) {
  float sums[kStrip] = {};
  for (size_t first = 0; first < count; first += kStrip)
#pragma omp simd
    for (int i = 0; i < kStrip; ++i) sums[i] += a[first + i] * b[first + i];
  float four[4];
#pragma omp simd
  for (int i = 0; i < 4; ++i) four[i] = (sums[i] + sums[i + 8]) + (sums[i + 4] + sums[i + 12]);
  return (four[0] + four[2]) + (four[1] + four[3]);
}

double log_loss(const Design& design, const double* slopes, double* gradient, double* hessian) {
  const size_t cells = design.cells;
  const float *const weights = design.weights, *const positives = design.positives;
  float *const work = design.scratch, *const excess = work + cells,
               *const variance = excess + cells;
  const auto term = [&](int j) { return design.terms + size_t(j) * cells; };
  std::memset(work, 0, cells * sizeof(float));
  for (int j = 0; j <= design.size; ++j) {
    const float slope = float(slopes[j]), *const x = term(j);
#pragma omp simd
    for (size_t cell = 0; cell < cells; ++cell) work[cell] += slope * x[cell];
  }
#pragma omp simd
  for (size_t cell = 0; cell < cells; ++cell) {
    const float z = work[cell], far = fabsf(z), odds = decay(far < 40 ? far : 40);
    const float likely = 1 / (1 + odds), unlikely = odds * likely;
    const float weight = weights[cell], positive = positives[cell];
    const float surprises = z > 0 ? weight - positive : positive;
    work[cell] = weight * log_one_plus(odds) + surprises * far;
    excess[cell] = (weight * unlikely - surprises) * (z > 0 ? -1.f : 1.f);
    variance[cell] = weight * likely * unlikely;
  }
  const double loss = dot(work, term(0), cells);
  for (int j = 0; j <= design.size; ++j) {
    const float* const x = term(j);
    double* const row = hessian + j * (kMostConditions + 1);
    gradient[j] = dot(excess, x, cells);
#pragma omp simd
    for (size_t cell = 0; cell < cells; ++cell) work[cell] = variance[cell] * x[cell];
    for (int i = 0; i < j; ++i) row[i] = dot(work, term(i), cells);
    row[j] = j ? row[0] : dot(work, x, cells);
  }
  return loss;
}

// The nearest whole number, modulo 2^32, for a magnitude below 2^51.
inline Moment wrapped(double value) {
  const double shifted = value + 6755399441055744.0;
  std::uint64_t bits;
  std::memcpy(&bits, &shifted, sizeof bits);
  return Moment(bits);
}

void row_moments(size_t rows, const uint32_t* cells, const Pattern* patterns, const double* risks,
                 const double* weights, const double* positives, double scale, int width,
                 Moment* moments) {
  static constexpr Pattern kBits[kMomentBlock] = {1, 2, 4, 8, 16, 32, 64, 128};
  for (size_t row = 0; row < rows; ++row, moments += width) {
    const size_t cell = cells[row];
    const Moment variance = wrapped(weights[row] * risks[2 * cell + 1]);
    for (int first = 0; first < width; first += kMomentBlock) {
      const Pattern met = (patterns[cell] << 2 | 2) >> first;
#pragma omp simd
      for (int i = 0; i < kMomentBlock; ++i) moments[first + i] = met & kBits[i] ? variance : 0;
    }
    moments[0] = wrapped(positives[row] * scale - weights[row] * risks[2 * cell]);
  }
}

// Left to itself, GCC pairs up the rows and then adds one moment at a time.
#if defined(__GNUC__) && defined(__AVX2__)
typedef Moment Register __attribute__((vector_size(32)));
#elif defined(__GNUC__)
typedef Moment Register __attribute__((vector_size(16)));
#else
typedef Moment Register;
#endif

template <int kWidth>
void sum_fixed(const Moment* moments, const uint32_t* rows, size_t count, Moment* sum) {
  constexpr int kLanes = sizeof(Register) / sizeof(Moment);
  Register total[kWidth / kLanes] = {};
  for (size_t place = 0; place < count; ++place)
    for (int i = 0; i < kWidth / kLanes; ++i) {
      Register own;
      std::memcpy(&own, moments + size_t{rows[place]} * kWidth + i * kLanes, sizeof own);
      total[i] += own;
    }
  std::memcpy(sum, total, sizeof total);
}

void sum_moments(const Moment* moments, int width, const uint32_t* rows, size_t count,
                 Moment* sum) {
  if (width == 8) return sum_fixed<8>(moments, rows, count, sum);
  if (width == 16) return sum_fixed<16>(moments, rows, count, sum);
  if (width == 24) return sum_fixed<24>(moments, rows, count, sum);
  sum_fixed<32>(moments, rows, count, sum);
}

inline float if_allowed(float gain, float sign) {
  return sign < 0 ? (2 + fabsf(gain)) * kWrongWay : gain;
}

void estimate_gains(const Quadratic& fit, const Moment* sums, int width, const float* signs,
                    size_t candidates, float* gains) {
  const int size = fit.size;
  const float unit = fit.unit, ridge = fit.ridge, skew = fit.skew;
  const float residual = fit.residual, per_variance = 1 / fit.variance;
  for (size_t first = 0; first < candidates; first += kStrip, sums += kStrip * width) {
    std::int32_t lanes[kMostConditions + 2][kStrip];
    for (int i = 0; i < kStrip; ++i)
      for (int j = 0; j < size + 2; ++j) lanes[j][i] = std::int32_t(sums[i * width + j]);

    // Regress each candidate on the card's conditions. `left` is the variance that is its own.
    float shared[kMostConditions][kStrip], along[kMostConditions][kStrip], left[kStrip] = {};
    for (int j = 0; j < size; ++j) {
      const float mean = fit.means[j];
#pragma omp simd
      for (int i = 0; i < kStrip; ++i)
        shared[j][i] = (float(lanes[j + 2][i]) - mean * float(lanes[1][i])) * unit;
    }
    for (int j = 0; j < size; ++j) {
      float sum[kStrip] = {};
      for (int other = 0; other < size; ++other) {
        const float covariance = fit.covariance[j][other];
#pragma omp simd
        for (int i = 0; i < kStrip; ++i) sum[i] += covariance * shared[other][i];
      }
#pragma omp simd
      for (int i = 0; i < kStrip; ++i) along[j][i] = sum[i], left[i] -= sum[i] * shared[j][i];
    }

    // A parabola overrates a few unexpected positives. With t the excess as a share of what was
    // expected, the Poisson deviance is close to the parabola over sqrt(1 + 2t/3).
    float step[kStrip], added[kStrip], per_left[kStrip];
#pragma omp simd
    for (int i = 0; i < kStrip; ++i) {
      const float variance = float(lanes[1][i]) * unit, share = variance * per_variance;
      const float excess = float(lanes[0][i]) * unit - share * residual;
      const float whole = variance * (1 - share), own = whole + left[i];
      per_left[i] = 1 / ((own > 1e-4f * whole ? own : 1e-4f * whole) + ridge);
      const float t = skew * (1 - 2 * share) * excess / (whole + ridge);
      const float tempered = excess / sqrtf(sqrtf(1 + (t > -1 ? t : -1) * (2 / 3.f)));
      step[i] = tempered * per_left[i];
      added[i] = 0.5f * tempered * step[i];
      gains[size * candidates + first + i] = if_allowed(added[i], signs[first + i] * step[i]);
    }
    for (int j = 0; j < size; ++j) {
      const float slope = fit.slopes[j], covariance = fit.covariance[j][j];
#pragma omp simd
      for (int i = 0; i < kStrip; ++i) {
        const float moved = slope - along[j][i] * step[i], pull = along[j][i] * per_left[i];
        const float force = moved / (covariance + along[j][i] * pull);
        gains[j * candidates + first + i] = if_allowed(added[i] - 0.5f * moved * force,
                                                       signs[first + i] * (step[i] + pull * force));
      }
    }
  }
}

}  // namespace

const Kernels KERNEL_SET = {KERNEL_SET_NAME, mark,        unpack,        log_loss,
                            row_moments,     sum_moments, estimate_gains};

}  // namespace certlearn::card
