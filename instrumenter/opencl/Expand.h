// Preprocesses a program's source as its device's compiler does.
#ifndef GPUINSTR_INSTRUMENTER_OPENCL_EXPAND_H
#define GPUINSTR_INSTRUMENTER_OPENCL_EXPAND_H

#include "opencl/DeviceMacros.h"
#include "opencl/Unit.h"

#include "llvm/Support/Error.h"

namespace gpuinstr::opencl {

ExpandReply expand(const ExpandRequest &Request);
/// For a device that defines no macros.
llvm::Expected<Unit> expandWithoutDevice(const Compilation &Given);

/// "line 3 of its source", or "line 3 of /a/b.h".
std::string lineText(llvm::StringRef Path, unsigned Line);

} // namespace gpuinstr::opencl

#endif
