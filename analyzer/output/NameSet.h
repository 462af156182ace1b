// Shortens the names of a run's kernels so that no two look alike.
#ifndef GPUINSTR_ANALYZER_OUTPUT_NAMESET_H
#define GPUINSTR_ANALYZER_OUTPUT_NAMESET_H

#include <map>
#include <set>
#include <string>

namespace gpuinstr {

class NameSet {
public:
  NameSet() = default;
  /// The names must be printable.
  explicit NameSet(std::set<std::string> Names) : Names(std::move(Names)) {}

  /// Returns a form of Name that has at most Width bytes, and that no other
  /// name of the set gets. It keeps the parts that tell Name from similar
  /// names.
  std::string fitted(const std::string &Name, size_t Width) const;

private:
  std::set<std::string> Names;
  /// For each width, the forms of the names that are longer.
  mutable std::map<size_t, std::map<std::string, std::string>> Forms;
};

} // namespace gpuinstr

#endif
