// Runs Clang on OpenCL C that is in memory.
#ifndef GPUINSTR_INSTRUMENTER_OPENCL_FRONTEND_H
#define GPUINSTR_INSTRUMENTER_OPENCL_FRONTEND_H

#include "contract/OpenCLTwins.h"

#include "clang/Basic/SourceLocation.h"
#include "llvm/ADT/STLFunctionalExtras.h"

namespace clang {
class ASTContext;
class Preprocessor;
} // namespace clang

namespace gpuinstr::opencl {

/// The folder in which Clang finds the texts that are in no file.
constexpr std::string_view MemoryFolder = "/gpuinstr-memory/";
constexpr std::string_view MainName = "gpuinstr-program.cl";

struct Diagnostic {
  std::string Message;
  /// As Clang names it; empty for an error that has no place.
  std::string File;
  unsigned Line;
  unsigned Offset;
};

/// Both return the first error.
std::optional<Diagnostic>
preprocess(const std::string &Source, std::vector<std::string> Flags,
           const std::vector<SourceFile> &Headers,
           llvm::function_ref<void(clang::Preprocessor &)> Use);
/// Use is not called after an error.
std::optional<Diagnostic>
parse(const std::string &Source, std::vector<std::string> Flags,
      llvm::function_ref<void(clang::ASTContext &)> Use);

} // namespace gpuinstr::opencl

#endif
