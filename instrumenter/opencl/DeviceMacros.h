// The macros that a device's compiler defines. No query lists them, so the
// device runs a kernel that tells of those which a source's conditions mention.
#ifndef GPUINSTR_INSTRUMENTER_OPENCL_DEVICEMACROS_H
#define GPUINSTR_INSTRUMENTER_OPENCL_DEVICEMACROS_H

#include "llvm/ADT/StringRef.h"

#include <map>
#include <set>
#include <string>
#include <vector>

namespace gpuinstr::opencl {

using Names = std::set<std::string>;

/// Those that every question asks about, because parsing depends on them.
Names namesForParsing();
/// The names on which a condition in these texts may depend, even one in a
/// branch that is skipped.
Names namesInConditions(const std::vector<llvm::StringRef> &Texts);
/// Whether this is a test of the compiler that no question can pass on.
bool isUnanswerable(llvm::StringRef Name);
std::string questionAbout(const Names &Asked);

class DeviceMacros {
public:
  DeviceMacros() = default;
  explicit DeviceMacros(llvm::StringRef Answer);

  std::string directives() const;
  /// The flags with which Clang takes the same dialect as the device.
  std::vector<std::string> clangFlags(llvm::StringRef Extensions) const;

private:
  /// Each value is in parentheses.
  std::map<std::string, std::string> Values;
};

} // namespace gpuinstr::opencl

#endif
