#include "rewriter/Expansion.h"

#include "driver/Scratch.h"

#include "clang/Frontend/CompilerInstance.h"
#include "clang/Frontend/FrontendAction.h"
#include "clang/Lex/Preprocessor.h"
#include "clang/Tooling/Tooling.h"
#include "llvm/ADT/StringExtras.h"

namespace gpuinstr {
namespace {

constexpr llvm::StringLiteral PassageMark = "__gpuinstr_passage";

class FindMentions : public clang::PreprocessorFrontendAction {
public:
  explicit FindMentions(std::vector<std::vector<Mention>> &Found)
      : Found(Found) {}

  bool BeginInvocation(clang::CompilerInstance &Compiler) override {
    Compiler.getDiagnostics().setClient(new clang::IgnoringDiagConsumer);
    Compiler.getDiagnostics().setSuppressAllDiagnostics(true);
    return true;
  }

  void ExecuteAction() override {
    clang::Preprocessor &Tokens = getCompilerInstance().getPreprocessor();
    const clang::SourceManager &Sources = Tokens.getSourceManager();
    Tokens.EnterMainSourceFile();
    clang::Token Next;
    bool FollowsShift = false;
    for (Tokens.Lex(Next); Next.isNot(clang::tok::eof); Tokens.Lex(Next)) {
      const llvm::StringRef Name = Next.is(clang::tok::identifier)
                                       ? Next.getIdentifierInfo()->getName()
                                       : "";
      const Api *Row = findApi(Name);
      if (Name == PassageMark)
        Found.emplace_back();
      else if (Row || (FollowsShift && Next.is(clang::tok::less)))
        Found.back().push_back(
            {Row, Sources.getPresumedLineNumber(
                      Sources.getFileLoc(Next.getLocation()))});
      FollowsShift = Next.is(clang::tok::lessless);
    }
  }

private:
  std::vector<std::vector<Mention>> &Found;
};

/// Every definition in turn, so the last one of a name holds.
std::optional<std::string> definitionsFrom(const Command &MacroCommand) {
  Scratch Files;
  if (MacroCommand.empty() || llvm::errorToBool(Files.create()) ||
      !runAndWait(MacroCommand, {NullDevice, Files.path("macros"), NullDevice})
           .succeeded())
    return std::nullopt;
  const std::string Printed = readFile(Files.path("macros"));
  std::string Definitions;
  for (const llvm::StringRef Line : llvm::split(Printed, '\n'))
    if (Line.starts_with("#define "))
      Definitions += Line.str() + "\n";
  return Definitions;
}

} // namespace

std::optional<std::vector<std::vector<Mention>>>
expandPassages(llvm::ArrayRef<Passage> Passages, const Command &MacroCommand) {
  std::optional<std::string> Code = definitionsFrom(MacroCommand);
  if (!Code)
    return std::nullopt;
  for (const Passage &Next : Passages)
    *Code += PassageMark.str() + "\n#line " + std::to_string(Next.FirstLine) +
             "\n" + Next.Text + "\n";
  std::vector<std::vector<Mention>> Found;
  clang::tooling::runToolOnCodeWithArgs(
      std::make_unique<FindMentions>(Found), *Code,
      {"-std=gnu++20", "-w", "-undef", "-nostdinc", "--no-default-config"},
      "passages.cpp");
  if (Found.size() != Passages.size())
    return std::nullopt;
  return Found;
}

} // namespace gpuinstr
