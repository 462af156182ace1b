# Makes the compiler enforce the order of the analyzer's stages. The folder that
# holds them is on no include path. Each stage gets a folder of its own, with one
# link to its sources, so only the targets that link it can find its headers.

function(gpuinstr_show_stage target stage)
  set(view "${CMAKE_CURRENT_BINARY_DIR}/stages/${stage}")
  file(MAKE_DIRECTORY "${view}")
  file(CREATE_LINK "${CMAKE_CURRENT_SOURCE_DIR}/${stage}" "${view}/${stage}"
    SYMBOLIC)
  target_include_directories(${target} PUBLIC "${view}")
endfunction()

# Adds the library gpuinstr_<stage>. SOURCES are relative to the stage's folder.
function(gpuinstr_add_stage stage)
  cmake_parse_arguments(PARSE_ARGV 1 WITH "" "AFTER" "SOURCES")
  list(TRANSFORM WITH_SOURCES PREPEND "${stage}/")
  add_library(gpuinstr_${stage} STATIC ${WITH_SOURCES})
  gpuinstr_show_stage(gpuinstr_${stage} ${stage})
  if(WITH_AFTER)
    target_link_libraries(gpuinstr_${stage} PUBLIC gpuinstr_${WITH_AFTER})
    target_compile_definitions(gpuinstr_${stage} PRIVATE
      GPUINSTR_HIDES_RECORDING_LAYOUT)
  endif()
endfunction()
