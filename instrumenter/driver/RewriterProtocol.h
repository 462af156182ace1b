// How gpuinstr-cc hands gpuinstr-rewrite one preprocessed unit. Both come from
// one build, so this is no promise to anyone else.
#ifndef GPUINSTR_INSTRUMENTER_DRIVER_REWRITERPROTOCOL_H
#define GPUINSTR_INSTRUMENTER_DRIVER_REWRITERPROTOCOL_H

#include "driver/Options.h"

#include <optional>

namespace gpuinstr {

/// The driver has the preprocessor expand this, so that the real compiler says
/// which language and standard the unit is in.
constexpr llvm::StringLiteral LanguageMarkName = "__gpuinstr_language";
constexpr llvm::StringLiteral LanguageMarkArguments =
    "(__cplusplus, __STDC_VERSION__, __STRICT_ANSI__, __CUDA__)";

/// For Task::Build the rewriter writes its output only if it probed something,
/// and prints a line for each call that it missed.
struct UnitRequest {
  Task Goal = Task::Build;
  std::string Input;
  std::string OutputStem;
  /// For an input without the mark.
  bool AssumeCxx = false;
  std::string SelectFile;
  std::vector<std::string> SystemFolders;

  std::string outputFor(bool IsCxx) const {
    return OutputStem + (IsCxx ? ".ii" : ".i");
  }

  Command arguments() const {
    Command Words = {"--unit",
                     std::to_string(static_cast<int>(Goal)),
                     Input,
                     OutputStem,
                     AssumeCxx ? "c++" : "c",
                     SelectFile};
    Words.insert(Words.end(), SystemFolders.begin(), SystemFolders.end());
    return Words;
  }

  static std::optional<UnitRequest> from(const Command &Words) {
    constexpr int FixedWords = 6;
    if (Words.size() < FixedWords || Words[0] != "--unit")
      return std::nullopt;
    return UnitRequest{
        taskFrom(Words[1]), Words[2],
        Words[3],           Words[4] == "c++",
        Words[5],           {Words.begin() + FixedWords, Words.end()}};
  }
};

} // namespace gpuinstr

#endif
