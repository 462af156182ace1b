// gpuinstr-rewrite. People give it a compile command; gpuinstr-cc, which runs
// the compiler either way, gives it one preprocessed unit at a time.
#include "contract/OpenCLTwins.h"
#include "driver/Driver.h"
#include "driver/Messages.h"
#include "driver/RewriterProtocol.h"
#include "driver/Scratch.h"
#include "opencl/Requests.h"
#include "rewriter/Edits.h"
#include "rewriter/Listing.h"
#include "rewriter/ObjectPlan.h"
#include "rewriter/OwnLines.h"
#include "twins/Twins.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/thread.h"

using namespace gpuinstr;

namespace {

constexpr llvm::StringLiteral Usage =
    R"(Show where gpuinstr-cc would put probes in a program. Nothing is built.

Usage: gpuinstr-rewrite [--list] COMPILER ARGUMENTS...
       gpuinstr-rewrite --twins FILE.ptx
       gpuinstr-rewrite --twins FILE.cl [BUILD OPTIONS...]

Options:
  --list         list each GPU call as file:line: probed, or why not
  --select FILE  as for gpuinstr-cc
  --twins FILE   print the twins of this PTX's or OpenCL source's kernels
  --apis         list the functions that are probed, as Markdown
  --version      print the version
  --help         print this

Examples:
  gpuinstr-rewrite --list nvcc -c kernels.cu
  gpuinstr-rewrite gcc -Iinclude host.c
)";

llvm::Error writeFile(const std::string &Path,
                      llvm::Expected<std::string> Text) {
  return Text ? replaceFile(Path, *Text) : Text.takeError();
}

llvm::Error editText(const Unit &Parsed, SiteWriter &Sites,
                     const UnitRequest &Request) {
  for (const Candidate &C : Parsed.Candidates)
    if (C.Is == Verdict::AddressTaken)
      Sites.noteAddressTaken(C);
  std::vector<Edit> Edits = planEdits(Parsed, Sites, Request);
  if (Request.Goal == Task::Show) {
    auto Rewritten = applyEdits(Parsed.Text, std::move(Edits));
    if (Rewritten)
      showUserCode(*Rewritten, Parsed.Dialect, Sites, llvm::outs());
    return Rewritten.takeError();
  }
  UnitReport{missedInText(Parsed), !Parsed.Pointers.empty(), false,
             Parsed.ImportsModules}
      .print(llvm::outs());
  if (Edits.empty())
    return llvm::Error::success();
  const bool IsCxx = Parsed.Dialect.IsCxx;
  if (!Request.IsFromNvcc)
    if (llvm::Error Failure =
            writeFile(Request.uneditedText(IsCxx),
                      applyEdits(Parsed.Text, planRepairs(Parsed))))
      return Failure;
  return writeFile(Request.editedText(IsCxx),
                   applyEdits(Parsed.Text, std::move(Edits)));
}

llvm::Error rewrite(const UnitRequest &Request) {
  const auto Input = llvm::MemoryBuffer::getFile(Request.Input);
  if (!Input)
    return llvm::createFileError(Request.Input, Input.getError());
  llvm::Expected<Selection> Selected = Selection::read(Request.SelectFile);
  if (!Selected)
    return Selected.takeError();
  const bool IsCxx = llvm::StringRef(Request.Standard).contains("++");
  Unit Parsed = lexUnit((*Input)->getBuffer(), Request.Input,
                        {IsCxx, false, Request.Standard, Request.IsFromNvcc});
  const std::string ObjectBytes = readFile(Request.Object);
  std::optional<PlainObject> Object;
  if (!Request.Object.empty()) {
    if (llvm::Error Failure = PlainObject::read(ObjectBytes).moveInto(Object))
      return Failure;
    restrictToObject(Parsed, *Object);
  }
  if (needsParsing(Parsed))
    classify(Parsed);
  findOwnLines(Parsed, Request.MacroCommand);
  SiteWriter Sites(Parsed, Request);
  for (Candidate &C : Parsed.Candidates)
    C.Excluded =
        C.Is != Verdict::InVendorHeader &&
        Selected->excludes({C.Where.File->Path, C.Function, C.ResultType,
                            C.Parameters, Sites.isLibrary(C.Where)});
  if (Request.Goal == Task::List) {
    listCandidates(Parsed, llvm::outs());
    return llvm::Error::success();
  }
  if (!Object)
    return editText(Parsed, Sites, Request);
  UnitReport Report;
  const WrappersUnit Wrappers =
      planWrappers(Parsed, *Object, Sites, *Selected, Request, Report);
  Report.print(llvm::outs());
  if (Wrappers.Code.empty())
    return llvm::Error::success();
  return llvm::joinErrors(replaceFile(Request.wrappers(), Wrappers.Code),
                          replaceFile(Request.entries(), Wrappers.Entries));
}

/// Clang's parser recurses once for each arm of an else-if chain, and for each
/// term of a sum. Only the pages that it touches take memory.
int runOnLargeStack(llvm::function_ref<llvm::Error()> Task) {
  int Status = 0;
  const auto Work = [&] {
    try {
      if (llvm::Error Failure = Task())
        Status = fail(llvm::toString(std::move(Failure))).ExitStatus;
    } catch (const std::logic_error &Broken) {
      Status = fail(Broken.what()).ExitStatus;
    }
  };
  // A limit on address space, as batch systems set, has to hold the rest too.
  rlimit Space{};
  getrlimit(RLIMIT_AS, &Space);
  const unsigned Bytes = std::min<rlim_t>(Space.rlim_cur / 8, rlim_t{1} << 30);
  llvm::thread(std::optional(Bytes), Work).join();
  return Status;
}

llvm::Error showTwins(const std::string &Path) {
  const auto Input = llvm::MemoryBuffer::getFileOrSTDIN(Path);
  if (!Input)
    return llvm::createFileError(Path, Input.getError());
  llvm::Expected<ptx::Module> Code = ptx::Module::read((*Input)->getBuffer());
  if (!Code)
    return llvm::createFileError(Path, Code.takeError());
  const twins::Additions Added = twins::writeTwins(*Code, {});
  llvm::outs() << Added.joinedWith(*Code, (*Input)->getBuffer());
  for (const auto &Kernel : Added.Kernels)
    if (!Kernel.Refusal.empty())
      llvm::outs() << "// " << Kernel.Name << " has no twin: " << Kernel.Refusal
                   << '\n';
  return llvm::Error::success();
}

} // namespace

int main(int Count, char **Values) {
  ToolName = "gpuinstr-rewrite";
  Command Arguments(Values + 1, Values + Count);
  if (const std::optional<UnitRequest> Request = UnitRequest::from(Arguments))
    return runOnLargeStack([&] { return rewrite(*Request); });
  if (Arguments == Command{opencl::ExpandOption} ||
      Arguments == Command{opencl::TwinOption})
    return runOnLargeStack([&] { return opencl::answerRequest(Arguments[0]); });
  if (Arguments.size() >= 2 && Arguments[0] == "--twins" &&
      llvm::StringRef(Arguments[1]).ends_with(".cl"))
    return runOnLargeStack([&] {
      return opencl::showTwins(Arguments[1],
                               llvm::join(llvm::drop_begin(Arguments, 2), " "));
    });
  if (Arguments == Command{"--apis"}) {
    describeApis(llvm::outs());
    return 0;
  }
  if (Arguments.size() == 2 && Arguments[0] == "--twins") {
    llvm::Error Failure = showTwins(Arguments[1]);
    return Failure ? fail(llvm::toString(std::move(Failure))).ExitStatus : 0;
  }
  exitLike(runTool(Arguments, Task::Show, Usage));
}
