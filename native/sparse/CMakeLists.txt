add_library(sparse_kernels STATIC
  algebra.cpp exact_box.cpp exact_card.cpp exact_list.cpp
  grow_lists.cpp grow_sums.cpp loss.cpp round_card.cpp rule_list.cpp sum.cpp table.cpp)
# No fused multiply-add, so that a sum does not depend on the processor it was built for.
target_compile_options(sparse_kernels PRIVATE
  "$<IF:$<CXX_COMPILER_ID:MSVC>,/O2,-O3;-ffp-contract=off;-fno-math-errno;-fopenmp-simd>")

nanobind_add_module(_sparse NB_STATIC bindings.cpp)
target_link_libraries(_sparse PRIVATE sparse_kernels)
install(TARGETS _sparse DESTINATION certlearn)
