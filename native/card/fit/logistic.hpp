// logistic.hpp: the best real-valued slopes for a card's conditions, which guide its points.
#pragma once
#include <array>

#include "card/rows/cells.hpp"

namespace certlearn::card {

constexpr int kMostTerms = kMostConditions + 1;
using Slopes = std::array<double, kMostTerms>;  // The intercept, then one for each condition.
using Matrix = double[kMostTerms][kMostTerms];

// Overwrites the lower half of a positive definite matrix with its Cholesky factor.
void factorise(Matrix& matrix, int count);

class Logistic {
 public:
  Logistic(const Kernels& kernels, double ridge) : kernels_(kernels), ridge_(ridge) {}

  // Improves `slopes` by Newton's method, and returns the loss with its ridge. It may give up, with
  // infinity, once the loss is unlikely to get below `limit`.
  double fit(const Cells& cells, Slopes& slopes, double limit);

  // Of the last fit: the lower half of its Hessian, and the whole of that matrix's inverse.
  const Matrix& hessian() const { return hessian_; }
  void invert(Matrix& inverse) const;

  double ridge() const { return ridge_; }
  int passes() const { return passes_; }

 private:
  Design design_of(const Cells& cells);
  void solve(double* vector) const;

  const Kernels& kernels_;
  const double ridge_;
  int terms_ = 0, passes_ = 0;
  Matrix hessian_, factor_;
  std::vector<Pattern> patterns_;
  std::vector<float> floats_;
};

}  // namespace certlearn::card
