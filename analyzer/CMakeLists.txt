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
  advice/rules/Imbalance.cpp
  advice/rules/LateSender.cpp
  advice/rules/Leak.cpp
  advice/rules/LowOccupancy.cpp
  advice/rules/ManagedThrashing.cpp
  advice/rules/NeedlessSync.cpp
  advice/rules/NoOverlap.cpp
  advice/rules/PageableCopy.cpp
  advice/rules/SharedGpu.cpp
  advice/rules/SmallCopies.cpp
  advice/rules/SmallGrid.cpp
  advice/rules/Spills.cpp
  advice/rules/StagedPeerCopy.cpp
  advice/rules/SyncInLoop.cpp
  advice/rules/TinyKernels.cpp
  advice/rules/Uncoalesced.cpp
  diff/Comparison.cpp
  diff/DiffViews.cpp
  diff/Matching.cpp
  diff/Side.cpp
  export/Chrome.cpp
  export/Folded.cpp
  export/Tau.cpp
  export/WriteFile.cpp
  html/Histograms.cpp
  html/Page.cpp
  html/PageData.cpp
  html/Roofline.cpp
  html/TimelineData.cpp
  merge/Merge.cpp
  merge/Mpi.cpp
  merge/Tree.cpp
  model/Activity.cpp
  model/CallTree.cpp
  model/Clocks.cpp
  model/CounterReader.cpp
  model/DemangleGuard.cpp
  model/Events.cpp
  model/Gaps.cpp
  model/Grouping.cpp
  model/Job.cpp
  model/Kernels.cpp
  model/Locator.cpp
  model/Messages.cpp
  model/Names.cpp
  model/Occupancy.cpp
  model/Profile.cpp
  model/Progress.cpp
  model/Recording.cpp
  model/RowBuilder.cpp
  model/RunFiles.cpp
  model/Sources.cpp
  model/Stored.cpp
  model/Symbols.cpp
  model/Timeline.cpp
  model/Totals.cpp
  model/Tracks.cpp
  model/Unfinished.cpp
  views/Annotation.cpp
  views/CounterText.cpp
  views/CsvReport.cpp
  views/Fields.cpp
  views/JobTables.cpp
  views/JsonReport.cpp
  views/Labels.cpp
  views/LaunchTables.cpp
  views/MemoryTables.cpp
  views/Table.cpp
  views/Text.cpp
  views/TextReport.cpp)
target_include_directories(gpuinstr_analyzer PUBLIC . "${CMAKE_CURRENT_BINARY_DIR}")
target_link_libraries(gpuinstr_analyzer PUBLIC gpuinstr_common llvm_symbolize)
# LLVM may be built without RTTI, and we derive from its error class.
set_source_files_properties(merge/Merge.cpp model/Profile.cpp model/Stored.cpp PROPERTIES
  COMPILE_OPTIONS -fno-rtti)

include(ExportLibraries)
gpuinstr_export_library(PROTOZERO gpuinstr_analyzer
  HEADER protozero/pbf_writer.hpp SOURCES export/Perfetto.cpp)
gpuinstr_export_library(OTF2 gpuinstr_analyzer
  HEADER otf2/OTF2_Definitions.h CONTAINING "TYPE_ACCELERATOR_STREAM"
  NAMES otf2 open-trace-format2 SOURCES export/Otf2.cpp)
gpuinstr_export_library(SQLITE gpuinstr_analyzer HEADER sqlite3.h NAMES sqlite3
  SOURCES export/Database.cpp export/Sqlite.cpp)
configure_file(export/Libraries.h.in export/Libraries.h @ONLY)

include(EmbedPage)
gpuinstr_embed_page(html/page "${CMAKE_CURRENT_BINARY_DIR}/html/PageFiles.inc"
  format.js dom.js data.js navigation.js overview.js histogram.js tables.js
  flame.js job.js roofline.js code.js source.js events.js viewport.js painter.js
  details.js gestures.js timeline.js main.js)

find_package(CLI11 2 REQUIRED)
add_executable(gpuinstr
  cli/AdviseCommand.cpp
  cli/AnnotateCommand.cpp
  cli/BuildCommand.cpp
  cli/BuildReview.cpp
  cli/CountersCommand.cpp
  cli/Destination.cpp
  cli/DiffCommand.cpp
  cli/DoctorCommand.cpp
  cli/ExportCommand.cpp
  cli/Main.cpp
  cli/MergeCommand.cpp
  cli/Metrics.cpp
  cli/Nvprof.cpp
  cli/Options.cpp
  cli/ReportCommand.cpp
  cli/RunCommand.cpp
  cli/StandIns.cpp
  doctor/Cuda.cpp
  doctor/OpenCL.cpp
  doctor/Tools.cpp)
# For `gpuinstr build`, which looks for calls in what the build has made.
target_link_libraries(gpuinstr PRIVATE gpuinstr_object)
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
