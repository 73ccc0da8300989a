add_library(tree_kernels STATIC
  blocks.cpp buffer.cpp cache.cpp core.cpp depth_two.cpp errands.cpp explore.cpp frontier.cpp
  kernels.cpp kernels_portable.cpp node.cpp ranking.cpp reroute.cpp search.cpp solver.cpp stump.cpp
  survey.cpp table.cpp tallies.cpp team.cpp tree.cpp)
target_link_libraries(tree_kernels PUBLIC Threads::Threads)
set_target_properties(tree_kernels PROPERTIES CXX_VISIBILITY_PRESET hidden)

if(NOT MSVC)
  # Fused multiply-adds would let the order of promising splits differ between machines.
  target_compile_options(tree_kernels PRIVATE -O3 -ffp-contract=off)
  # Only these two files may use wider instructions; kernels.cpp picks one at run time.
  if(CMAKE_SYSTEM_PROCESSOR MATCHES "^(x86_64|AMD64|amd64)$"
     AND NOT CMAKE_OSX_ARCHITECTURES MATCHES "arm64")
    target_sources(tree_kernels PRIVATE kernels_avx2.cpp kernels_avx512.cpp)
    target_compile_definitions(tree_kernels PRIVATE CERTLEARN_X86_KERNELS)
    set_source_files_properties(kernels_avx2.cpp PROPERTIES COMPILE_OPTIONS -mavx2)
    set_source_files_properties(kernels_avx512.cpp PROPERTIES
      COMPILE_OPTIONS "-mavx512bw;-mavx512vl")
  endif()
endif()

nanobind_add_module(_tree bindings.cpp)
target_link_libraries(_tree PRIVATE tree_kernels)
install(TARGETS _tree DESTINATION certlearn)
