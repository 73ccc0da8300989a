#include "card/simd/kernels.hpp"

namespace certlearn::card {

const Kernels* const* supported_kernels() {
#ifdef CERTLEARN_X86_KERNELS
  static const Kernels* const sets[] = {&avx2_kernels, &portable_kernels, nullptr};
  return sets + !__builtin_cpu_supports("avx2");
#else
  static const Kernels* const sets[] = {&portable_kernels, nullptr};
  return sets;
#endif
}

}  // namespace certlearn::card
