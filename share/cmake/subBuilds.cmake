# A superbuild configures its ExternalProjects while it builds. They get this
# toolchain too, through the environment of the commands that CMake runs then.
include_guard(GLOBAL)

# Empty if the sub-build will have probes, or has nothing to compile.
function(_gpuinstr_why_unprobed target result)
  foreach(name CONFIGURE_COMMAND BUILD_COMMAND CMAKE_ARGS CMAKE_CACHE_ARGS)
    get_property(${name} TARGET ${target} PROPERTY _EP_${name})
    get_property(has_${name} TARGET ${target} PROPERTY _EP_${name} SET)
  endforeach()
  set(arguments "${CONFIGURE_COMMAND};${CMAKE_ARGS};${CMAKE_CACHE_ARGS}")
  set(reason "")
  if(has_BUILD_COMMAND AND BUILD_COMMAND STREQUAL ""
      OR arguments MATCHES "gpuinstr/toolchain.cmake")
  elseif(has_CONFIGURE_COMMAND AND NOT CONFIGURE_COMMAND MATCHES "cmake(;|$)")
    set(reason "it is not configured by CMake")
  elseif(arguments MATCHES "TOOLCHAIN_FILE|--toolchain")
    set(reason "it has a toolchain file of its own")
  elseif(CMAKE_VERSION VERSION_LESS 3.21)
    set(reason "CMake before 3.21 cannot pass a toolchain on")
  endif()
  set(${result} "${reason}" PARENT_SCOPE)
endfunction()

function(_gpuinstr_pass_toolchain_on target folder toolchain)
  _gpuinstr_why_unprobed(${target} reason)
  if(reason)
    set(level WARNING)
    if("--strict" IN_LIST GPUINSTR_OPTIONS)
      set(level SEND_ERROR)
    endif()
    if(NOT DEFINED ENV{GPUINSTR_CC_STAND_INS})
      message(${level} "gpuinstr: the sub-build ${target} gets no probes, because "
        "${reason}. If it has GPU calls, configure and build under `gpuinstr build`.")
    endif()
    return()
  endif()
  # The project's own toolchain goes only to a sub-build that asks for this one.
  set(own "${CMAKE_BINARY_DIR}/CMakeFiles/gpuinstr")
  get_property(options GLOBAL PROPERTY GPUINSTR_ABSOLUTE_OPTIONS)
  file(CONFIGURE OUTPUT "${own}/settings.cmake" @ONLY CONTENT [=[
set(GPUINSTR_OPTIONS [==[@options@]==] CACHE STRING "Options for gpuinstr-cc")
if(NOT CMAKE_TOOLCHAIN_FILE STREQUAL [==[@own@/toolchain.cmake]==])
  set(GPUINSTR_TOOLCHAIN_FILE [==[@GPUINSTR_TOOLCHAIN_FILE@]==] CACHE FILEPATH "")
endif()
]=])
  file(CONFIGURE OUTPUT "${own}/toolchain.cmake" @ONLY
    CONTENT "include([==[@toolchain@]==])\n")
  get_property(rule DIRECTORY "${folder}" PROPERTY RULE_LAUNCH_CUSTOM)
  if(NOT rule MATCHES "GPUINSTR_CC_CMAKE_SETTINGS")
    set_property(DIRECTORY "${folder}" PROPERTY RULE_LAUNCH_CUSTOM
      "export GPUINSTR_CC_CMAKE_SETTINGS=\"${own}/settings.cmake\" CMAKE_TOOLCHAIN_FILE=\"${own}/toolchain.cmake\" && ${rule}")
  endif()
endfunction()
