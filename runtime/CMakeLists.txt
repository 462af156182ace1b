add_library(gpuinstr_runtime_objects OBJECT
  core/Allocations.cpp
  core/BusyTime.cpp
  core/CallPaths.cpp
  core/Catalog.cpp
  core/EventWriter.cpp
  core/Process.cpp
  core/Ranges.cpp
  core/RecordWriter.cpp
  core/RecordingFile.cpp
  core/Run.cpp
  core/ThreadLog.cpp
  core/WorkLog.cpp
  core/linux/Files.cpp
  core/linux/Modules.cpp
  core/linux/Processes.cpp
  cuda/CudaBackend.cpp
  cuda/KernelNames.cpp
  cuda/Topology.cpp
  opencl/Library.cpp
  opencl/OpenCLBackend.cpp
  opencl/ProfilingFlag.cpp
  opencl/Queue.cpp
  opencl/Queues.cpp)
if(GPUINSTR_HAS_CUPTI)
  target_sources(gpuinstr_runtime_objects PRIVATE
    cuda/cupti/ActivityReader.cpp
    cuda/cupti/CallFollower.cpp
    cuda/cupti/CuptiTracer.cpp
    cuda/cupti/GraphNodes.cpp
    cuda/cupti/Issuers.cpp
    cuda/cupti/Library.cpp
    cuda/cupti/TracedFunctions.cpp)
  target_include_directories(gpuinstr_runtime_objects SYSTEM PRIVATE
    "${GPUINSTR_CUPTI_INCLUDE_DIR}" "${GPUINSTR_CUDA_INCLUDE_DIR}")
else()
  target_sources(gpuinstr_runtime_objects PRIVATE cuda/NoTracer.cpp)
endif()
target_include_directories(gpuinstr_runtime_objects PUBLIC .)
target_include_directories(gpuinstr_runtime_objects SYSTEM BEFORE PUBLIC
  "${GPUINSTR_OPENCL_INCLUDE_DIR}")
target_link_libraries(gpuinstr_runtime_objects PUBLIC gpuinstr_common
  Threads::Threads ${CMAKE_DL_LIBS})

add_library(gpuinstr_runtime_entry OBJECT
  Entry.cpp
  ranges/Entry.cpp
  ranges/Nvtx.cpp
  ranges/Ranges.cpp)
target_link_libraries(gpuinstr_runtime_entry PUBLIC gpuinstr_runtime_objects)
set_target_properties(gpuinstr_runtime_objects gpuinstr_runtime_entry PROPERTIES
  POSITION_INDEPENDENT_CODE ON
  CXX_VISIBILITY_PRESET hidden
  VISIBILITY_INLINES_HIDDEN ON)

add_library(gpuinstr_runtime SHARED)
target_link_libraries(gpuinstr_runtime PRIVATE
  gpuinstr_runtime_entry gpuinstr_runtime_objects)
# nodelete: threads, exit handlers and CUPTI all keep pointers into it.
target_link_options(gpuinstr_runtime PRIVATE
  -static-libstdc++ -static-libgcc LINKER:--gc-sections LINKER:-z,nodelete
  "LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map")
set_target_properties(gpuinstr_runtime PROPERTIES
  OUTPUT_NAME gpuinstr
  SOVERSION 1
  LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/${GPUINSTR_RUNTIME_DIR}")
install(TARGETS gpuinstr_runtime LIBRARY DESTINATION "${GPUINSTR_RUNTIME_DIR}")

# For --static-runtime: one object that holds the C++ library's parts too, with
# every symbol but the ABI's made local. It links into C programs, and cannot
# clash with a program's own C++ library.
set(archive "${PROJECT_BINARY_DIR}/${GPUINSTR_RUNTIME_DIR}/libgpuinstr.a")
set(objects $<TARGET_OBJECTS:gpuinstr_runtime_entry>
  $<TARGET_OBJECTS:gpuinstr_runtime_objects>)
add_custom_command(OUTPUT "${archive}"
  COMMAND "${CMAKE_CXX_COMPILER}" -r -nostdlib -Wl,--force-group-allocation
    ${objects} -l:libstdc++.a -o gpuinstr.o
  # A unique symbol has to be made weak before it can be made local.
  COMMAND "${CMAKE_OBJCOPY}" --wildcard "--weaken-symbol=_Z*" gpuinstr.o
  COMMAND "${CMAKE_OBJCOPY}" --wildcard "--keep-global-symbol=gpuinstr_*"
    --keep-global-symbol=InitializeInjectionNvtx2_fnptr    gpuinstr.o
  COMMAND "${CMAKE_AR}" rcsD "${archive}" gpuinstr.o
  DEPENDS ${objects} gpuinstr_runtime
  COMMAND_EXPAND_LISTS VERBATIM)
add_custom_target(gpuinstr_static_runtime ALL DEPENDS "${archive}")
install(FILES "${archive}" DESTINATION "${GPUINSTR_RUNTIME_DIR}")
