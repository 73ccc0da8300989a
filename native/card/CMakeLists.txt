# simd/kernel_set.cpp is compiled once for each instruction set. No other file may use wider
# instructions, because simd/kernels.cpp picks a set at run time.
function(add_card_kernel_set name)
  add_library(card_${name} OBJECT simd/kernel_set.cpp)
  target_compile_options(card_${name} PRIVATE ${KERNEL_OPTIONS} ${ARGN})
  if(NOT MSVC)
    target_compile_options(card_${name} PRIVATE -fno-trapping-math)
  endif()
  target_compile_definitions(card_${name} PRIVATE
    KERNEL_SET=${name}_kernels KERNEL_SET_NAME="${name}")
  target_sources(card_kernels PRIVATE $<TARGET_OBJECTS:card_${name}>)
endfunction()

add_card_kernel_set(portable)
if(NOT MSVC AND CMAKE_SYSTEM_PROCESSOR MATCHES "^(x86_64|AMD64|amd64)$"
   AND NOT CMAKE_OSX_ARCHITECTURES MATCHES "arm64")
  add_card_kernel_set(avx2 -mavx2)
  target_compile_definitions(card_kernels PRIVATE CERTLEARN_X86_KERNELS)
endif()
