cmake_minimum_required(VERSION 3.18)
project(certlearn LANGUAGES CXX)

set(CMAKE_CXX_STANDARD 17)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CERTLEARN_SANITIZE "" CACHE STRING "Sanitizers to build with, such as address,undefined")

find_package(Python 3.11 REQUIRED COMPONENTS Interpreter Development.Module)
find_package(nanobind CONFIG REQUIRED)
find_package(Threads REQUIRED)
include_directories(native)

if(CERTLEARN_SANITIZE)
  # Compiling takes longer than the tests, hence little optimisation.
  set(KERNEL_OPTIONS -Og -Wall -Wextra -Werror -D_GLIBCXX_ASSERTIONS)
  add_compile_options(-fsanitize=${CERTLEARN_SANITIZE} -fno-sanitize-recover=all -g1)
  add_link_options(-fsanitize=${CERTLEARN_SANITIZE})
elseif(NOT MSVC)
  set(KERNEL_OPTIONS -O3)
endif()
if(NOT MSVC)
  # Fused multiply-adds would round differently from one processor to another.
  list(APPEND KERNEL_OPTIONS -ffp-contract=off -fno-math-errno -fopenmp-simd)
endif()

# The sources under native/<name> become the library <name>_kernels. It is apart from the bindings
# because nanobind optimises a module for size.
function(add_kernels name)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS native/${name}/*.cpp)
  list(FILTER sources EXCLUDE REGEX "/(bindings|kernel_set)\\.cpp$")
  add_library(${name}_kernels STATIC ${sources})
  target_compile_options(${name}_kernels PRIVATE ${KERNEL_OPTIONS})
  target_link_libraries(${name}_kernels PUBLIC ${ARGN})
endfunction()

add_kernels(common Threads::Threads)

# Each folder of native/ that has a bindings.cpp becomes the module certlearn._<folder>.
file(GLOB bindings CONFIGURE_DEPENDS native/*/bindings.cpp)
foreach(binding ${bindings})
  get_filename_component(folder ${binding} DIRECTORY)
  get_filename_component(name ${folder} NAME)
  add_kernels(${name} common_kernels)
  nanobind_add_module(_${name} ${binding})
  target_link_libraries(_${name} PRIVATE ${name}_kernels)
  install(TARGETS _${name} DESTINATION certlearn)
  if(EXISTS ${folder}/CMakeLists.txt)
    add_subdirectory(${folder})
  endif()
endforeach()
