// For --kernel-probes, gpuinstr-cc stands in for the ptxas and the fatbinary
// that nvcc starts, and adds twins to the device code that passes through them.
#ifndef GPUINSTR_INSTRUMENTER_DRIVER_DEVICETOOLS_H
#define GPUINSTR_INSTRUMENTER_DRIVER_DEVICETOOLS_H

#include "support/Subprocess.h"

#include "llvm/ADT/StringRef.h"

namespace gpuinstr {

/// What nvcc's wrapper tells the stand-ins, through the environment.
namespace device_tools {
constexpr std::array<const char *, 2> Names = {"ptxas", "fatbinary"};
/// The folder that holds the stand-ins, and the files that they share.
constexpr const char *FolderVariable = "GPUINSTR_CC_DEVICE_TOOLS";
/// Set if the user asked for no line tables, so that they are ours alone.
constexpr const char *OwnLinesVariable = "GPUINSTR_CC_OWN_LINES";
/// A stand-in makes this file in the folder.
constexpr const char *Witness = "was-run";
} // namespace device_tools

/// Empty unless this process was started in the place of one of them.
std::optional<Outcome> actAsDeviceTool(llvm::StringRef Name,
                                       const Command &Arguments);

} // namespace gpuinstr

#endif
