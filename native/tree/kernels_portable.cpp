// The kernels, compiled with the flags that CMakeLists.txt gives this file.
#include "lists.hpp"
#include "pairs.hpp"
#include "sweep.hpp"

namespace certlearn::tree {
const Kernels kPortableKernels{"portable",  sweep,  best_axis,     count_pairs,
                               score_pairs, filter, flag_mistakes, flagged};
}
