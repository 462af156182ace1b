// What to call each kernel for a reader: by its Kokkos label, by the function
// and line of its lambda, or by its name without the signature, after the
// algorithm that launched it.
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
  /// A kernel's name, its label and its algorithm. The last two may be empty.
  using Key = std::tuple<llvm::StringRef, llvm::StringRef, llvm::StringRef>;
  static Key keyOf(const Subject &Kernel);

  std::map<Key, std::string> Titles;
  NameSet All;
};

/// Maps demangled names to printable forms without signatures. Overloads keep
/// theirs.
std::map<std::string, std::string>
withoutSignatures(const std::set<std::string> &Names);

} // namespace gpuinstr

#endif
