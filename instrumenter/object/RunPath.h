// The library search path that a linked file carries.
#ifndef GPUINSTR_INSTRUMENTER_OBJECT_RUNPATH_H
#define GPUINSTR_INSTRUMENTER_OBJECT_RUNPATH_H

#include <string>

namespace gpuinstr {

/// A library with a DT_RUNPATH no longer inherits its program's DT_RPATH. So if
/// Folder is the library's whole path, this makes it a DT_RPATH, which does.
void letLibraryInheritPath(const std::string &Library,
                           const std::string &Folder);

} // namespace gpuinstr

#endif
