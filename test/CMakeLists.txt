set(runtime_test_sources unit/clock_tests.cpp unit/counter_tests.cpp
  unit/fallback_tests.cpp unit/sampling_tests.cpp
  $<TARGET_OBJECTS:gpuinstr_libc_fallbacks>)

if(GPUINSTR_RUNTIME_ONLY)
  # From source, because an installed one is for this system's processor.
  set(GPUINSTR_GTEST_SOURCE /usr/src/googletest/googletest CACHE PATH
    "The folder that holds GoogleTest's src and include")
  add_executable(runtime_tests unit/runtime_tests.cpp ${runtime_test_sources}
    "${GPUINSTR_GTEST_SOURCE}/src/gtest-all.cc"
    "${GPUINSTR_GTEST_SOURCE}/src/gtest_main.cc")
  target_include_directories(runtime_tests SYSTEM PRIVATE
    "${GPUINSTR_GTEST_SOURCE}" "${GPUINSTR_GTEST_SOURCE}/include")
  # The runtime is optimised as usual; optimising its tests only takes time.
  target_compile_options(runtime_tests PRIVATE -O0)
  target_link_libraries(runtime_tests PRIVATE gpuinstr_runtime_object)
  add_test(NAME unit.runtime COMMAND runtime_tests --gtest_brief=1)
  return()
endif()

find_package(GTest REQUIRED)
find_package(Python3 REQUIRED COMPONENTS Interpreter)
find_program(GPUINSTR_LIT NAMES lit.py lit
  HINTS "${GPUINSTR_LLVM_TOOLS_DIR}/../build/utils/lit"
    "${GPUINSTR_LLVM_TOOLS_DIR}"
  REQUIRED)
set(GPUINSTR_TEST_CUDA12 "" CACHE PATH "A CUDA 12 toolkit to test with as well")
set(GPUINSTR_TEST_CONDA_GCC "" CACHE FILEPATH "Conda's gcc, to test links with")
set(GPUINSTR_TEST_PYTHONS "" CACHE PATH "A folder of releases of Python")
set(GPUINSTR_TEST_READERS "" CACHE FILEPATH "A Python that has readers.txt")

foreach(part analyzer instrumenter runtime)
  add_executable(${part}_tests unit/${part}_tests.cpp)
  target_link_libraries(${part}_tests PRIVATE GTest::GTest GTest::Main)
  set_target_properties(${part}_tests PROPERTIES
    RUNTIME_OUTPUT_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}")
  add_test(NAME unit.${part} COMMAND ${part}_tests --gtest_brief=1)
endforeach()
add_test(NAME stage_order COMMAND Python3::Interpreter
  "${CMAKE_CURRENT_SOURCE_DIR}/tools/stage_order.py"
  "${PROJECT_BINARY_DIR}/compile_commands.json"
  recording symbols profile trace analysis output cli)
target_sources(analyzer_tests PRIVATE unit/advice_tests.cpp
  unit/estimate_tests.cpp unit/job_tests.cpp
  unit/kernel_advice_tests.cpp unit/limiter_tests.cpp unit/name_tests.cpp
  unit/path_tests.cpp unit/replay_tests.cpp unit/totals_tests.cpp
  unit/trace_tests.cpp)
# Optimising the tests would only make them slow to build.
target_compile_options(analyzer_tests PRIVATE -O0)
target_sources(runtime_tests PRIVATE ${runtime_test_sources}
  unit/burst_tests.cpp unit/twin_tests.cpp)
if(GPUINSTR_HAS_CUPTI)
  target_sources(runtime_tests PRIVATE unit/buffer_tests.cpp
    unit/turn_tests.cpp)
  target_sources(analyzer_tests PRIVATE unit/occupancy_tests.cpp)
  target_include_directories(analyzer_tests SYSTEM PRIVATE
    "${GPUINSTR_CUDA_INCLUDE_DIR}")
endif()
target_link_libraries(analyzer_tests PRIVATE gpuinstr_output)
target_link_libraries(instrumenter_tests PRIVATE gpuinstr_rewriter)
target_link_libraries(runtime_tests PRIVATE gpuinstr_runtime_parts)

if(GPUINSTR_HAS_CUPTI)
  # For the linter.
  add_library(bare_cupti OBJECT EXCLUDE_FROM_ALL ../bench/bare_cupti.cpp)
  target_sources(bare_cupti PRIVATE ../runtime/cuda/counters/NoCounters.cpp)
  target_link_libraries(bare_cupti PRIVATE gpuinstr_runtime_needs)
endif()

# Further arguments go to lit.
function(gpuinstr_add_lit name)
  add_test(NAME lit.${name} WORKING_DIRECTORY "${CMAKE_CURRENT_SOURCE_DIR}"
    COMMAND Python3::Interpreter "${GPUINSTR_LIT}"
    -sv --no-progress-bar "-Dprefix=${PROJECT_BINARY_DIR}"
    "-Dllvm_tools=${GPUINSTR_LLVM_TOOLS_DIR}" "-Dcuda12=${GPUINSTR_TEST_CUDA12}"
    "-Dreaders=${GPUINSTR_TEST_READERS}" "-Dconda_gcc=${GPUINSTR_TEST_CONDA_GCC}"
    "-Dpythons=${GPUINSTR_TEST_PYTHONS}"
    "-Dscratch=${CMAKE_CURRENT_BINARY_DIR}/scratch" ${ARGN})
  # A suite of which nothing could run has not passed.
  set_tests_properties(lit.${name} PROPERTIES TIMEOUT 1200
    SKIP_REGULAR_EXPRESSION "Unsupported: +[0-9]+ \\(100.00%\\)")
endfunction()

foreach(suite builds cuda driver export gpu html jobs linked opencl ptx python
    report rewriter runtime)
  gpuinstr_add_lit(${suite} ${suite})
endforeach()
gpuinstr_add_lit(conda package/conda.test)
gpuinstr_add_lit(mpich -Dmpi=.mpich jobs)
# The tests of libraries spend their time compiling, and add nothing here.
foreach(sanitizer asan tsan)
  gpuinstr_add_lit(${sanitizer} -Dsanitizer=${sanitizer} opencl runtime
    cuda/repeats.cu jobs/calls.c jobs/collectives.test jobs/fortran.test
    jobs/threads.cpp --filter-out "boost|viennacl|cxx_bindings")
endforeach()
