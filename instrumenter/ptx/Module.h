// A PTX file, divided into functions and their statements. The reader knows
// PTX's punctuation and none of its instructions, so a new one needs no change.
#ifndef GPUINSTR_INSTRUMENTER_PTX_MODULE_H
#define GPUINSTR_INSTRUMENTER_PTX_MODULE_H

#include "llvm/ADT/SmallVector.h"
#include "llvm/ADT/StringRef.h"
#include "llvm/Support/Error.h"

#include <map>
#include <memory>
#include <vector>

namespace gpuinstr::ptx {

struct Statement {
  enum class Kind : uint8_t {
    OpenScope,
    CloseScope,
    Label,
    /// A .loc, which gives the source line of what follows.
    Location,
    Directive,
    Instruction
  };

  Kind Is;
  /// All of it, with its semicolon or colon.
  llvm::StringRef Text;
  /// The predicate of an instruction, with its ! and without its @.
  llvm::StringRef Guard = {};
  /// An instruction's opcode, split at the dots: ld, global, f32.
  llvm::SmallVector<llvm::StringRef, 4> Parts = {};
  /// Those of an instruction, each with its brackets.
  llvm::SmallVector<llvm::StringRef, 4> Operands = {};

  /// The first part of the opcode; empty for what is no instruction.
  llvm::StringRef operation() const { return Parts.empty() ? "" : Parts[0]; }
  /// Whether a later part is this. A part such as shared::cta is shared too.
  bool has(llvm::StringRef Part) const;
};

struct Function {
  bool IsKernel = false;
  /// .visible, .weak or nothing.
  llvm::StringRef Linkage;
  /// With their parentheses.
  llvm::StringRef Results;
  llvm::StringRef Name;
  llvm::SmallVector<llvm::StringRef, 8> Parameters;
  /// What stands between the parameters and the body, such as .maxntid.
  llvm::StringRef Attributes;
  /// Without the outermost braces.
  std::vector<Statement> Body;
};

struct Module {
  /// The error gives the line that has no form which PTX allows.
  static llvm::Expected<Module> read(llvm::StringRef Source);

  /// The source with blanks for its comments. All the rest points into it.
  std::unique_ptr<const std::string> Text;
  unsigned MajorVersion = 0;
  /// 90 for sm_90a.
  unsigned Architecture = 0;
  bool IsDebugBuild = false;
  bool HasWideAddresses = false;
  /// Those that have a body.
  std::vector<Function> Functions;
  /// Where in the text the first kernel starts.
  size_t FirstKernelOffset = 0;
  /// By the numbers that a .loc uses.
  std::map<unsigned, std::string> Files;
  /// Each .loc, .file and section of their names, in order.
  std::vector<llvm::StringRef> LineTables;

  /// The source that this was read from, with blanks for those.
  std::string withoutLineTables(llvm::StringRef Source) const;
};

/// Splits at the commas that are outside any brackets, and trims the pieces.
llvm::SmallVector<llvm::StringRef, 4> splitAtCommas(llvm::StringRef List);

} // namespace gpuinstr::ptx

#endif
