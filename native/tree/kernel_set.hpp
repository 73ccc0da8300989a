// kernel_set.hpp: every kernel, for one instruction set. Included as lanes.hpp is.
#pragma once
#include "lists.hpp"
#include "pairs.hpp"
#include "sweep.hpp"

namespace certlearn::tree {
namespace {

constexpr Kernels kernel_set(const char* name) {
  return {name,        mask_blocks, sweep,         best_axis, count_pairs,
          score_pairs, filter,      flag_mistakes, flagged};
}

}  // namespace
}  // namespace certlearn::tree
