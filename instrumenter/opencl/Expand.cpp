#include "opencl/Expand.h"

#include "opencl/BuildOptions.h"
#include "opencl/Cache.h"
#include "opencl/Frontend.h"
#include "opencl/Printer.h"

#include "clang/Lex/Preprocessor.h"
#include "llvm/Support/MemoryBuffer.h"

namespace gpuinstr::opencl {
namespace {

/// Drivers differ in whether they look in the working folder first or last.
class AmbiguousIncludes final : public clang::PPCallbacks {
public:
  explicit AmbiguousIncludes(std::string &Refusal) : Refusal(Refusal) {}

  void InclusionDirective(clang::SourceLocation, const clang::Token &,
                          llvm::StringRef Name, bool, clang::CharSourceRange,
                          clang::OptionalFileEntryRef File, llvm::StringRef,
                          llvm::StringRef, const clang::Module *, bool,
                          clang::SrcMgr::CharacteristicKind) override {
    if (!File)
      return;
    const auto Found = llvm::MemoryBuffer::getFile(File->getName());
    const auto Near = llvm::MemoryBuffer::getFile(Name);
    if (Found && Near && (*Found)->getBuffer() != (*Near)->getBuffer())
      Refusal =
          ("its #include of " + Name +
           " could mean the file in the working folder or " + File->getName())
              .str();
  }

private:
  std::string &Refusal;
};

struct Pass {
  Unit Result;
  /// What the conditions of all the files that were read depend on.
  Names Tested;
  std::string Refusal;
};

Pass expandWith(const DeviceMacros &Device, const ExpandRequest &Request,
                const BuildOptions &Options) {
  Pass Done;
  Done.Result.ClangFlags = Device.clangFlags(Request.Extensions);
  if (Options.HasSingleConstants)
    Done.Result.ClangFlags.emplace_back("-cl-single-precision-constant");
  Done.Result.Options = Options.Rest;
  std::vector<std::string> Flags = Done.Result.ClangFlags;
  Flags.push_back("-I" + std::string(MemoryFolder));
  for (const std::string &Folder : Options.IncludeFolders)
    Flags.push_back("-I" + Folder);
  Flags.emplace_back("-I.");
  const std::optional<Diagnostic> Error = preprocess(
      Request.Given.Source, Flags, Request.Headers,
      [&](clang::Preprocessor &Clang) {
        Clang.setPredefines(Device.directives() + Options.Directives);
        Clang.addPPCallbacks(std::make_unique<AmbiguousIncludes>(Done.Refusal));
        printTokens(Clang, Done.Result);
        const clang::SourceManager &Sources = Clang.getSourceManager();
        std::vector<llvm::StringRef> Texts = {Options.Directives};
        for (const auto &File :
             llvm::make_range(Sources.fileinfo_begin(), Sources.fileinfo_end()))
          Texts.push_back(File.second->getBufferDataIfLoaded().value_or(""));
        Done.Tested = namesInConditions(Texts);
      });
  if (Error)
    Done.Refusal = "Clang cannot preprocess " +
                   lineText(Error->File, Error->Line) + ": " + Error->Message;
  for (const llvm::StringRef Name : Done.Tested)
    if (isUnanswerable(Name))
      Done.Refusal = ("its source tests " + Name +
                      ", which only the device's compiler can answer")
                         .str();
  return Done;
}

std::optional<std::string> answerTo(const Compilation &Question,
                                    const ExpandRequest &Request) {
  const std::string Key = wire::encode(Answer{Question, Request.Device});
  for (const Answer &Known : Request.Answers)
    if (Known.Question.Source == Question.Source) {
      storeInCache(Key, Known.Text);
      return Known.Text;
    }
  return findCached(Key);
}

} // namespace

std::string lineText(llvm::StringRef Path, unsigned Line) {
  Path.consume_front(MemoryFolder);
  const std::string File = Path.empty() || Path == llvm::StringRef(MainName)
                               ? "its source"
                               : Path.str();
  return Line ? "line " + std::to_string(Line) + " of " + File : File;
}

// An answer can lead to another #include, and so to more names.
ExpandReply expand(const ExpandRequest &Request) {
  const BuildOptions Options(Request.Given.Options);
  if (Options.IsCxx)
    return {"it is written in C++ for OpenCL", {}, ""};
  Names Asked;
  DeviceMacros Device;
  while (true) {
    Pass Done = expandWith(Device, Request, Options);
    Done.Tested.merge(namesForParsing());
    const size_t Before = Asked.size();
    Asked.merge(Done.Tested);
    if (Asked.size() == Before)
      return {Done.Refusal,
              {},
              Done.Refusal.empty() ? wire::encode(std::move(Done.Result)) : ""};
    const Compilation Question{questionAbout(Asked), Options.Rest};
    const std::optional<std::string> Text = answerTo(Question, Request);
    if (!Text)
      return {"", Question, ""};
    Device = DeviceMacros(*Text);
  }
}

llvm::Expected<Unit> expandWithoutDevice(const Compilation &Given) {
  Pass Done =
      expandWith({}, {Given, {}, "", "", {}}, BuildOptions(Given.Options));
  if (!Done.Refusal.empty())
    return llvm::createStringError(Done.Refusal);
  return std::move(Done.Result);
}

} // namespace gpuinstr::opencl
