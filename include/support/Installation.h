// The paths of gpuinstr's installed files. They are relative to the running
// program, so the installation can be moved as a whole.
#ifndef GPUINSTR_SUPPORT_INSTALLATION_H
#define GPUINSTR_SUPPORT_INSTALLATION_H

#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"

#include <string>

namespace gpuinstr::installation {

inline const std::string &prefix() {
  static char InThisProgram;
  static const std::string Prefix =
      llvm::sys::path::parent_path(
          llvm::sys::path::parent_path(
              llvm::sys::fs::getMainExecutable("gpuinstr", &InThisProgram)))
          .str();
  return Prefix;
}

inline std::string wrapper() { return prefix() + "/bin/gpuinstr-cc"; }
inline std::string rewriter() { return prefix() + "/bin/gpuinstr-rewrite"; }
/// The user's own; empty if there is no home folder.
inline std::string cacheFolder() {
  llvm::SmallString<256> Path;
  return llvm::sys::path::cache_directory(Path) ? (Path + "/gpuinstr").str()
                                                : "";
}
/// Processor names the target architecture of a cross build, and is empty for
/// this machine's architecture.
inline std::string runtimeFolder(const std::string &Processor = {}) {
  return prefix() + "/" GPUINSTR_RUNTIME_DIR +
         (Processor.empty() ? "" : "/" + Processor);
}
inline std::string sharedRuntime(const std::string &Processor = {}) {
  return runtimeFolder(Processor) + "/libgpuinstr.so.1";
}
inline std::string staticRuntime(const std::string &Processor = {}) {
  return runtimeFolder(Processor) + "/libgpuinstr.a";
}

} // namespace gpuinstr::installation

#endif
