// Sorts the options that a program gives to clBuildProgram.
#ifndef GPUINSTR_INSTRUMENTER_OPENCL_BUILDOPTIONS_H
#define GPUINSTR_INSTRUMENTER_OPENCL_BUILDOPTIONS_H

#include "llvm/ADT/StringRef.h"

#include <string>
#include <vector>

namespace gpuinstr::opencl {

struct BuildOptions {
  /// The directives that -D, -U and -include stand for.
  std::string Directives;
  std::vector<std::string> IncludeFolders;
  /// The others, for code that is preprocessed already. They turn warnings off,
  /// because some drivers print those.
  std::string Rest = "-w";
  bool IsCxx = false;
  bool HasSingleConstants = false;

  explicit BuildOptions(llvm::StringRef Text);
};

} // namespace gpuinstr::opencl

#endif
