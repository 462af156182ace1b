#include "opencl/Twins.h"

#include "opencl/Expand.h"
#include "opencl/Frontend.h"
#include "opencl/Functions.h"
#include "opencl/Layout.h"

#include "llvm/Support/FormatVariadic.h"

namespace gpuinstr::opencl {
namespace {

constexpr const char *Probes =
#include "probes.cl.inc"
    ;

std::vector<uint32_t> addFiles(const Unit &Code, std::vector<SourceFile> &All) {
  std::vector<uint32_t> Indices;
  for (const SourceFile &Own : Code.Files) {
    const auto Known = llvm::find_if(All, [&](const SourceFile &Other) {
      return Other.Path == Own.Path && Other.Text == Own.Text;
    });
    Indices.push_back(Known - All.begin());
    if (Known == All.end())
      All.push_back(Own);
  }
  return Indices;
}

std::string refusalFor(const Diagnostic &Error, const Unit &Code) {
  const size_t Index = Code.tokenAt(Error.Offset);
  const bool HasPlace = llvm::StringRef(Error.File).ends_with(MainName) &&
                        Index < Code.Tokens.size();
  const Place From = HasPlace ? Code.Tokens[Index].From : Place{};
  return "Clang cannot parse " +
         lineText(HasPlace ? Code.Files[From.File].Path : "", From.Line) +
         ": " + Error.Message;
}

std::string preludeOf(const Outline &Program, const TwinRequest &Request) {
  // A work-item on a CPU can pass a line more than 2^32 times.
  std::string Text = std::string("#define GPUINSTR_COUNTER unsigned") +
                     (Request.IsForCpu ? " long\n" : "\n");
  for (const auto &[Name, Value] :
       {std::pair<const char *, size_t>{"REGIONS",
                                        Program.Made.Regions.size() + 1},
        {"COUNTS_ALL_GROUPS", Request.CountsAllGroups},
        {"SCRATCH_START", ScratchStart},
        {"SCRATCH_WORDS", ScratchWords},
        {"SUMS_START", SumsStart},
        {"SUM_COPIES", SumCopies}})
    Text += llvm::formatv("#define GPUINSTR_{0} {1}\n", Name, Value);
  return Text + Probes;
}

/// Only the counters that this kernel can reach are cleared and saved.
std::string macrosOf(const KernelTwin &Kernel) {
  const size_t Count = Kernel.Counters.size();
  std::string Start = llvm::formatv(
      "gpuinstr_state gpuinstr_kept; __private gpuinstr_state *gpuinstr_own = "
      "&gpuinstr_kept; const unsigned gpuinstr_first = 0; "
      "gpuinstr_begin(gpuinstr_own, gpuinstr_buffer, gpuinstr_plan, {0}, {1})",
      Kernel.Slots, Count);
  std::string End;
  for (const auto &[Counter, Region] : llvm::enumerate(Kernel.Counters)) {
    Start += llvm::formatv("; \\\n  gpuinstr_own->runs[{0}] = 0", Region);
    End += llvm::formatv(" \\\n  gpuinstr_save({0}, {1}, {2});", Counter, Count,
                         Region);
  }
  return "#undef gpuinstr_start\n#undef gpuinstr_end\n#define gpuinstr_start " +
         Start + "\n#define gpuinstr_end" + End + "\n";
}

/// The kernels themselves are left out, to spare the device compiling them.
std::string textOf(const Unit &Code, const std::vector<Declaration> &Declared,
                   const Outline &Program, const Layout &Placed) {
  Edits Text(Code);
  for (const Declaration &Next : Declared) {
    if (Next.IsKernel && !llvm::is_contained(Program.CalledKernels, Next.Key))
      Text.replace(Next.Tokens, "");
    if (!Placed.Used.count(Next.Key) || Next.Probed.empty())
      continue;
    const auto Kernel =
        llvm::find_if(Program.Made.Kernels, [&](const KernelTwin &Own) {
          return Own.Name == Program.Functions.at(Next.Key).Name;
        });
    Text.append(Next.Tokens.Last, "\n" +
                                      (Next.IsKernel ? macrosOf(*Kernel) : "") +
                                      Next.Probed + "\n");
  }
  if (Code.Tokens.empty())
    return "";
  return Code.Text.substr(0, Code.Tokens.front().Begin) +
         Text.applyTo({0, Code.Tokens.size() - 1}) + "\n";
}

} // namespace

TwinProgram writeTwins(const std::vector<Unit> &Units,
                       const TwinRequest &Request) {
  Outline Program;
  Program.IsForCpu = Request.IsForCpu;
  std::vector<std::vector<Declaration>> Declared;
  for (const Unit &Code : Units)
    if (const std::optional<Diagnostic> Error =
            parse(Code.Text, Code.ClangFlags, [&](clang::ASTContext &Context) {
              Declared.push_back(
                  probeFunctions({{Code, Context},
                                  Declared.size(),
                                  addFiles(Code, Program.Made.Files)},
                                 Program));
            }))
      return {refusalFor(*Error, Code)};
  const Layout Placed = layOut(Program);
  for (const auto &[Code, Own] : llvm::zip(Units, Declared)) {
    std::string Text = preludeOf(Program, Request) + Placed.Macros +
                       textOf(Code, Own, Program, Placed);
    // Some drivers print their errors, so none of ours may reach them.
    if (const std::optional<Diagnostic> Error =
            parse(Text, Code.ClangFlags, [](clang::ASTContext &) {}))
      return {"its twin would not compile: " + Error->Message};
    Program.Made.Units.push_back({std::move(Text), Code.Options});
  }
  return std::move(Program.Made);
}

} // namespace gpuinstr::opencl
