// list.hpp: the best rule list of up to a few literals, by pruned enumeration.
#pragma once
#include <optional>

#include "common/budget.hpp"
#include "sparse/exact/pool.hpp"

namespace certlearn::sparse {

struct ExactListOptions {
  int size;  // The most literals in all.
  // A rule of k literals costs their prices and per_rule + k * per_literal - per_bit * log2(k!).
  // No literal may lower that price: each must cost at least per_bit * log2(size) in all.
  double per_rule, per_literal, per_bit;
};

struct ExactList {
  std::optional<Picked> list;  // If one costs less than `best`.
  bool finished = true;        // Whether every list up to the size was tried or ruled out.
  bool size_mattered = false;  // If not, every longer list was ruled out too.
};

ExactList exact_list(const LiteralPool& pool, const ExactListOptions& options, double best,
                     WorkBudget& budget);

}  // namespace certlearn::sparse
