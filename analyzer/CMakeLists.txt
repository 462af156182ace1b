add_library(gpuinstr_analyzer STATIC
  advice/AdviceJson.cpp
  advice/AdviceText.cpp
  advice/Adviser.cpp
  advice/Excess.cpp
  advice/rules/AllocationInLoop.cpp
  advice/rules/BankConflicts.cpp
  advice/rules/BelowPeak.cpp
  advice/rules/Divergence.cpp
  advice/rules/FailedCall.cpp
  advice/rules/IdleGap.cpp
  advice/rules/Leak.cpp
  advice/rules/LowOccupancy.cpp
  advice/rules/ManagedThrashing.cpp
  advice/rules/NeedlessSync.cpp
  advice/rules/NoOverlap.cpp
  advice/rules/PageableCopy.cpp
  advice/rules/SmallCopies.cpp
  advice/rules/SmallGrid.cpp
  advice/rules/Spills.cpp
  advice/rules/SyncInLoop.cpp
  advice/rules/TinyKernels.cpp
  advice/rules/Uncoalesced.cpp
  diff/Comparison.cpp
  diff/DiffViews.cpp
  diff/Matching.cpp
  diff/Side.cpp
  model/Activity.cpp
  model/CounterReader.cpp
  model/DemangleGuard.cpp
  model/Events.cpp
  model/Gaps.cpp
  model/Grouping.cpp
  model/Kernels.cpp
  model/Locator.cpp
  model/Names.cpp
  model/Occupancy.cpp
  model/Profile.cpp
  model/Recording.cpp
  model/RowBuilder.cpp
  model/RunFiles.cpp
  model/Sources.cpp
  model/Symbols.cpp
  model/Timeline.cpp
  model/Totals.cpp
  model/Unfinished.cpp
  views/Annotation.cpp
  views/CounterText.cpp
  views/CsvReport.cpp
  views/Fields.cpp
  views/JsonReport.cpp
  views/Labels.cpp
  views/LaunchTables.cpp
  views/MemoryTables.cpp
  views/Table.cpp
  views/Text.cpp
  views/TextReport.cpp)
target_include_directories(gpuinstr_analyzer PUBLIC .)
target_link_libraries(gpuinstr_analyzer PUBLIC gpuinstr_common llvm_symbolize)
# LLVM may be built without RTTI, and we derive from its error class.
set_source_files_properties(model/Profile.cpp model/Recording.cpp PROPERTIES
  COMPILE_OPTIONS -fno-rtti)

find_package(CLI11 2 REQUIRED)
add_executable(gpuinstr
  cli/AdviseCommand.cpp
  cli/AnnotateCommand.cpp
  cli/BuildCommand.cpp
  cli/CountersCommand.cpp
  cli/DiffCommand.cpp
  cli/DoctorCommand.cpp
  cli/Main.cpp
  cli/Metrics.cpp
  cli/Nvprof.cpp
  cli/Options.cpp
  cli/ReportCommand.cpp
  cli/RunCommand.cpp
  cli/StandIns.cpp
  doctor/Cuda.cpp
  doctor/OpenCL.cpp
  doctor/Tools.cpp)
target_include_directories(gpuinstr SYSTEM PRIVATE
  "${GPUINSTR_OPENCL_INCLUDE_DIR}")
target_compile_definitions(gpuinstr PRIVATE
  GPUINSTR_HAS_CUPTI=$<BOOL:${GPUINSTR_HAS_CUPTI}>
  GPUINSTR_HAS_COUNTERS=$<BOOL:${GPUINSTR_HAS_COUNTERS}>)
if(GPUINSTR_HAS_COUNTERS)
  target_include_directories(gpuinstr SYSTEM PRIVATE
    "${GPUINSTR_CUPTI_INCLUDE_DIR}" "${GPUINSTR_CUDA_INCLUDE_DIR}")
endif()
target_link_libraries(gpuinstr PRIVATE gpuinstr_analyzer CLI11::CLI11)

install(TARGETS gpuinstr RUNTIME DESTINATION bin)
