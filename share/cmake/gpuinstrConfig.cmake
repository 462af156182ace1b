# For projects that opt in:
#
#   find_package(gpuinstr)
#   gpuinstr_instrument(<target> [STRICT] [KERNEL_PROBES] [SELECT <file>])
#
# The target's C, C++ and CUDA sources are compiled through gpuinstr-cc, and it
# and whatever links it get the runtime. gpuinstr::header is gpuinstr.h alone.

get_filename_component(_gpuinstr_prefix "${CMAKE_CURRENT_LIST_DIR}/../.." ABSOLUTE)
set_property(GLOBAL PROPERTY GPUINSTR_PREFIX "${_gpuinstr_prefix}")

include("${CMAKE_CURRENT_LIST_DIR}/launchers.cmake")

if(NOT TARGET gpuinstr::header)
  add_library(gpuinstr::header INTERFACE IMPORTED)
  set_target_properties(gpuinstr::header PROPERTIES
    INTERFACE_INCLUDE_DIRECTORIES "${_gpuinstr_prefix}/include/gpuinstr")
endif()

function(gpuinstr_instrument target)
  cmake_parse_arguments(PARSE_ARGV 1 WITH "STRICT;KERNEL_PROBES" SELECT "")
  if(WITH_UNPARSED_ARGUMENTS)
    message(FATAL_ERROR "gpuinstr_instrument: unknown arguments: "
      "${WITH_UNPARSED_ARGUMENTS}")
  endif()
  get_property(prefix GLOBAL PROPERTY GPUINSTR_PREFIX)
  set(wrapper "${prefix}/bin/gpuinstr-cc")
  if(WITH_STRICT)
    list(APPEND wrapper --strict)
  endif()
  if(WITH_KERNEL_PROBES)
    list(APPEND wrapper --kernel-probes)
  endif()
  if(WITH_SELECT)
    get_filename_component(selection "${WITH_SELECT}" ABSOLUTE)
    list(APPEND wrapper --select "${selection}")
  endif()
  foreach(language C CXX CUDA)
    get_property(launcher TARGET ${target} PROPERTY ${language}_COMPILER_LAUNCHER)
    if(launcher)
      list(PREPEND launcher "${prefix}/bin/gpuinstr-cc" --launcher)
    endif()
    set_property(TARGET ${target} PROPERTY ${language}_COMPILER_LAUNCHER
      ${launcher} ${wrapper})
  endforeach()
  _gpuinstr_at_end(_gpuinstr_precede_launchers ${target} "${prefix}/bin/gpuinstr-cc")
  # Properties, because target_link_libraries must keep to the project's form.
  # Flags, because CMake takes a library's folder off the run path on installing.
  set(runtime "${prefix}/lib/gpuinstr")
  foreach(property LINK_LIBRARIES INTERFACE_LINK_LIBRARIES)
    set_property(TARGET ${target} APPEND PROPERTY ${property}
      "-L\"${runtime}\" -Wl,--push-state,--no-as-needed,-lgpuinstr,--pop-state")
  endforeach()
  # Ahead of CMake's own run path. After it, installing would leave an empty
  # entry, which stands for the working folder.
  foreach(property LINK_OPTIONS INTERFACE_LINK_OPTIONS)
    set_property(TARGET ${target} APPEND PROPERTY ${property}
      "$<HOST_LINK:-Wl$<COMMA>-rpath$<COMMA>${runtime}>")
  endforeach()
endfunction()
