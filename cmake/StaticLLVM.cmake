# Finds LLVM 19 to 22, and makes targets of its static libraries, so that our
# programs run on machines without LLVM. LLVM's own CMake package is not used:
# on Debian it ties Clang's archives to the shared libLLVM.

set(supported 19 20 21 22)
function(gpuinstr_llvm_config output)
  execute_process(COMMAND "${GPUINSTR_LLVM_CONFIG}" ${ARGN}
    OUTPUT_VARIABLE text OUTPUT_STRIP_TRAILING_WHITESPACE
    RESULT_VARIABLE status)
  if(NOT status EQUAL 0)
    message(FATAL_ERROR "${GPUINSTR_LLVM_CONFIG} ${ARGN} failed")
  endif()
  set(${output} "${text}" PARENT_SCOPE)
endfunction()

set(GPUINSTR_LLVM_CONFIG "" CACHE FILEPATH "llvm-config of the LLVM to use")
if(NOT GPUINSTR_LLVM_CONFIG)
  list(TRANSFORM supported PREPEND llvm-config- OUTPUT_VARIABLE names)
  foreach(name IN LISTS names ITEMS llvm-config)
    unset(candidate CACHE)
    find_program(candidate ${name})
    if(candidate)
      set(GPUINSTR_LLVM_CONFIG "${candidate}")
      gpuinstr_llvm_config(libraries --libdir)
      if(EXISTS "${libraries}/libclangTooling.a")
        break()
      endif()
    endif()
  endforeach()
  unset(candidate CACHE)
endif()
if(NOT GPUINSTR_LLVM_CONFIG)
  message(FATAL_ERROR "LLVM 19 to 22 is missing. Run ./dev setup, or set "
    "GPUINSTR_LLVM_CONFIG to its llvm-config.")
endif()

gpuinstr_llvm_config(version --version)
gpuinstr_llvm_config(libraries --libdir)
gpuinstr_llvm_config(headers --includedir)
gpuinstr_llvm_config(GPUINSTR_LLVM_TOOLS_DIR --bindir)
string(REGEX MATCH "^[0-9]+" major "${version}")
if(NOT major IN_LIST supported OR NOT EXISTS "${libraries}/libclangTooling.a")
  message(FATAL_ERROR "${GPUINSTR_LLVM_CONFIG} is LLVM ${version}; gpuinstr "
    "needs 19 to 22 with Clang's static libraries (libclang-19-dev, say).")
endif()
set(GPUINSTR_CLANG_OPENCL_HEADER
  "${libraries}/clang/${major}/include/opencl-c-base.h")
if(NOT EXISTS "${GPUINSTR_CLANG_OPENCL_HEADER}")
  message(FATAL_ERROR "${GPUINSTR_CLANG_OPENCL_HEADER} is missing; install "
    "Clang's own headers (libclang-common-${major}-dev, say).")
endif()
message(STATUS "LLVM ${version}: ${libraries}")

# The linker takes from these only what is used. They are grouped, because the
# dependencies among them change from release to release.
function(gpuinstr_llvm_target target)
  cmake_parse_arguments(PARSE_ARGV 1 WITH "" "" "LLVM;CLANG")
  gpuinstr_llvm_config(files --link-static --libfiles ${WITH_LLVM})
  separate_arguments(files)
  foreach(name IN LISTS WITH_CLANG)
    if(EXISTS "${libraries}/libclang${name}.a")
      list(PREPEND files "${libraries}/libclang${name}.a")
    endif()
  endforeach()
  add_library(${target} INTERFACE)
  target_include_directories(${target} SYSTEM INTERFACE "${headers}")
  target_link_options(${target} INTERFACE
    LINKER:--gc-sections LINKER:--as-needed)
  target_link_libraries(${target} INTERFACE -Wl,--start-group ${files}
    -Wl,--end-group ${compression} Threads::Threads ${CMAKE_DL_LIBS})
endfunction()

gpuinstr_llvm_config(system --link-static --system-libs support)
separate_arguments(system)
set(compression ${system})
list(FILTER compression INCLUDE REGEX "^-lz$|zstd")
if(GPUINSTR_SYSROOT)
  # This system's shared ones need this system's glibc.
  list(TRANSFORM compression REPLACE ".*zstd.*" -l:libzstd.a)
  list(TRANSFORM compression REPLACE "^-lz$" -l:libz.a)
endif()

gpuinstr_llvm_target(llvm_object LLVM object)
gpuinstr_llvm_target(llvm_symbolize LLVM symbolize)
gpuinstr_llvm_target(llvm_clang
  LLVM option frontendopenmp frontendhlsl frontenddriver windowsdriver
    profiledata debuginfodwarf
  CLANG Tooling ToolingCore Frontend Driver Options Serialization Parse Sema
    Analysis AnalysisLifetimeSafety APINotes Edit ASTMatchers AST Rewrite Lex
    Basic Support)
