# The analyzer is a pipeline, and each stage can include only those before it.
include(Stages)

gpuinstr_add_stage(recording SOURCES
  Decode.cpp
  Durations.cpp
  Events.cpp
  FirstRelease.cpp
  MergedFile.cpp
  Progress.cpp
  Recording.cpp
  RunFiles.cpp
  Running.cpp
  Stored.cpp
  Unfinished.cpp)
target_link_libraries(gpuinstr_recording PUBLIC gpuinstr_common llvm_symbolize)

gpuinstr_add_stage(symbols AFTER recording SOURCES
  DemangleGuard.cpp
  ErrorNames.cpp
  Frameworks.cpp
  BareText.cpp
  KernelSources.cpp
  Location.cpp
  Locator.cpp
  Names.cpp
  Symbols.cpp)

gpuinstr_add_stage(profile AFTER symbols SOURCES
  CallTree.cpp
  Callers.cpp
  Collectives.cpp
  CounterReader.cpp
  Counters.cpp
  Coverage.cpp
  Estimates.cpp
  Figures.cpp
  Filter.cpp
  FunctionTree.cpp
  Grouping.cpp
  Job.cpp
  KernelAliases.cpp
  Memberships.cpp
  MissingData.cpp
  Profile.cpp
  RecordTotals.cpp
  RowBuilder.cpp
  RunFigures.cpp
  Shape.cpp
  Sources.cpp
  Subject.cpp
  Totals.cpp)

gpuinstr_add_stage(trace AFTER profile SOURCES
  Activity.cpp
  Clocks.cpp
  Contention.cpp
  DeviceWaits.cpp
  Drift.cpp
  EventOrder.cpp
  Matcher.cpp
  Messages.cpp
  Narrow.cpp
  RankWaits.cpp
  Recount.cpp
  Sizes.cpp
  Steps.cpp
  Survey.cpp
  Trace.cpp
  Tracks.cpp)

gpuinstr_add_stage(analysis AFTER trace SOURCES
  CriticalPath.cpp
  Kernels.cpp
  Limiter.cpp
  Pace.cpp
  Roofline.cpp
  advice/Adviser.cpp
  advice/Estimate.cpp
  advice/Excess.cpp
  advice/KernelRow.cpp
  advice/Savings.cpp
  advice/Tallies.cpp
  advice/Timers.cpp
  advice/rules/AllocationInLoop.cpp
  advice/rules/BankConflicts.cpp
  advice/rules/Barriers.cpp
  advice/rules/BelowPeak.cpp
  advice/rules/ContendedAtomics.cpp
  advice/rules/DebugBuild.cpp
  advice/rules/Divergence.cpp
  advice/rules/DoublePrecision.cpp
  advice/rules/FailedCall.cpp
  advice/rules/HostCode.cpp
  advice/rules/IdleGap.cpp
  advice/rules/Imbalance.cpp
  advice/rules/IntegerDivision.cpp
  advice/rules/LateSender.cpp
  advice/rules/Leak.cpp
  advice/rules/LowOccupancy.cpp
  advice/rules/ManagedThrashing.cpp
  advice/rules/NeedlessSync.cpp
  advice/rules/NoOverlap.cpp
  advice/rules/PageableCopy.cpp
  advice/rules/RepeatedLoads.cpp
  advice/rules/SerialCopies.cpp
  advice/rules/SharedGpu.cpp
  advice/rules/ShortThreads.cpp
  advice/rules/SmallCopies.cpp
  advice/rules/SmallGrid.cpp
  advice/rules/Spills.cpp
  advice/rules/StagedPeerCopy.cpp
  advice/rules/SyncInLoop.cpp
  advice/rules/TailWave.cpp
  advice/rules/ThrottledClocks.cpp
  advice/rules/TinyKernels.cpp
  advice/rules/Uncoalesced.cpp
  diff/Comparison.cpp
  diff/Matching.cpp
  diff/Side.cpp
  replay/Replay.cpp
  replay/TimeGraph.cpp
  replay/UsualTimes.cpp
  replay/WhatIf.cpp)

gpuinstr_add_stage(output AFTER analysis SOURCES
  CsvReport.cpp
  DiffReport.cpp
  Fields.cpp
  FigureText.cpp
  JsonReport.cpp
  KernelTitles.cpp
  Labels.cpp
  NameSet.cpp
  Text.cpp
  WhatIfReport.cpp
  WriteFile.cpp
  advice/AdviceJson.cpp
  advice/AdviceText.cpp
  advice/HostWording.cpp
  advice/JobWording.cpp
  advice/KernelWording.cpp
  advice/Wording.cpp
  export/Chrome.cpp
  export/Folded.cpp
  export/Tau.cpp
  export/TauNames.cpp
  export/TauRecords.cpp
  export/TauSizes.cpp
  export/TauTrace.cpp
  html/Histograms.cpp
  html/PageParts.cpp
  html/Page.cpp
  html/PageData.cpp
  html/PathData.cpp
  html/StreamRanges.cpp
  html/TimelineData.cpp
  live/Prometheus.cpp
  live/Screen.cpp
  merge/Merge.cpp
  merge/Mpi.cpp
  merge/Tree.cpp
  text/Annotation.cpp
  text/CounterText.cpp
  text/JobTables.cpp
  text/LaunchTables.cpp
  text/MemoryTables.cpp
  text/PathTable.cpp
  text/Table.cpp
  text/TextReport.cpp
  text/TimeTables.cpp)

# LLVM may be built without RTTI, and these use a class derived from its errors.
set_source_files_properties(output/merge/Merge.cpp profile/Profile.cpp
  recording/Stored.cpp PROPERTIES COMPILE_OPTIONS -fno-rtti)

include(ExportLibraries)
gpuinstr_export_library(PROTOZERO gpuinstr_output
  HEADER protozero/pbf_writer.hpp
  SOURCES output/export/Perfetto.cpp output/export/Pprof.cpp)
gpuinstr_export_library(OTF2 gpuinstr_output
  HEADER otf2/OTF2_Definitions.h CONTAINING "TYPE_ACCELERATOR_STREAM"
  NAMES otf2 open-trace-format2
  SOURCES output/export/Otf2.cpp output/export/Otf2Collectives.cpp)
gpuinstr_export_library(SQLITE gpuinstr_output HEADER sqlite3.h NAMES sqlite3
  SOURCES output/export/Database.cpp output/export/Sqlite.cpp)
configure_file(output/export/Libraries.h.in generated/output/export/Libraries.h @ONLY)

include(EmbedPage)
gpuinstr_embed_page(output/html/page
  "${CMAKE_CURRENT_BINARY_DIR}/generated/output/html/PageFiles.inc"
  format.js dom.js data.js navigation.js filter.js overview.js histogram.js tables.js
  flame.js job.js roofline.js code.js source.js events.js viewport.js painter.js path.js
  details.js gestures.js timeline.js main.js)
target_include_directories(gpuinstr_output PUBLIC
  "${CMAKE_CURRENT_BINARY_DIR}/generated")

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
  cli/Injection.cpp
  cli/Metrics.cpp
  cli/Nvprof.cpp
  cli/Options.cpp
  cli/PeakKernels.cpp
  cli/PeaksCommand.cpp
  cli/Reading.cpp
  cli/ReportCommand.cpp
  cli/RunCommand.cpp
  cli/RunOptions.cpp
  cli/StartStopCommand.cpp
  cli/TopCommand.cpp
  cli/WhatIfCommand.cpp
  cli/StandIns.cpp
  cli/doctor/Cuda.cpp
  cli/doctor/OpenCL.cpp
  cli/doctor/Tools.cpp)
gpuinstr_show_stage(gpuinstr cli)
target_compile_definitions(gpuinstr PRIVATE GPUINSTR_HIDES_RECORDING_LAYOUT)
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
target_link_libraries(gpuinstr PRIVATE gpuinstr_output CLI11::CLI11)

install(TARGETS gpuinstr RUNTIME DESTINATION bin)
