// size_bound.hpp: a lower bound on a tree's cost from its number of splits alone.
#pragma once
#include <algorithm>
#include <functional>
#include <utility>
#include <vector>

#include "tree/rows/prices.hpp"

namespace certlearn::tree {

// A tree with k splits pays for each. Its k + 1 leaves name at most k + 1 classes, so the rows of
// all the other classes are errors.
class SizeBound {
 public:
  // Takes the rows' weights by class, and the cost of the errors that every tree makes on them.
  void weigh(const Prices& prices, const std::vector<Cost>& class_weights, Cost forced) {
    unit_ = prices.unit(), base_ = prices.base(), forced_ = forced;
    wrong_ = class_weights;
    std::sort(wrong_.begin(), wrong_.end(), std::greater<>());
    Cost lighter = 0;
    for (std::size_t k = wrong_.size(); k-- > 0;) lighter += std::exchange(wrong_[k], lighter);
  }

  // No tree with at least so many splits, and at most this depth, costs less.
  Cost least_cost(int fewest_splits, int depth) const {
    const std::size_t most_splits = (std::size_t{1} << std::min(depth, 30)) - 1;
    Cost least = kUnbounded, paid = fewest_splits * base_;
    for (auto k = std::size_t(fewest_splits); k <= most_splits && paid + forced_ < least; ++k) {
      const Cost wrong = k < wrong_.size() ? wrong_[k] * unit_ : 0;
      least = std::min(least, paid + std::max(wrong, forced_));
      paid += base_;
    }
    return least;
  }

 private:
  std::vector<Cost> wrong_;  // The weight outside the k + 1 heaviest classes, by k.
  Cost unit_ = 1, base_ = 0, forced_ = 0;
};

}  // namespace certlearn::tree
