#include "card/fit/logistic.hpp"

#include <cmath>

namespace certlearn::card {
namespace {

constexpr int kMostPasses = 30;
constexpr double kLongestStep = 3;  // In log odds.
constexpr double kTolerance = 0.05;

}  // namespace

void factorise(Matrix& matrix, int count) {
  double reciprocals[kMostTerms];
  for (int j = 0; j < count; ++j) {
    double* const row = matrix[j];
    double left = row[j];
    for (int i = 0; i < j; ++i) {
      double sum = row[i];
      for (int earlier = 0; earlier < i; ++earlier) sum -= row[earlier] * matrix[i][earlier];
      row[i] = sum * reciprocals[i];
      left -= row[i] * row[i];
    }
    // The entries were added up as floats, so a smaller pivot is rounding error.
    row[j] = std::sqrt(std::max(left, 1e-6 * std::abs(row[j]) + 1e-12));
    reciprocals[j] = 1 / row[j];
  }
}

Design Logistic::design_of(const Cells& cells) {
  const std::size_t count = cells.patterns.size(), padded = (count + kStrip - 1) / kStrip * kStrip;
  patterns_ = cells.patterns;
  patterns_.resize(padded);
  floats_.resize(std::max(floats_.size(), padded * (cells.size + 6)));
  float *const weights = floats_.data(), *const positives = weights + padded;
  float *const scratch = positives + padded, *const terms = scratch + 3 * padded;
  for (std::size_t cell = 0; cell < count; ++cell) {
    weights[cell] = float(cells.masses[cell].weight);
    positives[cell] = float(cells.masses[cell].positive);
  }
  for (std::size_t cell = count; cell < padded; ++cell) weights[cell] = positives[cell] = 0;
  kernels_.unpack(patterns_.data(), padded, cells.size, terms);
  return {cells.size, padded, terms, weights, positives, scratch};
}

void Logistic::solve(double* vector) const {
  for (int j = 0; j < terms_; ++j) {
    for (int i = 0; i < j; ++i) vector[j] -= factor_[j][i] * vector[i];
    vector[j] /= factor_[j][j];
  }
  for (int j = terms_ - 1; j >= 0; --j) {
    vector[j] /= factor_[j][j];
    for (int i = 0; i < j; ++i) vector[i] -= factor_[j][i] * vector[j];
  }
}

void Logistic::invert(Matrix& inverse) const {
  for (int j = 0; j < terms_; ++j) {
    for (int i = 0; i < terms_; ++i) inverse[j][i] = i == j;
    solve(inverse[j]);
  }
}

double Logistic::fit(const Cells& cells, Slopes& slopes, double limit) {
  const Design design = design_of(cells);
  terms_ = cells.size + 1;
  Slopes gradient, step{};
  double least = kInfinity;
  for (passes_ = 1;; ++passes_) {
    double loss = kernels_.log_loss(design, slopes.data(), gradient.data(), &hessian_[0][0]);
    for (int j = 1; j < terms_; ++j) {
      loss += ridge_ / 2 * slopes[j] * slopes[j];
      gradient[j] += ridge_ * slopes[j], hessian_[j][j] += ridge_;
    }
    const double tolerance = kTolerance + 1e-5 * loss;
    if (loss > least + tolerance && passes_ < kMostPasses) {  // Overshot: go half way back.
      for (int j = 0; j < terms_; ++j) slopes[j] += step[j] /= 2;
      continue;
    }
    least = loss;
    for (int j = 0; j < terms_; ++j) std::copy_n(hessian_[j], j + 1, factor_[j]);
    factorise(factor_, terms_);
    std::copy_n(gradient.begin(), terms_, step.begin());
    solve(step.data());
    double saving = 0, longest = kLongestStep;
    for (int j = 0; j < terms_; ++j)
      saving += gradient[j] * step[j] / 2, longest = std::max(longest, std::abs(step[j]));
    if (loss - 1.5 * saving > limit) return kInfinity;
    if (passes_ >= kMostPasses) return loss;
    for (int j = 0; j < terms_; ++j) slopes[j] -= step[j] *= kLongestStep / longest;
    if (saving < tolerance) return loss - saving;
  }
}

}  // namespace certlearn::card
