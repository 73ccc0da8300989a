# simd/kernel_set.cpp is compiled once for each instruction set. No other file may use wider
# instructions, because simd/kernels.cpp picks a set at run time.
function(add_kernel_set name)
  add_library(${name}_kernels OBJECT simd/kernel_set.cpp)
  target_compile_options(${name}_kernels PRIVATE ${KERNEL_OPTIONS} ${ARGN})
  target_compile_definitions(${name}_kernels PRIVATE
    KERNEL_SET=${name}_kernels KERNEL_SET_NAME="${name}")
  target_sources(tree_kernels PRIVATE $<TARGET_OBJECTS:${name}_kernels>)
endfunction()

add_kernel_set(portable)
if(NOT MSVC AND CMAKE_SYSTEM_PROCESSOR MATCHES "^(x86_64|AMD64|amd64)$"
   AND NOT CMAKE_OSX_ARCHITECTURES MATCHES "arm64")
  add_kernel_set(avx2 -mavx2)
  add_kernel_set(avx512 -mavx512bw -mavx512vl)
  target_compile_definitions(tree_kernels PRIVATE CERTLEARN_X86_KERNELS)
endif()

if(CERTLEARN_SANITIZE)
  # The ordinary build tests the portable kernels on vectors. Here they run as MSVC builds them.
  target_compile_definitions(portable_kernels PRIVATE CERTLEARN_SCALAR_LANES)
  add_executable(test_tree ${PROJECT_SOURCE_DIR}/tests/native/tree.cpp)
  target_compile_options(test_tree PRIVATE ${KERNEL_OPTIONS})
  target_link_libraries(test_tree PRIVATE tree_kernels)
  install(TARGETS test_tree DESTINATION certlearn)
endif()
