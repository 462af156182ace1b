#include "opencl/Frontend.h"

#include "clang/AST/ASTConsumer.h"
#include "clang/Frontend/CompilerInstance.h"
#include "clang/Frontend/FrontendAction.h"
#include "clang/Tooling/Tooling.h"

namespace gpuinstr::opencl {
namespace {

/// Clang's own header of OpenCL's types and constants.
constexpr const char *BaseHeader =
#include "opencl-c-base.h.inc"
    ;

struct FirstError final : clang::DiagnosticConsumer {
  void HandleDiagnostic(clang::DiagnosticsEngine::Level Level,
                        const clang::Diagnostic &Said) override {
    if (Found || Level < clang::DiagnosticsEngine::Error)
      return;
    llvm::SmallString<128> Message;
    Said.FormatDiagnostic(Message);
    Found = {Message.str().str(), "", 0, 0};
    if (!Said.hasSourceManager() || Said.getLocation().isInvalid())
      return;
    const clang::SourceManager &Sources = Said.getSourceManager();
    const clang::SourceLocation At = Sources.getFileLoc(Said.getLocation());
    Found = {Found->Message, Sources.getFilename(At).str(),
             Sources.getSpellingLineNumber(At), Sources.getFileOffset(At)};
  }

  std::optional<Diagnostic> Found;
};

template <typename Base> struct Listened : Base {
  explicit Listened(FirstError &Errors) : Errors(Errors) {}

  bool BeginInvocation(clang::CompilerInstance &Compiler) override {
    Compiler.getDiagnostics().setClient(&Errors, false);
    return true;
  }

  FirstError &Errors;
};

struct Preprocessing final : Listened<clang::PreprocessorFrontendAction> {
  using Listened::Listened;

  void ExecuteAction() override {
    Use(getCompilerInstance().getPreprocessor());
  }

  llvm::function_ref<void(clang::Preprocessor &)> Use;
};

struct Parsing final : Listened<clang::ASTFrontendAction> {
  using Listened::Listened;

  std::unique_ptr<clang::ASTConsumer>
  CreateASTConsumer(clang::CompilerInstance &, llvm::StringRef) override {
    return std::make_unique<clang::ASTConsumer>();
  }
  void EndSourceFileAction() override {
    if (!Errors.Found)
      Use(getCompilerInstance().getASTContext());
  }

  llvm::function_ref<void(clang::ASTContext &)> Use;
};

template <typename Action>
std::optional<Diagnostic>
run(const std::string &Source, std::vector<std::string> Flags,
    const std::vector<SourceFile> &Headers, decltype(Action::Use) Use) {
  // Vendors' compilers accept much that Clang warns of, or calls an error.
  Flags.insert(Flags.end(), {"-xcl", "-cl-no-stdinc", "-nostdinc", "-nogpulib",
                             "-nogpuinc", "-Wno-everything",
                             "-fno-caret-diagnostics", "-fno-spell-checking",
                             "-fbracket-depth=65000", "--no-default-config"});
  const std::string Folder(MemoryFolder);
  clang::tooling::FileContentMappings Files;
  for (const SourceFile &Header : Headers)
    Files.emplace_back(Folder + Header.Path, Header.Text);
  FirstError Errors;
  auto Work = std::make_unique<Action>(Errors);
  Work->Use = Use;
  if (!clang::tooling::runToolOnCodeWithArgs(
          std::move(Work), Source, Flags, Folder + std::string(MainName),
          "gpuinstr-rewrite", std::make_shared<clang::PCHContainerOperations>(),
          Files) &&
      !Errors.Found)
    return Diagnostic{"Clang does not take its dialect", "", 0, 0};
  return Errors.Found;
}

} // namespace

std::optional<Diagnostic>
preprocess(const std::string &Source, std::vector<std::string> Flags,
           const std::vector<SourceFile> &Headers,
           llvm::function_ref<void(clang::Preprocessor &)> Use) {
  return run<Preprocessing>(Source, std::move(Flags), Headers, Use);
}

std::optional<Diagnostic>
parse(const std::string &Source, std::vector<std::string> Flags,
      llvm::function_ref<void(clang::ASTContext &)> Use) {
  Flags.insert(Flags.end(), {"-Xclang", "-fdeclare-opencl-builtins", "-include",
                             std::string(MemoryFolder) + "base.h"});
  return run<Parsing>(Source, std::move(Flags), {{"base.h", BaseHeader}}, Use);
}

} // namespace gpuinstr::opencl
