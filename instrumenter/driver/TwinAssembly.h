// Assembles a PTX file with its kernels' twins, and checks that this has left
// the kernels' own machine code as it was.
#ifndef GPUINSTR_INSTRUMENTER_DRIVER_TWINASSEMBLY_H
#define GPUINSTR_INSTRUMENTER_DRIVER_TWINASSEMBLY_H

#include "driver/Scratch.h"
#include "ptx/Module.h"
#include "support/Subprocess.h"

namespace gpuinstr {

struct Assembly {
  std::string Ptx;
  std::string Cubin;
  /// The kernels that have no twin, by the reason.
  std::map<std::string, std::vector<std::string>> Refused = {};
};

/// Plain is what ptxas has made of Code alone, and Ptxas is its command without
/// the files. The result is Plain if nothing could be added.
Assembly assembleWithTwins(const ptx::Module &Code, Assembly Plain,
                           Command Ptxas, Scratch &Files);

} // namespace gpuinstr

#endif
