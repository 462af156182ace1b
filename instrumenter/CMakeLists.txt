add_library(gpuinstr_driver STATIC
  driver/AddedFlags.cpp
  driver/Architectures.cpp
  driver/ClangCuda.cpp
  driver/Compiler.cpp
  driver/Driver.cpp
  driver/HostBuild.cpp
  driver/HostCommand.cpp
  driver/HostTools.cpp
  driver/NvccBuild.cpp
  driver/NvccCommand.cpp
  driver/Options.cpp
  driver/Scratch.cpp
  driver/Selection.cpp
  driver/Surroundings.cpp)
target_include_directories(gpuinstr_driver PUBLIC .)
target_link_libraries(gpuinstr_driver PUBLIC gpuinstr_common llvm_object)

add_executable(gpuinstr-cc driver/Main.cpp)
target_link_libraries(gpuinstr-cc PRIVATE gpuinstr_driver)

# The rewriter carries the probe ABI's declarations as a string.
set(probe_header "${PROJECT_SOURCE_DIR}/include/gpuinstr/probe.h")
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS "${probe_header}")
file(READ "${probe_header}" probe_text)
file(CONFIGURE OUTPUT ProbeHeader.inc CONTENT "R\"probe(@probe_text@)probe\"\n"
  @ONLY)

add_library(gpuinstr_rewriter STATIC
  rewriter/ApiTable.cpp
  rewriter/Classify.cpp
  rewriter/Edits.cpp
  rewriter/Lex.cpp
  rewriter/LineMap.cpp
  rewriter/Listing.cpp
  rewriter/MpiAdapter.cpp
  rewriter/Parse.cpp
  rewriter/Prune.cpp
  rewriter/Sites.cpp
  rewriter/Unit.cpp
  rewriter/Wrappers.cpp)
target_include_directories(gpuinstr_rewriter PRIVATE
  "${CMAKE_CURRENT_BINARY_DIR}")
target_link_libraries(gpuinstr_rewriter PUBLIC gpuinstr_driver llvm_clang)
# LLVM may be built without RTTI, and we derive from Clang's classes. GCC finds
# null pointers in Clang's inline code that system headers do not hide.
target_compile_options(gpuinstr_rewriter PRIVATE -fno-rtti
  $<$<CXX_COMPILER_ID:GNU>:-Wno-nonnull>)

add_executable(gpuinstr-rewrite rewriter/Main.cpp)
target_link_libraries(gpuinstr-rewrite PRIVATE gpuinstr_rewriter)
# It starts once for every unit: relocating Clang each time would take longer
# than lexing most of them.
target_link_options(gpuinstr-rewrite PRIVATE -no-pie)

install(TARGETS gpuinstr-cc gpuinstr-rewrite RUNTIME DESTINATION bin)
