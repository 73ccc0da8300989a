// algebra.hpp: dot products and small positive definite systems, in a fixed order of operations.
#pragma once
#include <algorithm>
#include <cmath>
#include <cstddef>
#include <utility>
#include <vector>

#include "table.hpp"

namespace certlearn::sparse {

// Eight running sums, so that the compiler may use vector registers without reordering.
inline double dot(const Vector& a, const Vector& b) {
  double lanes[8] = {}, sum = 0;
  std::size_t at = 0;
  for (; at + 8 <= a.size(); at += 8)
    for (int lane = 0; lane < 8; ++lane) lanes[lane] += a[at + lane] * b[at + lane];
  for (; at < a.size(); ++at) sum += a[at] * b[at];
  for (double lane : lanes) sum += lane;
  return sum;
}

inline void multiply(const Vector& a, const Vector& b, Vector& product) {
  product.resize(a.size());
  for (std::size_t at = 0; at < a.size(); ++at) product[at] = a[at] * b[at];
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
        l_[i][j] = j < i ? rest / l_[j][j] : std::sqrt(std::max(rest, 1e-9));
      }
    }
  }

  // b' A^-1 b
  double inverse_form(Vector b) const {
    forward(b);
    return dot(b, b);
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
