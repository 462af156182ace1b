// A preprocessed translation unit, and what the three steps learn about it:
// lexUnit finds candidates, classify says what each is, and planEdits or
// planWrappers probes them.
#ifndef GPUINSTR_INSTRUMENTER_REWRITER_UNIT_H
#define GPUINSTR_INSTRUMENTER_REWRITER_UNIT_H

#include "api/ApiTable.h"
#include "rewriter/LineMap.h"

#include "llvm/ADT/StringSet.h"

#include <map>
#include <optional>
#include <vector>

namespace gpuinstr {

enum class Verdict : uint8_t {
#define GPUINSTR_VERDICT(Name, Outcome, Reason) Name,
#include "rewriter/Verdicts.def"
};

/// What nvcc's launch stubs call, where the toolkit has it.
constexpr llvm::StringLiteral StubLaunchHelper = "__cudaLaunchKernel_helper";

/// A token that names a probed function, or starts a <<<>>>.
struct Candidate {
  size_t Offset = 0;
  llvm::StringRef Spelling;
  /// Null for a launch and for nvcc's stubs.
  const Api *Row = nullptr;
  /// As the compiler sees it, which for a macro's argument is the macro's line.
  Place Where;
  /// Where the user wrote it.
  unsigned OwnLine = 0;
  /// It is in a macro's argument, on a line that could not be found.
  bool IsLineInDoubt = false;
  Verdict Is = Verdict::Undecided;

  /// Where the name starts with its qualifier; for Clang's <<<>>>, the callee.
  size_t Begin = 0;
  /// Just after the call's '(', or 0; for Clang's <<<>>>, after the ')'.
  size_t ArgumentsBegin = 0;
  bool FollowsMemberAccess = false;
  /// Of the function around it, for SiteScope.
  std::string Function;
  std::string ResultType;
  std::vector<std::string> Parameters;
  /// Left out by --select.
  bool Excluded = false;
};

/// The C function behind a name, as this unit declares it.
struct Declaration {
  enum class Result : uint8_t { Nothing, Status, Pointer };
  struct Parameter {
    /// With the name a0, a1, ...
    std::string Declarator;
    std::string Default;
  };

  const Api *Row = nullptr;
  /// Just after its ';'.
  size_t End = 0;
  /// "::", or "::space::".
  std::string Scope;
  std::string ResultType;
  Result Returns = Result::Status;
  std::vector<Parameter> Parameters;
  bool Deprecated = false;
  bool TakesFloatingPoint = false;
  /// The header's folder, when it is a vendor's.
  std::string Toolkit;

  /// Whether it has the parameters that its row speaks of.
  bool fitsRow() const;
};

/// An inline C++ form of an API function, defined in a vendor's header.
struct Overload {
  llvm::StringRef Spelling;
  size_t Begin = 0;
  size_t End = 0;
};

struct Language {
  bool IsCxx = false;
  bool IsCuda = false;
  /// For Clang's -std.
  std::string Standard;
  /// It is nvcc's own translation, which is edited and compiled as it stands.
  bool IsFromNvcc = false;
};

struct Unit {
  llvm::StringRef Text;
  /// Text with its directives turned to spaces; offsets are the same.
  std::string Code;
  Language Dialect;
  LineMap Lines;
  /// The driver's line that told the language, which must not be compiled.
  std::pair<size_t, size_t> LanguageMark;
  /// Every '{' with its '}', in order of the '{'.
  std::vector<std::pair<size_t, size_t>> Braces;
  /// The starts of the lines that the preprocessor has numbered wrongly.
  std::vector<size_t> MiscountedLines;
  /// Where nvcc includes its launch stubs, and that file's name; or 0.
  size_t StubsBegin = 0;
  llvm::StringRef StubsFile;
  bool PerThreadStream = false;
  /// Then the object may hold code that the text does not.
  bool ImportsModules = false;

  /// In order of offset.
  std::vector<Candidate> Candidates;
  std::map<llvm::StringRef, Declaration> Declarations;
  std::vector<Overload> Overloads;
  /// The types of the pointers that calls go through, by the candidate's
  /// offset.
  std::map<size_t, Declaration> Pointers;

  /// When wrappers are compiled apart: the functions that the object uses.
  std::optional<llvm::StringSet<>> UsedByObject;
  /// C definitions of all that their declarations, and Pointers, name.
  std::string CopiedTypes;

  llvm::MutableArrayRef<Candidate> candidatesIn(size_t Begin, size_t End);
  llvm::ArrayRef<Candidate> candidatesIn(size_t Begin, size_t End) const {
    return const_cast<Unit *>(this)->candidatesIn(Begin, End);
  }
  /// cudaLaunchKernel's, which every unit with a <<<>>> has.
  const Declaration *launchDeclaration() const;
  /// Whether the name is a C function's here, or a vendor's overload's.
  bool declares(llvm::StringRef Spelling) const;
  /// The offset just after the first braced block at or after From.
  size_t endOfNextBlock(size_t From) const;
  /// The first character at or after From that is not a space.
  size_t skipSpace(size_t From) const;
  /// Where the statement that holds From ends, or the brackets around it.
  size_t endOfExpression(size_t From) const;
};

/// Assumed holds for a unit that does not tell its own language.
Unit lexUnit(llvm::StringRef Text, llvm::StringRef Path, Language Assumed);

/// False when the vendors' headers hold all the candidates, and no declaration
/// is needed.
bool needsParsing(const Unit &Lexed);

/// Gives every candidate its verdict, and finds the declarations.
void classify(Unit &Lexed);

} // namespace gpuinstr

#endif
