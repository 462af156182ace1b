// Tells a framework's code, such as Kokkos's, from the user's own.
#ifndef GPUINSTR_ANALYZER_SYMBOLS_FRAMEWORKS_H
#define GPUINSTR_ANALYZER_SYMBOLS_FRAMEWORKS_H

#include "symbols/Symbols.h"

namespace gpuinstr {

/// The name of the file in which a project lists its frameworks.
constexpr const char *FrameworksFileName = ".gpuinstr-frameworks";

class Frameworks {
public:
  enum class Owner : uint8_t { Unknown, Framework, User };

  /// Pattern is a known framework's name, a namespace, a folder, a file or a
  /// library. Folder is what a pattern that starts with "./" or "../" is
  /// relative to. A later rule overrides an earlier one.
  void addRule(llvm::StringRef Pattern, Owner Whose, llvm::StringRef Folder);
  /// Adds the rules in the text of a project's file. An error names the line.
  llvm::Error addRulesIn(llvm::StringRef Text, const std::string &Path);

  Owner ownerOf(const Frame &Place) const;
  /// Whether a rule with this pattern would apply to the frame.
  static bool matches(llvm::StringRef Pattern, const Frame &Place);

private:
  std::vector<std::pair<std::string, Owner>> Rules;
};

/// Whether Pattern names the file or one of its folders. It may be any run of
/// whole components of Path, and `*` stands for any part of a component.
bool isOnPath(llvm::StringRef Pattern, const std::string &Path);
/// Makes a pattern that starts with "./" or "../" absolute.
std::string anchoredPattern(llvm::StringRef Pattern, llvm::StringRef Folder);

bool isHeader(llvm::StringRef Path);

} // namespace gpuinstr

#endif
