// Asks gpuinstr's own commands, which keeps LLVM out of the user's process.
#ifndef GPUINSTR_RUNTIME_OPENCL_TWINS_HELPERS_H
#define GPUINSTR_RUNTIME_OPENCL_TWINS_HELPERS_H

#include "contract/Wire.h"

namespace gpuinstr::opencl {

/// Words[0] is the command's name. Driver, unless it is empty, is an OpenCL
/// driver that the command needs.
std::optional<std::string> runCommand(std::vector<std::string> Words,
                                      std::string_view Input,
                                      const std::string &Driver);

template <typename Reply, typename Request>
std::optional<Reply> ask(std::vector<std::string> Words, Request Asked,
                         const std::string &Driver = {}) {
  return wire::decode<Reply>(
      runCommand(std::move(Words), wire::encode(std::move(Asked)), Driver)
          .value_or(""));
}

} // namespace gpuinstr::opencl

#endif
