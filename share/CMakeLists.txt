# Everything that is installed but not compiled. It is laid out in the build
# tree too, which the tests use as an installation.
function(gpuinstr_provide source destination)
  configure_file("${source}" "${PROJECT_BINARY_DIR}/${destination}" COPYONLY)
  get_filename_component(folder "${destination}" DIRECTORY)
  install(FILES "${PROJECT_BINARY_DIR}/${destination}" DESTINATION "${folder}")
endfunction()

set(headers "${PROJECT_SOURCE_DIR}/include/gpuinstr")
gpuinstr_provide("${headers}/gpuinstr.h" include/gpuinstr/gpuinstr.h)
# gpuinstr-cc alone puts this folder on the include path.
foreach(header gpuinstr.h gpuinstr_loader.h gpuinstr_wrapped.h)
  gpuinstr_provide("${headers}/${header}"
    "${GPUINSTR_RUNTIME_DIR}/include/${header}")
endforeach()

foreach(name gpuinstrConfig launchers subBuilds toolchain)
  gpuinstr_provide(cmake/${name}.cmake share/gpuinstr/${name}.cmake)
endforeach()
include(CMakePackageConfigHelpers)
write_basic_package_version_file(gpuinstrConfigVersion.cmake
  COMPATIBILITY AnyNewerVersion)
gpuinstr_provide("${CMAKE_CURRENT_BINARY_DIR}/gpuinstrConfigVersion.cmake"
  share/gpuinstr/gpuinstrConfigVersion.cmake)

set(subcommands_gpuinstr build,run,report,annotate,advise,whatif,diff,html,export,merge,counters,peaks,doctor)
set(pages "")
foreach(tool gpuinstr gpuinstr-cc gpuinstr-rewrite)
  gpuinstr_provide(completion/gpuinstr.bash
    share/bash-completion/completions/${tool})
  set(page "${CMAKE_CURRENT_BINARY_DIR}/man/man1/${tool}.1")
  add_custom_command(OUTPUT "${page}"
    COMMAND "${CMAKE_COMMAND}" -DPROGRAM=$<TARGET_FILE:${tool}> "-DOUTPUT=${page}"
      -DVERSION=${PROJECT_VERSION} "-DSUBCOMMANDS=${subcommands_${tool}}"
      -P "${PROJECT_SOURCE_DIR}/cmake/ManPage.cmake"
    DEPENDS ${tool} "${PROJECT_SOURCE_DIR}/cmake/ManPage.cmake" VERBATIM)
  list(APPEND pages "${page}")
endforeach()
add_custom_target(gpuinstr_man_pages ALL DEPENDS ${pages})
install(FILES ${pages} DESTINATION share/man/man1)

install(FILES "${PROJECT_SOURCE_DIR}/README.md" DESTINATION share/doc/gpuinstr)
install(DIRECTORY "${PROJECT_SOURCE_DIR}/docs" "${PROJECT_SOURCE_DIR}/examples"
  DESTINATION share/doc/gpuinstr)
