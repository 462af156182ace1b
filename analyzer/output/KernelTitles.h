// What to call each kernel for a reader: by its Kokkos label, by the function
// and line of its lambda, or by its name without the signature.
#ifndef GPUINSTR_ANALYZER_OUTPUT_KERNELTITLES_H
#define GPUINSTR_ANALYZER_OUTPUT_KERNELTITLES_H

#include "output/NameSet.h"
#include "profile/Profile.h"

namespace gpuinstr {

/// Different kernels have different titles, and the titles are printable.
class KernelTitles {
public:
  explicit KernelTitles(const Profile &Run);

  std::string of(const Subject &Kernel) const;
  const NameSet &all() const { return All; }

private:
  /// Keyed by a kernel's name and its label, which may be empty.
  std::map<std::pair<llvm::StringRef, llvm::StringRef>, std::string> Titles;
  NameSet All;
};

/// Maps demangled names to printable forms without signatures. Overloads keep
/// theirs.
std::map<std::string, std::string>
withoutSignatures(const std::set<std::string> &Names);

} // namespace gpuinstr

#endif
