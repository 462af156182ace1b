#include "rewriter/Parse.h"

#include "rewriter/Prune.h"

#include "clang/AST/ASTConsumer.h"
#include "clang/AST/ASTContext.h"
#include "clang/AST/DeclCXX.h"
#include "clang/Frontend/CompilerInstance.h"
#include "clang/Frontend/FrontendAction.h"
#include "clang/Tooling/Tooling.h"

namespace gpuinstr {
namespace {

using Inspector = llvm::function_ref<void(clang::ASTContext &)>;

class Consumer : public clang::ASTConsumer {
public:
  Consumer(const Unit &Lexed, Inspector Inspect)
      : Lexed(Lexed), Inspect(Inspect) {}

  bool shouldSkipFunctionBody(clang::Decl *D) override {
    const clang::SourceManager &Sources = D->getASTContext().getSourceManager();
    const size_t Begin = Sources.getFileOffset(D->getEndLoc());
    size_t End = Lexed.endOfNextBlock(Begin);
    // Those braces may have been a member's initialiser, or a try block.
    const bool IsConstructor =
        llvm::isa_and_nonnull<clang::CXXConstructorDecl>(D->getAsFunction());
    for (; End < Lexed.Code.size(); End = Lexed.endOfNextBlock(End)) {
      const llvm::StringRef Rest =
          llvm::StringRef(Lexed.Code).substr(Lexed.skipSpace(End));
      if (!Rest.starts_with("catch") &&
          !(IsConstructor && Rest.take_front().find_first_of(",{.()") == 0))
        break;
    }
    return llvm::none_of(
        Lexed.candidatesIn(Begin, End), [](const Candidate &C) {
          return C.Is == Verdict::Undecided || C.Is == Verdict::Launch;
        });
  }

  void HandleTranslationUnit(clang::ASTContext &Context) override {
    Inspect(Context);
  }

private:
  const Unit &Lexed;
  Inspector Inspect;
};

class Action : public clang::ASTFrontendAction {
public:
  Action(const Unit &Lexed, Inspector Inspect)
      : Lexed(Lexed), Inspect(Inspect) {}

  bool BeginInvocation(clang::CompilerInstance &Compiler) override {
    Compiler.getFrontendOpts().SkipFunctionBodies = true;
    // The process is about to end, and freeing the tree takes time.
    Compiler.getFrontendOpts().DisableFree = true;
    Compiler.getDiagnostics().setClient(new clang::IgnoringDiagConsumer);
    Compiler.getDiagnostics().setSuppressAllDiagnostics(true);
    return true;
  }

  /// A prefix is not finished, so its templates are not instantiated.
  clang::TranslationUnitKind getTranslationUnitKind() override {
    return clang::TU_Prefix;
  }

  std::unique_ptr<clang::ASTConsumer>
  CreateASTConsumer(clang::CompilerInstance &, llvm::StringRef) override {
    return std::make_unique<Consumer>(Lexed, Inspect);
  }

private:
  const Unit &Lexed;
  Inspector Inspect;
};

} // namespace

void parseUnit(const Unit &Lexed, Inspector Inspect) {
  const Language &Dialect = Lexed.Dialect;
  std::vector<std::string> Arguments = {"-std=" + Dialect.Standard,
                                        "-w",
                                        "-undef",
                                        "-nostdinc",
                                        "-fno-builtin",
                                        "-fno-spell-checking",
                                        "-fno-caret-diagnostics",
                                        "-ferror-limit=0",
                                        "-fbracket-depth=65000",
                                        "--no-default-config"};
  if (Dialect.IsCxx)
    Arguments.emplace_back("-fno-access-control");
  if (Dialect.IsCuda)
    Arguments.insert(Arguments.end(),
                     {"--cuda-host-only", "-nocudainc", "-nocudalib", "-Xclang",
                      "-target-sdk-version=12.0"});
  clang::tooling::FileContentMappings Headers;
  // nvcc's copy of this type has lost its constructors.
  if (Dialect.IsFromNvcc) {
    Headers.emplace_back("/dim3.h",
                         "struct dim3 { unsigned x, y, z; dim3(unsigned = 1, "
                         "unsigned = 1, unsigned = 1); };");
    Arguments.insert(Arguments.end(), {"-include", Headers.back().first});
  }
  const char *Name = Dialect.IsCuda  ? "unit.cu"
                     : Dialect.IsCxx ? "unit.cpp"
                                     : "unit.c";
  clang::tooling::runToolOnCodeWithArgs(
      std::make_unique<Action>(Lexed, Inspect), withoutUnusedFunctions(Lexed),
      Arguments, Name, "gpuinstr-rewrite",
      std::make_shared<clang::PCHContainerOperations>(), Headers);
}

} // namespace gpuinstr
