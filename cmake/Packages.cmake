# `cpack` in the build folder makes a .tar.xz, and a .deb where dpkg is.
set(CPACK_GENERATOR TXZ)
find_program(GPUINSTR_DPKG_SHLIBDEPS dpkg-shlibdeps)
if(GPUINSTR_DPKG_SHLIBDEPS)
  list(APPEND CPACK_GENERATOR DEB)
endif()
set(CPACK_PACKAGE_FILE_NAME
  "gpuinstr-${PROJECT_VERSION}-linux-${CMAKE_SYSTEM_PROCESSOR}")
set(CPACK_PACKAGE_CONTACT "gpuinstr maintainers")
set(CPACK_PACKAGE_DESCRIPTION "Put gpuinstr-cc before the compiler, run the \
program, and read\nwhat each source line did on the GPU.")
set(CPACK_STRIP_FILES ON)
set(CPACK_THREADS 0)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION devel)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
include(CPack)
