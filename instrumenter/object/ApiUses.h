// Finds where a compiler's output calls, or names, a probed function.
#ifndef GPUINSTR_INSTRUMENTER_OBJECT_APIUSES_H
#define GPUINSTR_INSTRUMENTER_OBJECT_APIUSES_H

#include "api/ApiTable.h"
#include "object/ElfObject.h"

namespace gpuinstr {

/// What a compiler makes of the part of a launch between <<< and >>>.
constexpr llvm::StringLiteral LaunchConfiguration =
    "__cudaPushCallConfiguration";

struct ApiUse {
  enum class Form : uint8_t { Call, TailCall, Address };

  std::string Name;
  /// Null for LaunchConfiguration.
  const Api *Row;
  Form Is;
  /// The section that holds it, and where.
  uint32_t Home;
  uint64_t Offset;
  /// The section of its relocation, and which.
  uint32_t Table;
  size_t Entry;

  bool isQuery() const { return Row && Row->isCorrectedQuery(); }
};

/// A function that the object defines itself is a shim of the program's, and is
/// left out.
std::vector<ApiUse> findApiUses(const ElfObject &Object);

/// The symbol to which the use of this number is sent, if the wrappers have it.
std::string entryName(const ApiUse &Use, size_t Number);

/// Whether it holds a compiler's intermediate code, for link-time optimisation.
bool isLinkTimeCode(llvm::StringRef Bytes);

/// For what cannot be read as an object. It may be wrongly true. An empty
/// Backend stands for all.
bool mentionsApi(llvm::StringRef Bytes, llvm::StringRef Backend = {});

/// Whether an object, a program or a library has code that seeks the runtime.
bool hasProbes(llvm::StringRef Bytes);

} // namespace gpuinstr

#endif
