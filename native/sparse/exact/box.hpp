// box.hpp: the best single conjunction, by branch and bound over the places of its faces.
#pragma once
#include <optional>

#include "common/budget.hpp"
#include "sparse/exact/pool.hpp"

namespace certlearn::sparse {

struct BoxOptions {
  int inside;  // The class inside the box, or -1 for any.
  int size;    // The most literals.
  // A box of k literals costs its errors, their prices, and k * per_literal - per_bit * log2(k!).
  // No literal may lower that price: each must cost at least per_bit * log2(size) in all.
  double per_literal, per_bit;
};

// A box that costs less than `best`, if one was found, and a number that no box costs less than.
std::pair<std::optional<Picked>, double> exact_box(const LiteralPool& pool,
                                                   const BoxOptions& options, double best,
                                                   WorkBudget& budget);

}  // namespace certlearn::sparse
