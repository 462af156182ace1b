# Builds a CMake project through gpuinstr-cc, with no edit to it:
#
#   cmake -S . -B build --toolchain <prefix>/share/gpuinstr/toolchain.cmake
#
# GPUINSTR_TOOLCHAIN_FILE  the toolchain file that the project would have used
# GPUINSTR_OPTIONS         a list of options for gpuinstr-cc, such as --strict
#
# The compiler variables keep their real values, since projects find toolkits
# from them. Launchers will not do: projects overwrite them, and links and
# FindCUDA have none. So the wrapper goes into the rules themselves.

# A superbuild's, for its sub-builds.
if(EXISTS "$ENV{GPUINSTR_CC_CMAKE_SETTINGS}")
  include("$ENV{GPUINSTR_CC_CMAKE_SETTINGS}")
endif()

list(APPEND CMAKE_TRY_COMPILE_PLATFORM_VARIABLES GPUINSTR_TOOLCHAIN_FILE)
if(GPUINSTR_TOOLCHAIN_FILE)
  get_filename_component(_gpuinstr_chained "${GPUINSTR_TOOLCHAIN_FILE}" ABSOLUTE)
  set(GPUINSTR_TOOLCHAIN_FILE "${_gpuinstr_chained}" CACHE FILEPATH
    "The toolchain file that gpuinstr's chains to" FORCE)
  include("${GPUINSTR_TOOLCHAIN_FILE}")
endif()

# Configure checks stay plain, and CMake reads this file more than once.
get_property(_gpuinstr_checking GLOBAL PROPERTY IN_TRY_COMPILE)
if(_gpuinstr_checking OR COMMAND _gpuinstr_wrap_rules)
  return()
endif()

# A toolchain file is read under the project's policies, however old.
cmake_policy(PUSH)
cmake_policy(VERSION 3.18...3.25)
include("${CMAKE_CURRENT_LIST_DIR}/launchers.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/subBuilds.cmake")

get_filename_component(_gpuinstr_wrapper
  "${CMAKE_CURRENT_LIST_DIR}/../../bin/gpuinstr-cc" ABSOLUTE)
set(_gpuinstr_command "")
foreach(_gpuinstr_word IN LISTS _gpuinstr_wrapper GPUINSTR_OPTIONS)
  # The compiler runs in the build folder, where a relative path means another.
  if(_gpuinstr_command MATCHES "--select\" $")
    get_filename_component(_gpuinstr_word "${_gpuinstr_word}" ABSOLUTE
      BASE_DIR "${CMAKE_SOURCE_DIR}")
  endif()
  string(APPEND _gpuinstr_command "\"${_gpuinstr_word}\" ")
  if(NOT _gpuinstr_word STREQUAL _gpuinstr_wrapper)
    set_property(GLOBAL APPEND PROPERTY GPUINSTR_ABSOLUTE_OPTIONS "${_gpuinstr_word}")
  endif()
endforeach()
set_property(GLOBAL PROPERTY GPUINSTR_COMMAND "${_gpuinstr_command}")

# Runs when CMake has just loaded a language's rules.
function(_gpuinstr_wrap_rules variable access)
  if(NOT access MATCHES "MODIFIED")
    return()
  endif()
  string(REGEX REPLACE "^CMAKE_|_INFORMATION_LOADED$" "" language "${variable}")
  get_property(wrapper GLOBAL PROPERTY GPUINSTR_COMMAND)
  foreach(step COMPILE_OBJECT COMPILE_WHOLE_COMPILATION
      COMPILE_SEPARABLE_COMPILATION CREATE_PREPROCESSED_SOURCE SCANDEP_SOURCE
      LINK_EXECUTABLE CREATE_SHARED_LIBRARY CREATE_SHARED_MODULE)
    set(rule CMAKE_${language}_${step})
    if(DEFINED ${rule} AND NOT "${${rule}}" MATCHES "gpuinstr-cc")
      string(REGEX REPLACE
        "(^|;) *(<CMAKE_${language}_COMPILER>|<CMAKE_CUDA_HOST_LINK_LAUNCHER>)"
        "\\1${wrapper}\\2" wrapped "${${rule}}")
      set(${rule} "${wrapped}" PARENT_SCOPE)
    endif()
  endforeach()
endfunction()

# Runs when the old FindCUDA has found nvcc, which it calls from scripts.
function(_gpuinstr_wrap_findcuda variable access)
  set(script "${CMAKE_BINARY_DIR}/CMakeFiles/gpuinstr/nvcc")
  if(NOT access MATCHES "MODIFIED" OR NOT CUDA_NVCC_EXECUTABLE
      OR CUDA_NVCC_EXECUTABLE STREQUAL script)
    return()
  endif()
  get_property(wrapper GLOBAL PROPERTY GPUINSTR_COMMAND)
  file(WRITE "${script}.new/nvcc"
    "#!/bin/sh\nexec ${wrapper}\"${CUDA_NVCC_EXECUTABLE}\" \"$@\"\n")
  file(COPY "${script}.new/nvcc" DESTINATION "${CMAKE_BINARY_DIR}/CMakeFiles/gpuinstr"
    FILE_PERMISSIONS OWNER_READ OWNER_WRITE OWNER_EXECUTE GROUP_READ
      GROUP_EXECUTE WORLD_READ WORLD_EXECUTE)
  set(CUDA_NVCC_EXECUTABLE "${script}" PARENT_SCOPE)
endfunction()

function(_gpuinstr_visit_targets folder wrapper toolchain)
  get_property(targets DIRECTORY "${folder}" PROPERTY BUILDSYSTEM_TARGETS)
  foreach(target IN LISTS targets)
    get_property(type TARGET ${target} PROPERTY TYPE)
    if(type STREQUAL "UTILITY")
      get_property(is_sub_build TARGET ${target} PROPERTY _EP_IS_EXTERNAL_PROJECT)
      if(is_sub_build)
        _gpuinstr_pass_toolchain_on(${target} "${folder}" "${toolchain}")
      endif()
    elseif(NOT type STREQUAL "INTERFACE_LIBRARY")
      _gpuinstr_precede_launchers(${target} "${wrapper}")
    endif()
  endforeach()
  get_property(folders DIRECTORY "${folder}" PROPERTY SUBDIRECTORIES)
  foreach(inner IN LISTS folders)
    _gpuinstr_visit_targets("${inner}" "${wrapper}" "${toolchain}")
  endforeach()
endfunction()

_gpuinstr_at_end(_gpuinstr_visit_targets "${CMAKE_SOURCE_DIR}"
  "${_gpuinstr_wrapper}" "${CMAKE_CURRENT_LIST_FILE}")
variable_watch(CMAKE_C_INFORMATION_LOADED _gpuinstr_wrap_rules)
variable_watch(CMAKE_CXX_INFORMATION_LOADED _gpuinstr_wrap_rules)
variable_watch(CMAKE_CUDA_INFORMATION_LOADED _gpuinstr_wrap_rules)
variable_watch(CMAKE_Fortran_INFORMATION_LOADED _gpuinstr_wrap_rules)
variable_watch(CUDA_VERSION_STRING _gpuinstr_wrap_findcuda)
cmake_policy(POP)
