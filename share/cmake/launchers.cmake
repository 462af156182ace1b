# CMake puts a project's launchers ahead of everything else in a command, where
# they would take gpuinstr-cc for the compiler: sccache would refuse it, and
# Kokkos's would not swap in nvcc. So `gpuinstr-cc --launcher` goes ahead of
# them, and runs them with the real compiler.
include_guard(GLOBAL)

function(_gpuinstr_precede_launchers target wrapper)
  get_property(compiler_launchers TARGET ${target} PROPERTY C_COMPILER_LAUNCHER)
  foreach(language CXX CUDA Fortran)
    get_property(more TARGET ${target} PROPERTY ${language}_COMPILER_LAUNCHER)
    list(APPEND compiler_launchers ${more})
  endforeach()
  get_property(linker_launchers TARGET ${target} PROPERTY C_LINKER_LAUNCHER)
  get_property(more TARGET ${target} PROPERTY CXX_LINKER_LAUNCHER)
  list(APPEND linker_launchers ${more})
  set(has_COMPILE "${compiler_launchers}")
  set(has_LINK "${linker_launchers}")
  foreach(step COMPILE LINK)
    # This gives the folder's rule, or the project's, if the target has none.
    get_property(rule TARGET ${target} PROPERTY RULE_LAUNCH_${step})
    # A rule with the shell's operators in it is more than one command.
    if(NOT "${rule}${has_${step}}" STREQUAL "" AND NOT rule MATCHES "--launcher|[;&|]")
      set_property(TARGET ${target} PROPERTY RULE_LAUNCH_${step}
        "\"${wrapper}\" --launcher ${rule}")
    endif()
  endforeach()
endfunction()

# Calls the function `name`, with these arguments, once the project has said all.
# CMake 3.18 cannot.
function(_gpuinstr_at_end name)
  if(NOT CMAKE_VERSION VERSION_LESS 3.19)
    list(JOIN ARGN "]==] [==[" arguments)
    cmake_language(EVAL CODE "cmake_language(DEFER DIRECTORY [==[${CMAKE_SOURCE_DIR}]==]
      CALL ${name} [==[${arguments}]==])")
  endif()
endfunction()
