// algebra.hpp: arithmetic over rows, and small positive definite systems, in a fixed order.
#pragma once
#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>
#include <vector>

#include "sparse/table.hpp"

namespace certlearn::sparse {

double dot(const Series& a, const Series& b);

inline void multiply(const Series& a, const Series& b, Series& product) {
  product.resize(a.size());
  for (std::size_t at = 0; at < a.size(); ++at) product[at] = a[at] * b[at];
}

// exp(-x) for x >= 0, to about 1e-6, and never below exp(-30), which keeps products normal. This
// and `logarithm` have no branch or call, so that loops over rows vectorise.
inline float exp_of_minus(float x) {
  // Floats of one sign are ordered as their bits are.
  const int bits = std::min(bit_cast<int>(std::abs(x)), bit_cast<int>(30.0f));
  const float twos = bit_cast<float>(bits) * 1.442695f;
  const int whole = static_cast<int>(twos + 0.5f);
  const float r = (static_cast<float>(whole) - twos) * 0.6931472f;
  const float rest =
      1 + r * (1 + r * (0.5f + r * (1 / 6.0f + r * (1 / 24.0f + r * (1 / 120.0f + r / 720)))));
  return rest * bit_cast<float>((127 - whole) << 23);
}

// ln x for x >= 1, from the series of atanh.
inline float logarithm(float x) {
  const int whole = (bit_cast<int>(x) - bit_cast<int>(0.70710678f)) >> 23;
  const float rest = bit_cast<float>(bit_cast<int>(x) - (whole << 23));
  const float t = (rest - 1) / (rest + 1), square = t * t;
  return static_cast<float>(whole) * 0.6931472f +
         2 * t * (1 + square * (1 / 3.0f + square * (0.2f + square / 7)));
}

// A = L L', from the lower triangle of A.
class Cholesky {
 public:
  Cholesky() = default;
  explicit Cholesky(std::vector<Vector> lower) : l_(std::move(lower)) {
    for (std::size_t i = 0; i < l_.size(); ++i) {
      for (std::size_t j = 0; j <= i; ++j) {
        double rest = l_[i][j];
        for (std::size_t k = 0; k < j; ++k) rest -= l_[i][k] * l_[j][k];
        l_[i][j] = j < i ? rest / l_[j][j] : std::sqrt(std::max(rest, 1e-6 * l_[i][i] + 1e-9));
      }
    }
  }

  // b' A^-1 b
  double inverse_form(Vector b) const {
    forward(b);
    return std::inner_product(b.begin(), b.end(), b.begin(), 0.0);
  }

  // A^-1 b
  Vector solve(Vector b) const {
    forward(b);
    for (std::size_t i = b.size(); i-- > 0;) {
      for (std::size_t k = i + 1; k < b.size(); ++k) b[i] -= l_[k][i] * b[k];
      b[i] /= l_[i][i];
    }
    return b;
  }

 private:
  void forward(Vector& b) const {
    for (std::size_t i = 0; i < b.size(); ++i) {
      for (std::size_t k = 0; k < i; ++k) b[i] -= l_[i][k] * b[k];
      b[i] /= l_[i][i];
    }
  }

  std::vector<Vector> l_;
};

}  // namespace certlearn::sparse
