#ifndef GPUINSTR_SUPPORT_SPLIT_H
#define GPUINSTR_SUPPORT_SPLIT_H

#include <algorithm>
#include <string_view>
#include <vector>

namespace gpuinstr {

/// Splits Text at any of the Separators, trims the spaces around each part, and
/// drops empty parts.
inline std::vector<std::string_view> splitList(std::string_view Text,
                                               std::string_view Separators) {
  std::vector<std::string_view> Parts;
  while (!Text.empty()) {
    std::string_view Part = Text.substr(0, Text.find_first_of(Separators));
    Text.remove_prefix(std::min(Part.size() + 1, Text.size()));
    Part.remove_prefix(std::min(Part.find_first_not_of(' '), Part.size()));
    if (!Part.empty())
      Parts.push_back(Part.substr(0, Part.find_last_not_of(' ') + 1));
  }
  return Parts;
}

} // namespace gpuinstr

#endif
