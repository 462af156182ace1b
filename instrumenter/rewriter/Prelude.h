// What stands ahead of the wrappers: the probe ABI, and a table of the
// runtime's exports. The table is filled from the link if that had the runtime,
// and otherwise by loading it.
#ifndef GPUINSTR_INSTRUMENTER_REWRITER_PRELUDE_H
#define GPUINSTR_INSTRUMENTER_REWRITER_PRELUDE_H

#include "llvm/ADT/StringRef.h"

#include <string>

namespace gpuinstr {

/// Its first word points to the flag that turns probes off.
constexpr llvm::StringLiteral ExportTable = "__gpuinstr_runtime";
constexpr llvm::StringLiteral ProbesAreOff = "*__gpuinstr_runtime.probes_off";

/// For every function that is added to the user's unit: coverage must not count
/// it, and Clang must not check its calls of the runtime for type marks.
constexpr llvm::StringLiteral Unobserved =
    "__attribute__((__no_instrument_function__, "
    "__no_profile_instrument_function__, __no_sanitize__(\"cfi\", \"kcfi\", "
    "\"function\"))) ";

/// The expression for gpuinstr_<Name>, which is null without a runtime.
std::string runtimeExport(llvm::StringRef Name);
/// A test of it that also serves a call made before the table's constructor.
std::string hasExport(llvm::StringRef Name);

/// The table has only the exports that Wrappers uses. UsersCode is what else
/// the unit has.
std::string prelude(bool IsCxx, llvm::StringRef Runtime,
                    llvm::StringRef Wrappers, llvm::StringRef UsersCode = {});

} // namespace gpuinstr

#endif
