// kernel_set.cpp: every kernel, for one instruction set. CMakeLists.txt compiles this file once
// for each set, and gives it the flags and the two names.
#include "tree/simd/lists.hpp"
#include "tree/simd/pairs.hpp"
#include "tree/simd/sweep.hpp"

namespace certlearn::tree {
const Kernels KERNEL_SET = {KERNEL_SET_NAME, mask_blocks, sweep,          best_axis,
                            count_pairs,     tally_pairs, subtract_pairs, score_pairs,
                            read_pairs,      filter,      flag_mistakes,  flagged};
}
