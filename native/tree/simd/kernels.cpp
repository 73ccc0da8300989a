#include "tree/simd/kernels.hpp"

#include <array>

namespace certlearn::tree {

const Kernels* const* supported_kernels() {
  static const auto supported = [] {
    std::array<const Kernels*, 4> sets{};
    auto next = sets.begin();
#ifdef CERTLEARN_X86_KERNELS
    if (__builtin_cpu_supports("avx512bw") && __builtin_cpu_supports("avx512vl"))
      *next++ = &avx512_kernels;
    if (__builtin_cpu_supports("avx2")) *next++ = &avx2_kernels;
#endif
    *next = &portable_kernels;
    return sets;
  }();
  return supported.data();
}

}  // namespace certlearn::tree
