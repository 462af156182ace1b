#include "opencl/Printer.h"

#include "opencl/Frontend.h"

#include "clang/Lex/Preprocessor.h"
#include "llvm/Support/FileSystem.h"

namespace gpuinstr::opencl {
namespace {

/// Prints each pragma that the preprocessor does not use up itself.
class PragmaPrinter final : public clang::PragmaHandler {
public:
  PragmaPrinter(llvm::StringRef Space, std::string &Text)
      : Space(Space), Text(Text) {}

  // The macros will be gone, so those pragmas that take them get them expanded.
  void HandlePragma(clang::Preprocessor &From, clang::PragmaIntroducer,
                    clang::Token &Next) override {
    const bool TakesMacros = From.getSpelling(Next) != "OPENCL";
    Text += ("\n#pragma " + Space).str();
    while (Next.isNot(clang::tok::eod)) {
      Text += " " + From.getSpelling(Next);
      if (TakesMacros)
        From.Lex(Next);
      else
        From.LexUnexpandedToken(Next);
    }
    Text += '\n';
  }

private:
  llvm::StringRef Space;
  std::string &Text;
};

class Places {
public:
  Places(const clang::SourceManager &Sources, std::vector<SourceFile> &Files)
      : Sources(Sources), Files(Files) {}

  /// What a macro's body gives is at the line that uses the macro.
  Place of(clang::SourceLocation Token) {
    const clang::SourceLocation At = Sources.getFileLoc(Token);
    return {fileOf(Sources.getFileID(At)), Sources.getSpellingLineNumber(At),
            Sources.getSpellingColumnNumber(At)};
  }

private:
  uint32_t fileOf(clang::FileID Id) {
    const auto [Known, IsNew] = Indices.try_emplace(Id, Files.size());
    if (!IsNew)
      return Known->second;
    llvm::SmallString<256> Path;
    if (const auto File = Sources.getFileEntryRefForID(Id);
        File && !File->getName().starts_with(MemoryFolder))
      std::ignore = llvm::sys::fs::real_path(File->getName(), Path);
    Files.push_back({Path.str().str(), Sources.getBufferData(Id).str()});
    return Known->second;
  }

  const clang::SourceManager &Sources;
  std::vector<SourceFile> &Files;
  llvm::DenseMap<clang::FileID, uint32_t> Indices;
};

} // namespace

void printTokens(clang::Preprocessor &From, Unit &Into) {
  for (const char *Space : {"", "clang", "GCC"})
    From.AddPragmaHandler(
        Space, std::make_unique<PragmaPrinter>(Space, Into.Text).release());
  Places Origins(From.getSourceManager(), Into.Files);
  From.EnterMainSourceFile();
  clang::Token Next;
  for (From.Lex(Next); Next.isNot(clang::tok::eof); From.Lex(Next)) {
    if (Next.isAnnotation())
      continue;
    const Place Origin = Origins.of(Next.getLocation());
    if (!Into.Tokens.empty() && Into.Tokens.back().From.Line != Origin.Line)
      Into.Text += '\n';
    const auto Begin = static_cast<uint32_t>(Into.Text.size());
    Into.Text += From.getSpelling(Next);
    Into.Tokens.push_back(
        {Begin, static_cast<uint32_t>(Into.Text.size()), Origin});
    Into.Text += ' ';
  }
}

} // namespace gpuinstr::opencl
