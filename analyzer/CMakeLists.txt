add_library(gpuinstr_analyzer STATIC
  model/DemangleGuard.cpp
  model/Events.cpp
  model/Gaps.cpp
  model/Grouping.cpp
  model/Locator.cpp
  model/Names.cpp
  model/Profile.cpp
  model/Recording.cpp
  model/RowBuilder.cpp
  model/RunFiles.cpp
  model/Symbols.cpp
  model/Timeline.cpp
  model/Totals.cpp
  model/Unfinished.cpp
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
  cli/BuildCommand.cpp
  cli/DoctorCommand.cpp
  cli/Main.cpp
  cli/ReportCommand.cpp
  cli/RunCommand.cpp
  cli/StandIns.cpp
  doctor/Cuda.cpp
  doctor/OpenCL.cpp
  doctor/Tools.cpp)
target_include_directories(gpuinstr SYSTEM PRIVATE
  "${GPUINSTR_OPENCL_INCLUDE_DIR}")
target_compile_definitions(gpuinstr PRIVATE
  GPUINSTR_HAS_CUPTI=$<BOOL:${GPUINSTR_HAS_CUPTI}>)
target_link_libraries(gpuinstr PRIVATE gpuinstr_analyzer CLI11::CLI11)

install(TARGETS gpuinstr RUNTIME DESTINATION bin)
