// The kernels, compiled with the flags that CMakeLists.txt gives this file.
#include "kernel_set.hpp"

namespace certlearn::tree {
const Kernels kAvx512Kernels = kernel_set("avx512");
}
