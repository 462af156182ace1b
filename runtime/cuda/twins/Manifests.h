// The manifests in the modules that have been loaded. Any thread may use it.
#ifndef GPUINSTR_RUNTIME_CUDA_TWINS_MANIFESTS_H
#define GPUINSTR_RUNTIME_CUDA_TWINS_MANIFESTS_H

#include "contract/Twins.h"
#include "cuda/counters/Cubin.h"

#include <map>
#include <mutex>

namespace gpuinstr::cuda {

class Manifests {
public:
  void add(const Cubin &Code);
  /// One for each kernel of this name that differs. They stay valid.
  std::vector<const twins::Manifest *> of(const std::string &Kernel);

private:
  std::mutex Lock;
  /// By the kernel's name, and then by their text. Each is read when needed.
  std::map<std::string, std::map<std::string, std::optional<twins::Manifest>>>
      ByKernel;
};

} // namespace gpuinstr::cuda

#endif
