# Lets what is compiled here be linked with an older glibc than this system's.
# Only the links differ, so a package holds the same code that the tests ran.

set(GPUINSTR_SYSROOT "" CACHE PATH "The sysroot of an older glibc to link with")

set(fallbacks "${PROJECT_SOURCE_DIR}/runtime/libc/Fallbacks.cpp")
add_library(gpuinstr_libc_fallbacks OBJECT "${fallbacks}")
target_link_libraries(gpuinstr_libc_fallbacks PRIVATE gpuinstr_common)
set_target_properties(gpuinstr_libc_fallbacks PROPERTIES
  POSITION_INDEPENDENT_CODE ON
  CXX_VISIBILITY_PRESET hidden)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS "${fallbacks}")
file(READ "${fallbacks}" text)
string(REGEX MATCHALL "__wrap_[a-z0-9_]+[( ]" GPUINSTR_USE_FALLBACKS "${text}")
list(TRANSFORM GPUINSTR_USE_FALLBACKS REPLACE "^__wrap_(.*).$" "-Wl,--wrap=\\1")
list(REMOVE_DUPLICATES GPUINSTR_USE_FALLBACKS)

add_library(gpuinstr_sysroot INTERFACE)
set(sysroot_options "")
if(GPUINSTR_SYSROOT)
  # The compiler would look in its own system's folders first.
  set(sysroot_options "--sysroot=${GPUINSTR_SYSROOT}"
    "-B${GPUINSTR_SYSROOT}/usr/lib64" "-B${GPUINSTR_SYSROOT}/lib64")
  target_link_options(gpuinstr_sysroot INTERFACE ${sysroot_options} LINKER:-z,defs)
  # The runtime's references to these may all be weak.
  target_link_libraries(gpuinstr_sysroot INTERFACE
    -Wl,--push-state,--no-as-needed,-lpthread,-ldl,--pop-state)
endif()

# Such a system's C++ library is too old as well, so a command carries its own.
function(gpuinstr_link_with_sysroot command)
  target_sources(${command} PRIVATE $<TARGET_OBJECTS:gpuinstr_libc_fallbacks>)
  target_link_options(${command} PRIVATE ${GPUINSTR_USE_FALLBACKS}
    -static-libstdc++ -static-libgcc)
  target_link_libraries(${command} PRIVATE gpuinstr_sysroot)
endfunction()

# Lists, in a file, the symbols that the C library of the links has and glibc
# 2.17 lacks, or has in another version.
function(gpuinstr_list_recent_libc_symbols output)
  set(symbols "")
  foreach(name libc.so.6 libdl.so.2 libpthread.so.0)
    execute_process(
      COMMAND "${CMAKE_CXX_COMPILER}" ${sysroot_options} -print-file-name=${name}
      OUTPUT_VARIABLE library OUTPUT_STRIP_TRAILING_WHITESPACE)
    execute_process(COMMAND "${CMAKE_OBJDUMP}" -T "${library}"
      OUTPUT_VARIABLE table ERROR_QUIET)
    string(REGEX MATCHALL " GLIBC_2\\.(1[89]|[2-9][0-9]) +[^\n]+" rows "${table}")
    list(TRANSFORM rows REPLACE ".* " "")
    list(APPEND symbols ${rows})
  endforeach()
  list(JOIN symbols "\n" symbols)
  # objcopy refuses an empty file.
  file(CONFIGURE OUTPUT "${output}" CONTENT "# Made by CMake.\n@symbols@\n" @ONLY)
endfunction()
