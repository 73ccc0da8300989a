// The kernels, compiled with the flags that CMakeLists.txt gives this file.
#include "lists.hpp"
#include "sweep.hpp"

namespace certlearn::tree {
const Kernels kAvx512Kernels{"avx512", sweep, filter, flagged};
}
