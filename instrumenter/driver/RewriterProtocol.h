// How gpuinstr-cc hands gpuinstr-rewrite one unit, and what it hears back. Both
// come from one build, so this is no promise to anyone else.
#ifndef GPUINSTR_INSTRUMENTER_DRIVER_REWRITERPROTOCOL_H
#define GPUINSTR_INSTRUMENTER_DRIVER_REWRITERPROTOCOL_H

#include "driver/Messages.h"
#include "driver/Options.h"

#include <optional>

namespace gpuinstr {

/// The driver has the preprocessor expand LanguageMarkText, so that the real
/// compiler says which language and standard the unit is in. The raw string
/// before the mark shows whether it counts the lines in one: Clang does not.
constexpr llvm::StringLiteral LanguageMarkName = "__gpuinstr_language";
constexpr llvm::StringLiteral LanguageMarkText = R"mark(
__gpuinstr_language
#if __cplusplus >= 201103L || (__clang_major__ >= 19 && !defined(__cplusplus) && __STDC_VERSION__ >= 199901L && !defined(__STRICT_ANSI__))
R"(
)"
#endif
(__cplusplus, __STDC_VERSION__, __STRICT_ANSI__, __CUDA__, __LINE__)
)mark";

struct UnitRequest {
  Task Goal = Task::Build;
  /// Preprocessed text, or what nvcc hands its host compiler.
  std::string Input;
  bool IsFromNvcc = false;
  /// As for -std, for an input without the mark.
  std::string Standard;
  /// The unit's plain object. With one, the rewriter writes wrappers for the
  /// calls in it; without one, it edits the text.
  std::string Object;
  std::string OutputStem;
  std::string SelectFile;
  /// The runtime, for probed code to load if it is not linked with it.
  std::string Runtime;
  Command SystemFolders;
  /// Each is OLD=NEW.
  Command PrefixMaps;
  /// Prints the unit's macros. Empty if they cannot be had.
  Command MacroCommand;

  // Each is written only if something is probed.
  std::string wrappers() const { return OutputStem + ".wrappers.i"; }
  std::string entries() const { return OutputStem + ".entries.s"; }
  std::string editedText(bool IsCxx) const {
    return OutputStem + (IsFromNvcc ? ".cpp" : IsCxx ? ".ii" : ".i");
  }
  /// The same text without probes, to show whether preprocessing changed it.
  std::string uneditedText(bool IsCxx) const {
    return OutputStem + (IsCxx ? ".unedited.ii" : ".unedited.i");
  }

  Command arguments() const;
  static std::optional<UnitRequest> from(const Command &Words);
};

struct UnitReport {
  std::vector<Shortfall> Missed;
  /// Editing the text would place calls that the object does not tell apart, or
  /// does not show: those through pointers.
  bool TextWouldDoBetter = false;
  /// The object calls a function that the text does not declare.
  bool LacksDeclarations = false;
  /// Then the compiled code may have calls that the text does not.
  bool ImportsModules = false;

  void print(llvm::raw_ostream &Out) const;
  static UnitReport from(llvm::StringRef Printed);
};

} // namespace gpuinstr

#endif
