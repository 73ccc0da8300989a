#include "sparse/sums/algebra.hpp"

namespace certlearn::sparse {

// Four stretches are summed side by side, so that no addition waits for the one before, and are
// emptied into a double every so often, so that rounding does not build up.
double dot(const Series& a, const Series& b) {
  double sum = 0;
  std::size_t at = 0;
  while (const std::size_t n = std::min<std::size_t>((a.size() - at) / 16, 128) * 4) {
    const float *x = &a[at], *y = &b[at];
    float p = 0, q = 0, r = 0, s = 0;
#pragma omp simd reduction(+ : p, q, r, s)
    for (std::size_t i = 0; i < n; ++i) {
      p += x[i] * y[i], q += x[i + n] * y[i + n];
      r += x[i + 2 * n] * y[i + 2 * n], s += x[i + 3 * n] * y[i + 3 * n];
    }
    sum += (p + q) + (r + s), at += 4 * n;
  }
  float tail = 0;
  for (; at < a.size(); ++at) tail += a[at] * b[at];
  return sum + tail;
}

}  // namespace certlearn::sparse
