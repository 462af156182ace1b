set(sources
  core/Allocations.cpp
  core/Bursts.cpp
  core/BusyTime.cpp
  core/CallPaths.cpp
  core/Catalog.cpp
  core/EventWriter.cpp
  core/KnownStacks.cpp
  core/linux/Files.cpp
  core/linux/FrameRules.cpp
  core/linux/Heap.cpp
  core/linux/Helpers.cpp
  core/linux/Modules.cpp
  core/linux/Processes.cpp
  core/linux/Redirection.cpp
  core/linux/Sandbox.cpp
  core/linux/Stacks.cpp
  core/linux/Symbols.cpp
  core/Operations.cpp
  core/Process.cpp
  core/Ranges.cpp
  core/RecordingFile.cpp
  core/RecordWriter.cpp
  core/Run.cpp
  core/Sanitizers.cpp
  core/ThreadLog.cpp
  core/Unwinder.cpp
  core/Window.cpp
  core/WorkLog.cpp
  counting/CounterTotals.cpp
  counting/KernelChoice.cpp
  counting/Schedule.cpp
  counting/TwinLog.cpp
  Coverage.cpp
  cuda/counters/Candidates.cpp
  cuda/counters/Cubin.cpp
  cuda/counters/LineTable.cpp
  cuda/counters/Opcodes.cpp
  cuda/counters/Progress.cpp
  cuda/CudaBackend.cpp
  cuda/Driver.cpp
  cuda/EventSampler.cpp
  cuda/KernelNames.cpp
  cuda/MockHandles.cpp
  cuda/Topology.cpp
  cuda/twins/Figures.cpp
  cuda/twins/Manifests.cpp
  cuda/Waits.cpp
  Entry.cpp
  fortran/Adapter.cpp
  fortran/Bindings.cpp
  fortran/Hooks.cpp
  fortran/Rows.cpp
  messages/CallIdentifier.cpp
  messages/CollectiveLog.cpp
  messages/Communicators.cpp
  messages/Entry.cpp
  messages/MessageLog.cpp
  messages/Neighbors.cpp
  openacc/OpenAcc.cpp
  opencl/Collector.cpp
  opencl/Hooks.cpp
  opencl/Library.cpp
  opencl/Loaders.cpp
  opencl/Mocks.cpp
  opencl/OpenCLBackend.cpp
  opencl/ProfilingFlag.cpp
  opencl/Queues.cpp
  opencl/twins/Build.cpp
  opencl/twins/Helpers.cpp
  opencl/twins/Models.cpp
  opencl/twins/Objects.cpp
  opencl/twins/Patterns.cpp
  opencl/twins/Plan.cpp
  opencl/twins/Readback.cpp
  opencl/twins/Session.cpp
  opencl/twins/Tally.cpp
  opencl/twins/TwinHooks.cpp
  Probes.cpp
  python/Interpreter.cpp
  python/Stacks.cpp
  ranges/Entry.cpp
  ranges/Kokkos.cpp
  ranges/Nvtx.cpp
  ranges/NvtxPayloads.cpp
  ranges/Ranges.cpp)
if(GPUINSTR_HAS_CUPTI)
  list(APPEND sources
    cuda/cupti/ActivityReader.cpp
    cuda/cupti/Buffers.cpp
    cuda/cupti/CallFollower.cpp
    cuda/cupti/CuptiTracer.cpp
    cuda/cupti/GraphEdges.cpp
    cuda/cupti/GraphFollower.cpp
    cuda/cupti/GraphNodes.cpp
    cuda/cupti/Interruptions.cpp
    cuda/cupti/Issuers.cpp
    cuda/cupti/Library.cpp
    cuda/cupti/Switches.cpp
    cuda/cupti/TracedFunctions.cpp)
else()
  list(APPEND sources cuda/NoTracer.cpp)
endif()
if(GPUINSTR_HAS_COUNTERS)
  list(APPEND sources
    cuda/counters/AccessCollector.cpp
    cuda/counters/CallEffects.cpp
    cuda/counters/ClockWatch.cpp
    cuda/counters/CounterLog.cpp
    cuda/counters/CounterSession.cpp
    cuda/counters/DeviceControl.cpp
    cuda/counters/GraphCopy.cpp
    cuda/counters/ProfilerApi.cpp
    cuda/counters/RangeCollector.cpp
    cuda/counters/Rehearsals.cpp
    cuda/counters/Rota.cpp
    cuda/counters/Sources.cpp
    cuda/counters/StallCollector.cpp
    cuda/counters/TurnTaker.cpp
    cuda/twins/Tables.cpp
    cuda/twins/Twin.cpp
    cuda/twins/TwinGraphs.cpp
    cuda/twins/TwinRunner.cpp
    cuda/twins/TwinSession.cpp)
elseif(GPUINSTR_HAS_CUPTI)
  list(APPEND sources cuda/counters/NoCounters.cpp)
endif()

# These expand the API table, whose short macro names must not reach other files.
set_source_files_properties(core/Operations.cpp fortran/Rows.cpp opencl/Hooks.cpp
  PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)

add_library(gpuinstr_runtime_needs INTERFACE)
target_include_directories(gpuinstr_runtime_needs INTERFACE .)
target_include_directories(gpuinstr_runtime_needs SYSTEM INTERFACE
  "${GPUINSTR_OPENCL_INCLUDE_DIR}")
if(GPUINSTR_HAS_CUPTI)
  target_include_directories(gpuinstr_runtime_needs SYSTEM INTERFACE
    "${GPUINSTR_CUPTI_INCLUDE_DIR}" "${GPUINSTR_CUDA_INCLUDE_DIR}")
endif()
target_link_libraries(gpuinstr_runtime_needs INTERFACE gpuinstr_common
  Threads::Threads ${CMAKE_DL_LIBS})

# Compiled as one unit, so that a probe's whole path is inlined. Further
# arguments go to the compiler.
function(gpuinstr_compile_runtime name)
  add_library(${name} OBJECT ${sources})
  target_link_libraries(${name} PUBLIC gpuinstr_runtime_needs)
  # A wide load of fields that were just stored one by one stalls.
  target_compile_options(${name} PRIVATE -fno-plt -fno-tree-vectorize ${ARGN})
  set_target_properties(${name} PROPERTIES
    UNITY_BUILD ON
    UNITY_BUILD_BATCH_SIZE 0
    EXPORT_COMPILE_COMMANDS OFF
    POSITION_INDEPENDENT_CODE ON
    CXX_VISIBILITY_PRESET hidden
    VISIBILITY_INLINES_HIDDEN ON)
endfunction()

# Further arguments go to the linker.
function(gpuinstr_add_shared_runtime name folder)
  add_library(${name} SHARED)
  # nodelete: threads, exit handlers and CUPTI all keep pointers into it.
  target_link_options(${name} PRIVATE ${ARGN}
    LINKER:--gc-sections LINKER:-z,nodelete
    "LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map")
  set_target_properties(${name} PROPERTIES
    OUTPUT_NAME gpuinstr
    SOVERSION 1
    LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/${folder}")

  add_library(${name}_opencl MODULE opencl/Shim.cpp)
  target_include_directories(${name}_opencl PRIVATE .)
  target_link_libraries(${name}_opencl PRIVATE ${name} gpuinstr_sysroot)
  target_link_options(${name}_opencl PRIVATE LINKER:--as-needed LINKER:-z,nodelete)
  set_target_properties(${name}_opencl PROPERTIES
    OUTPUT_NAME gpuinstr-opencl
    BUILD_WITH_INSTALL_RPATH ON
    INSTALL_RPATH "$ORIGIN"
    LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/${folder}")
endfunction()

function(gpuinstr_add_sanitized_runtime name folder)
  gpuinstr_compile_runtime(${name}_object ${ARGN})
  gpuinstr_add_shared_runtime(${name} ${folder} ${ARGN})
  target_link_libraries(${name} PRIVATE ${name}_object)
endfunction()

gpuinstr_compile_runtime(gpuinstr_runtime_object)
if(CMAKE_SYSTEM_PROCESSOR STREQUAL aarch64)
  # A program that protects its branches calls into it.
  target_compile_options(gpuinstr_runtime_object PRIVATE -mbranch-protection=standard)
endif()

# Both libraries start as one object that holds the C++ library's parts too.
set(parts gpuinstr_runtime_object gpuinstr_libc_fallbacks)
set(objects $<TARGET_OBJECTS:gpuinstr_runtime_object>
  $<TARGET_OBJECTS:gpuinstr_libc_fallbacks>)
set(join "${CMAKE_CXX_COMPILER}" -r -nostdlib -Wl,--force-group-allocation
  ${GPUINSTR_USE_FALLBACKS} ${objects} -l:libstdc++.a)

# Conda's compilers link with an old glibc, though the program will run with the
# system's. Their linker minds a symbol that the old one lacks unless it is weak.
set(recent "${CMAKE_CURRENT_BINARY_DIR}/recent_libc_symbols.txt")
gpuinstr_list_recent_libc_symbols("${recent}")
add_custom_command(OUTPUT shared.o
  COMMAND ${join} -lgcc_eh -o shared.o
  COMMAND "${CMAKE_OBJCOPY}" "--weaken-symbols=${recent}" shared.o
  DEPENDS ${objects} ${parts} "${recent}"
  COMMAND_EXPAND_LISTS VERBATIM)
gpuinstr_add_shared_runtime(gpuinstr_runtime "${GPUINSTR_RUNTIME_DIR}"
  -static-libstdc++ -static-libgcc)
target_sources(gpuinstr_runtime PRIVATE "${CMAKE_CURRENT_BINARY_DIR}/shared.o")
set_target_properties(gpuinstr_runtime PROPERTIES LINKER_LANGUAGE CXX)
target_link_libraries(gpuinstr_runtime PRIVATE gpuinstr_sysroot Threads::Threads
  ${CMAKE_DL_LIBS})
install(TARGETS gpuinstr_runtime gpuinstr_runtime_opencl
  LIBRARY DESTINATION "${GPUINSTR_RUNTIME_DIR}")

# For --static-runtime, every symbol but the ABI's is made local. It links into
# C programs, and cannot clash with a program's own C++ library.
set(archive "${PROJECT_BINARY_DIR}/${GPUINSTR_RUNTIME_DIR}/libgpuinstr.a")
add_custom_command(OUTPUT "${archive}"
  COMMAND ${join} -o gpuinstr.o
  # A unique symbol has to be made weak before it can be made local.
  COMMAND "${CMAKE_OBJCOPY}" --wildcard "--weaken-symbol=_Z*" gpuinstr.o
  COMMAND "${CMAKE_OBJCOPY}" --wildcard "--keep-global-symbol=gpuinstr_*"
    "--keep-global-symbol=InitializeInjectionNvtx*_fnptr" gpuinstr.o
  COMMAND "${CMAKE_AR}" rcsD "${archive}" gpuinstr.o
  DEPENDS ${objects} gpuinstr_runtime
  COMMAND_EXPAND_LISTS VERBATIM)
add_custom_target(gpuinstr_static_runtime ALL DEPENDS "${archive}")
install(FILES "${archive}" DESTINATION "${GPUINSTR_RUNTIME_DIR}")

if(GPUINSTR_BUILD_TESTS AND NOT GPUINSTR_RUNTIME_ONLY)
  # File by file, for the unit tests and the linter.
  add_library(gpuinstr_runtime_parts STATIC ${sources})
  target_link_libraries(gpuinstr_runtime_parts PUBLIC gpuinstr_runtime_needs)
  gpuinstr_add_sanitized_runtime(gpuinstr_runtime_asan test/asan -O1 -g
    -fsanitize=address,undefined -fno-sanitize-recover=all)
  gpuinstr_add_sanitized_runtime(gpuinstr_runtime_tsan test/tsan -O1 -g
    -fsanitize=thread)
endif()
