cmake_minimum_required(VERSION 3.18)
project(gpuinstr VERSION 0.1.0 LANGUAGES C CXX
  DESCRIPTION "GPU time by source line, for CUDA and OpenCL programs")

if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "The kind of build" FORCE)
endif()
set(CMAKE_CXX_STANDARD 17)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

option(GPUINSTR_WERROR "Treat compiler warnings as errors" OFF)
option(GPUINSTR_RUNTIME_ONLY "Build only the runtime, which needs no LLVM"
  ${CMAKE_CROSSCOMPILING})
option(GPUINSTR_BUILD_TESTS "Build the tests (needs lit and GoogleTest)" OFF)
option(GPUINSTR_BUILD_FUZZERS "Build the fuzzers, with sanitizers (needs Clang)" OFF)
if(GPUINSTR_BUILD_FUZZERS)
  add_compile_options(-fsanitize=fuzzer-no-link,address,undefined
    -fno-sanitize=vptr -fno-sanitize-recover=all -O1 -g1)
  add_link_options(-fsanitize=address,undefined)
endif()

# The build tree has the installed layout, since the programs find each other
# and the runtime by relative path. The runtime has a folder to itself, because
# that folder goes on users' run paths.
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/bin")
set(GPUINSTR_RUNTIME_DIR lib/gpuinstr)
if(GPUINSTR_RUNTIME_ONLY AND CMAKE_CROSSCOMPILING)
  string(APPEND GPUINSTR_RUNTIME_DIR "/${CMAKE_SYSTEM_PROCESSOR}")
endif()

list(APPEND CMAKE_MODULE_PATH "${PROJECT_SOURCE_DIR}/cmake")
include(VendorHeaders)
find_package(Threads REQUIRED)

add_library(gpuinstr_common INTERFACE)
target_include_directories(gpuinstr_common INTERFACE include)
target_compile_definitions(gpuinstr_common INTERFACE
  GPUINSTR_VERSION="${PROJECT_VERSION}"
  GPUINSTR_RUNTIME_DIR="${GPUINSTR_RUNTIME_DIR}")
target_compile_options(gpuinstr_common INTERFACE -Wall -Wextra
  -ffunction-sections $<$<BOOL:${GPUINSTR_WERROR}>:-Werror>)

include(OlderGlibc)
add_subdirectory(runtime)
if(GPUINSTR_RUNTIME_ONLY)
  if(GPUINSTR_BUILD_TESTS)
    enable_testing()
    add_subdirectory(test)
  endif()
  return()
endif()

include(StaticLLVM)
add_subdirectory(instrumenter)
add_subdirectory(analyzer)
add_subdirectory(share)
if(GPUINSTR_SYSROOT)
  foreach(command gpuinstr gpuinstr-cc gpuinstr-rewrite)
    gpuinstr_link_with_sysroot(${command})
  endforeach()
endif()
include(Packages)

if(GPUINSTR_BUILD_TESTS)
  enable_testing()
  add_subdirectory(test)
endif()
if(GPUINSTR_BUILD_TESTS OR GPUINSTR_BUILD_FUZZERS)
  add_subdirectory(test/fuzz)
endif()
