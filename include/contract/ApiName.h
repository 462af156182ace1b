// Splits the variant suffixes off an API function's name. CUDA's headers rename
// functions by macro, so that cuMemAlloc is really cuMemAlloc_v2, and
// MPI_Send_c is MPI_Send with large counts.
#ifndef GPUINSTR_CONTRACT_APINAME_H
#define GPUINSTR_CONTRACT_APINAME_H

#include <string_view>

namespace gpuinstr {

struct ApiName {
  /// The name as the user writes it, without suffixes.
  std::string_view Base;
  bool PerThreadStream;
};

constexpr ApiName splitApiName(std::string_view Name) {
  const auto Strip = [&Name](std::string_view Suffix) {
    const bool Present = Name.size() > Suffix.size() &&
                         Name.substr(Name.size() - Suffix.size()) == Suffix;
    if (Present)
      Name.remove_suffix(Suffix.size());
    return Present;
  };
  const bool PerThread = Strip("_ptsz") || Strip("_ptds");
  for (const std::string_view Version : {"_v2", "_v3", "_v4", "_c"})
    Strip(Version);
  return {Name, PerThread};
}

} // namespace gpuinstr

#endif
