add_library(grow_kernels STATIC centre.cpp evidence.cpp forest.cpp graph.cpp grow.cpp splits.cpp)
if(NOT MSVC)
  # Fused multiply-adds would round differently from one processor to another.
  target_compile_options(grow_kernels PRIVATE -O3 -ffp-contract=off)
endif()

nanobind_add_module(_grow bindings.cpp)
target_link_libraries(_grow PRIVATE grow_kernels)
install(TARGETS _grow DESTINATION certlearn)
