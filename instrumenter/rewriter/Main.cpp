// gpuinstr-rewrite. People give it a compile command; gpuinstr-cc, which runs
// the compiler either way, gives it one preprocessed unit at a time.
#include "driver/Driver.h"
#include "driver/Messages.h"
#include "driver/RewriterProtocol.h"
#include "driver/Selection.h"
#include "rewriter/Edits.h"
#include "rewriter/Listing.h"

#include "llvm/Support/MemoryBuffer.h"

using namespace gpuinstr;

namespace {

constexpr llvm::StringLiteral Usage =
    R"(Show how gpuinstr-cc would rewrite a program. Nothing is built.

Usage: gpuinstr-rewrite [--list] COMPILER ARGUMENTS...

Options:
  --list         list each GPU call as file:line: probed, or why not
  --select FILE  as for gpuinstr-cc
  --apis         list the functions that are probed, as Markdown
  --version      print the version
  --help         print this

Examples:
  gpuinstr-rewrite --list nvcc -c kernels.cu
  gpuinstr-rewrite gcc -Iinclude host.c
)";

llvm::Error rewrite(const UnitRequest &Request) {
  const auto Input = llvm::MemoryBuffer::getFile(Request.Input);
  if (!Input)
    return llvm::createFileError(Request.Input, Input.getError());
  const bool IsCxx = Request.AssumeCxx;
  Unit Parsed = lexUnit((*Input)->getBuffer(), Request.Input,
                        {IsCxx, false, IsCxx ? "gnu++17" : "gnu17"});
  if (needsParsing(Parsed))
    classify(Parsed);
  SiteWriter Sites(Parsed, Request.SystemFolders);
  llvm::Expected<Selection> Selected = Selection::read(Request.SelectFile);
  if (!Selected)
    return Selected.takeError();
  for (Candidate &C : Parsed.Candidates)
    C.Excluded =
        C.Is != Verdict::InVendorHeader &&
        Selected->excludes({C.Where.File->Path, C.Function, C.ResultType,
                            C.Parameters, Sites.isLibrary(C.Where)});
  if (Request.Goal == Task::List) {
    listCandidates(Parsed, llvm::outs());
    return llvm::Error::success();
  }
  std::vector<Edit> Edits = planEdits(Parsed, Sites);
  if (Request.Goal == Task::Build) {
    listMissedCalls(Parsed, llvm::outs());
    if (Edits.empty())
      return llvm::Error::success();
  }
  auto Rewritten = applyEdits(Parsed.Text, std::move(Edits));
  if (!Rewritten)
    return Rewritten.takeError();
  if (Request.Goal == Task::Show) {
    showUserCode(*Rewritten, Sites, llvm::outs());
    return llvm::Error::success();
  }
  return llvm::writeToOutput(Request.outputFor(Parsed.Dialect.IsCxx),
                             [&](llvm::raw_ostream &Out) {
                               Out << *Rewritten;
                               return llvm::Error::success();
                             });
}

} // namespace

int main(int Count, char **Values) {
  ToolName = "gpuinstr-rewrite";
  Command Arguments(Values + 1, Values + Count);
  if (const std::optional<UnitRequest> Request = UnitRequest::from(Arguments)) {
    if (llvm::Error Failure = rewrite(*Request))
      return fail(llvm::toString(std::move(Failure))).ExitStatus;
    return 0;
  }
  if (Arguments == Command{"--apis"}) {
    describeApis(llvm::outs());
    return 0;
  }
  exitLike(runTool(Arguments, Task::Show, Usage));
}
