add_library(gpuinstr_object STATIC
  api/ApiTable.cpp
  object/ApiUses.cpp
  object/ElfObject.cpp
  object/Graft.cpp
  object/Recursion.cpp
  object/RunPath.cpp)
target_include_directories(gpuinstr_object PUBLIC .)
target_link_libraries(gpuinstr_object PUBLIC gpuinstr_common llvm_object)

add_library(gpuinstr_twins STATIC
  ptx/Module.cpp
  ptx/Operands.cpp
  twins/Accesses.cpp
  twins/AccessProbes.cpp
  twins/Alignments.cpp
  twins/Arithmetic.cpp
  twins/CallGraph.cpp
  twins/CountedBody.cpp
  twins/Figures.cpp
  twins/Merging.cpp
  twins/Polling.cpp
  twins/ProbeQueue.cpp
  twins/Products.cpp
  twins/Prologue.cpp
  twins/Twins.cpp
  twins/WarpCode.cpp)
target_include_directories(gpuinstr_twins PUBLIC .)
target_link_libraries(gpuinstr_twins PUBLIC gpuinstr_common llvm_object)

add_library(gpuinstr_driver STATIC
  driver/AddedFlags.cpp
  driver/Architectures.cpp
  driver/Compiler.cpp
  driver/DeviceTools.cpp
  driver/Driver.cpp
  driver/HostBuild.cpp
  driver/HostCommand.cpp
  driver/HostTools.cpp
  driver/KernelProbes.cpp
  driver/Link.cpp
  driver/NvccBuild.cpp
  driver/NvccCommand.cpp
  driver/NvccUnit.cpp
  driver/Options.cpp
  driver/RewriterProtocol.cpp
  driver/Scratch.cpp
  driver/Selection.cpp
  driver/StandInLinker.cpp
  driver/Surroundings.cpp
  driver/Target.cpp
  driver/TwinAssembly.cpp
  driver/UnitProbes.cpp)
target_link_libraries(gpuinstr_driver PUBLIC gpuinstr_object gpuinstr_twins)

add_executable(gpuinstr-cc driver/Main.cpp)
target_link_libraries(gpuinstr-cc PRIVATE gpuinstr_driver)

# The rewriter carries these as strings, to paste into what it reads and writes.
foreach(header
    "${PROJECT_SOURCE_DIR}/include/contract/probe.h"
    "${PROJECT_SOURCE_DIR}/include/gpuinstr/gpuinstr_loader.h"
    "${CMAKE_CURRENT_SOURCE_DIR}/opencl/probes.cl"
    "${GPUINSTR_CLANG_OPENCL_HEADER}")
  get_filename_component(name "${header}" NAME)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS "${header}")
  file(READ "${header}" text)
  file(CONFIGURE OUTPUT ${name}.inc CONTENT "R\"header(@text@)header\"\n" @ONLY)
endforeach()

add_library(gpuinstr_rewriter STATIC
  opencl/Arithmetic.cpp
  opencl/BuildOptions.cpp
  opencl/Cache.cpp
  opencl/DeviceMacros.cpp
  opencl/Expand.cpp
  opencl/Flow.cpp
  opencl/Frontend.cpp
  opencl/Functions.cpp
  opencl/Hoisting.cpp
  opencl/Layout.cpp
  opencl/Printer.cpp
  opencl/ProbeExpressions.cpp
  opencl/ProbeStatements.cpp
  opencl/Requests.cpp
  opencl/Syntax.cpp
  opencl/Twins.cpp
  rewriter/Classify.cpp
  rewriter/Edits.cpp
  rewriter/Entries.cpp
  rewriter/Expansion.cpp
  rewriter/Lex.cpp
  rewriter/LineMap.cpp
  rewriter/Listing.cpp
  rewriter/MpiAdapter.cpp
  rewriter/ObjectLines.cpp
  rewriter/ObjectPlan.cpp
  rewriter/OwnLines.cpp
  rewriter/Parse.cpp
  rewriter/Prelude.cpp
  rewriter/Prune.cpp
  rewriter/Sites.cpp
  rewriter/TypeCopier.cpp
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
