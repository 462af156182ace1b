#include "cuda/twins/Manifests.h"

namespace gpuinstr::cuda {

void Manifests::add(const Cubin &Code) {
  const std::lock_guard Guard(Lock);
  for (const Cubin::Symbol &Next : Code.symbols())
    if (const size_t At = Next.Name.find(twins::ManifestMark);
        Next.IsFunction && At != std::string_view::npos)
      ByKernel[std::string(Next.Name.substr(0, At))].try_emplace(
          std::string(Next.Name.substr(At + twins::ManifestMark.size())));
}

std::vector<const twins::Manifest *> Manifests::of(const std::string &Kernel) {
  const std::lock_guard Guard(Lock);
  std::vector<const twins::Manifest *> Found;
  for (auto &[Text, Read] : ByKernel[Kernel]) {
    if (!Read)
      Read = twins::Manifest::read(Text);
    if (!Read)
      Read.emplace().Refusal = "it was built by a later release of gpuinstr";
    Found.push_back(&*Read);
  }
  return Found;
}

} // namespace gpuinstr::cuda
