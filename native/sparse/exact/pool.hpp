// pool.hpp: distinct rows, and every literal that an exact search may use, with its price.
#pragma once
#include <numeric>
#include <utility>
#include <vector>

#include "common/numbers.hpp"

namespace certlearn::sparse {

// Nested literals, such as all the upper cuts on one column. Level 1 is the loosest, and level 0
// stands for using none. A row passes level t exactly when its reach is at least t.
struct Chain {
  std::vector<int> reach;     // By row.
  std::vector<double> price;  // By level; 0 for level 0.

  int top() const { return static_cast<int>(price.size()) - 1; }
};

struct LiteralPool {
  int rows = 0, classes = 0;
  std::vector<double> weights;  // At [row * classes + class]. Whole numbers.
  std::vector<Chain> chains;
  double cheapest = 0;  // Of all literals.

  const double* weights_of(int row) const { return &weights[std::size_t(row) * classes]; }
};

using Pick = std::pair<int, int>;  // A chain and a level.
// Each rule's literals and class, then the default class.
using Picked = std::pair<std::vector<std::pair<std::vector<Pick>, int>>, int>;

// The errors of the best single answer.
inline double least_errors(const double* weights, int classes) {
  return std::accumulate(weights, weights + classes, 0.0) - weights[argmax(weights, classes)];
}

}  // namespace certlearn::sparse
