# Finds the OpenCL headers, and CUPTI's if there are any. No library is linked:
# the runtime loads what it needs.

find_path(GPUINSTR_OPENCL_INCLUDE_DIR CL/cl_ext.h)
if(NOT GPUINSTR_OPENCL_INCLUDE_DIR)
  message(FATAL_ERROR "The OpenCL headers are missing. Install opencl-headers, "
    "or set GPUINSTR_OPENCL_INCLUDE_DIR.")
endif()
if(CMAKE_CROSSCOMPILING)
  # They suit any processor, but the C library's headers beside them do not.
  file(MAKE_DIRECTORY "${PROJECT_BINARY_DIR}/opencl")
  file(CREATE_LINK "${GPUINSTR_OPENCL_INCLUDE_DIR}/CL"
    "${PROJECT_BINARY_DIR}/opencl/CL" SYMBOLIC)
  set(GPUINSTR_OPENCL_INCLUDE_DIR "${PROJECT_BINARY_DIR}/opencl")
endif()

option(GPUINSTR_USE_CUPTI "Time CUDA work, if CUPTI's headers are found" ON)
find_program(GPUINSTR_NVCC nvcc HINTS ENV CUDA_HOME ENV CUDA_PATH
  PATHS /usr/local/cuda PATH_SUFFIXES bin)
set(toolkit "")
if(GPUINSTR_NVCC)
  get_filename_component(toolkit "${GPUINSTR_NVCC}" REALPATH)
  get_filename_component(toolkit "${toolkit}/../.." ABSOLUTE)
endif()
set(folders include extras/CUPTI/include
  "targets/${CMAKE_SYSTEM_PROCESSOR}-linux/include" targets/sbsa-linux/include)
find_path(GPUINSTR_CUDA_INCLUDE_DIR cuda.h HINTS ${toolkit}
  PATH_SUFFIXES ${folders})
find_path(GPUINSTR_CUPTI_INCLUDE_DIR cupti.h HINTS ${toolkit}
  PATH_SUFFIXES ${folders})

set(GPUINSTR_HAS_CUPTI OFF)
if(GPUINSTR_USE_CUPTI AND GPUINSTR_CUDA_INCLUDE_DIR
    AND GPUINSTR_CUPTI_INCLUDE_DIR)
  file(STRINGS "${GPUINSTR_CUDA_INCLUDE_DIR}/cuda.h" recent
    REGEX "^#define CUDA_VERSION +(1[2-9]|[2-9][0-9])[0-9][0-9][0-9]")
  if(recent)
    set(GPUINSTR_HAS_CUPTI ON)
  endif()
endif()
set(GPUINSTR_HAS_COUNTERS OFF)
if(GPUINSTR_HAS_CUPTI)
  message(STATUS "CUPTI headers: ${GPUINSTR_CUPTI_INCLUDE_DIR}")
  if(EXISTS "${GPUINSTR_CUPTI_INCLUDE_DIR}/cupti_range_profiler.h")
    set(GPUINSTR_HAS_COUNTERS ON)
  else()
    message(STATUS "CUPTI is older than 12.6: no hardware counters")
  endif()
else()
  message(STATUS "No CUPTI 12 or later: CUDA calls will be counted, not timed")
endif()
