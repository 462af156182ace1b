#include "driver/UnitProbes.h"

#include "driver/AddedFlags.h"
#include "object/ApiUses.h"
#include "object/Graft.h"
#include "object/Recursion.h"

#include "llvm/Support/FileSystem.h"

namespace gpuinstr {
namespace {

/// For calls whose declarations are in a module, or nowhere.
constexpr llvm::StringLiteral ApiHeaders = R"(
#if __has_include(<CL/cl.h>)
#include <CL/cl.h>
#include <CL/cl_ext.h>
#include <CL/cl_gl.h>
#endif
#if __has_include(<cuda_runtime_api.h>)
#include <cuda.h>
#include <cuda_runtime_api.h>
#endif
#if __has_include(<mpi.h>)
#include <mpi.h>
#endif
#if __has_include(<nccl.h>) && __has_include(<cuda_runtime_api.h>)
#include <nccl.h>
#endif
)";

class UnitProber {
public:
  UnitProber(HostTools &Tools, size_t Index)
      : Tools(Tools), Index(Index), Source(Tools.Host.arguments()[Index]) {}

  llvm::Expected<ProbedUnit> probe(std::string Plain) {
    if (!isLinkTimeCode(Plain))
      return probeMachineCode(std::move(Plain));
    if (!mentionsApi(Plain) && !callsThroughPointers(Plain))
      return ProbedUnit{std::move(Plain), {}};
    Tools.withdrawOutput(Source);
    // Edited text keeps the unit in link-time optimisation.
    llvm::Expected<ProbedUnit> Edited = byEditingText("");
    if (Edited && !Edited->Bytes.empty() && Edited->Missed.empty() &&
        !ImportsModules)
      return Edited;
    std::optional<std::string> Native = withoutLinkTimeOptimisation();
    if (!Native) {
      if (Edited && Edited->Bytes.empty())
        Edited->Bytes = std::move(Plain);
      return Edited;
    }
    llvm::consumeError(Edited.takeError());
    const auto Object = llvm::expectedToOptional(ElfObject::read(*Native));
    if (Object && findApiUses(*Object).empty() &&
        !callsThroughPointers(*Native))
      return ProbedUnit{std::move(Plain), {}};
    return probeMachineCode(std::move(*Native));
  }

private:
  llvm::Expected<ProbedUnit> probeMachineCode(std::string Plain) {
    if (auto Again = withNeededTailCalls(Tools, Index, {}, More, Plain))
      Plain = std::move(*Again);
    std::optional<ElfObject> Object =
        llvm::expectedToOptional(ElfObject::read(Plain));
    if (Object ? findApiUses(*Object).empty() : !mentionsApi(Plain))
      return callsThroughPointers(Plain) ? byEditingText(std::move(Plain))
                                         : ProbedUnit{std::move(Plain), {}};
    Tools.withdrawOutput(Source);
    // gold would want the wrappers' entries to grow the stack too.
    if (!Object || Object->findSection(".note.GNU-split-stack"))
      return byEditingText(std::move(Plain));
    // A script has started a compiler that was wrapped in its turn.
    if (Object->hasSymbol("gpuinstr_probes_off"))
      return ProbedUnit{std::move(Plain), {}};
    if (Object->hasSymbol("__cudaRegisterFatBinary") &&
        Source.Kind != SourceKind::Cuda)
      return ofUnwrappedNvcc(std::move(*Object), Plain);
    llvm::Expected<ProbedUnit> Grafted = byGrafting(std::move(*Object), Plain);
    if (Grafted && !TextWouldDoBetter && Tools.keepsCallsApart())
      return Grafted;
    llvm::Expected<ProbedUnit> Edited = byEditingText("");
    if (!Edited || Edited->Bytes.empty()) {
      if (const std::string Cause = llvm::toString(Edited.takeError());
          Grafted && !Cause.empty() && !Tools.keepsCallsApart())
        Grafted->Missed.push_back(
            {Source.Value + ":1",
             "this compiler may report two lines' calls at one of "
             "them, and editing the text failed: " +
                 Cause});
      return Grafted;
    }
    llvm::consumeError(Grafted.takeError());
    return Edited;
  }

  /// Its launch stubs are beyond reach.
  llvm::Expected<ProbedUnit> ofUnwrappedNvcc(ElfObject Object,
                                             const std::string &Plain) {
    if (!Source.isPreprocessed())
      return llvm::createStringError(
          Tools.Real.Path +
          " hands it to nvcc, though its --version does not "
          "say so; put gpuinstr-cc before nvcc in that script");
    llvm::Expected<ProbedUnit> Grafted = byGrafting(std::move(Object), Plain);
    if (Grafted && llvm::StringRef(Plain).contains(LaunchConfiguration))
      Grafted->Missed.push_back(
          {Source.Value + ":1",
           "the launches in what `nvcc -cuda` wrote are counted only "
           "where CUPTI traces them; compile the source with `nvcc -c`"});
    return Grafted;
  }

  std::optional<std::string> withoutLinkTimeOptimisation() {
    // Without LTO that option would hide all of the unit's symbols.
    if (Tools.Host.hasOption("-fwhole-program"))
      return std::nullopt;
    const Command Options = joined({"-fno-lto"}, wholeFrameFlags(Tools.Host));
    auto Again =
        llvm::expectedToOptional(Tools.compileAgain(Index, {}, Options));
    if (!Again || isLinkTimeCode(*Again))
      return std::nullopt;
    More = Options;
    return Again;
  }

  llvm::Expected<std::string> text() {
    if (Text.empty())
      if (llvm::Error Failure = Tools.preprocess(Source).moveInto(Text))
        return Failure;
    return Text;
  }

  /// A loader's calls leave no name in the object.
  bool callsThroughPointers(llvm::StringRef Output) {
    if (!llvm::sys::fs::is_regular_file(Source.Value) ||
        !(mentionsApi(readFile(Source.Value), "OPENCL") ||
          Output.contains("dlsym")))
      return false;
    const auto Input = llvm::expectedToOptional(text());
    const auto Report = Input ? llvm::expectedToOptional(Tools.rewrite(
                                    Tools.requestFor(Source, *Input)))
                              : std::nullopt;
    return Report && Report->TextWouldDoBetter;
  }

  llvm::Expected<std::string> textWithApiHeaders() {
    const bool IsC = Source.Kind == SourceKind::C ||
                     Source.Kind == SourceKind::PreprocessedC;
    Argument Headers;
    Headers.Language = "none";
    std::string Declarations;
    if (llvm::Error Failure =
            Tools.Files.write(IsC ? "apis.c" : "apis.cpp", ApiHeaders)
                .moveInto(Headers.Value))
      return Failure;
    if (llvm::Error Failure = Tools.preprocess(Headers).moveInto(Declarations))
      return Failure;
    return Tools.Files.write("with-apis",
                             readFile(Text) + "\n" + readFile(Declarations));
  }

  llvm::Expected<UnitReport> writeWrappers(UnitRequest &Request) {
    if (const auto Own = llvm::expectedToOptional(text())) {
      Request.Input = *Own;
      llvm::Expected<UnitReport> Report = Tools.rewrite(Request);
      if (!Report || !Report->LacksDeclarations)
        return Report;
    }
    if (llvm::Error Failure = textWithApiHeaders().moveInto(Request.Input))
      return Failure;
    return Tools.rewrite(Request);
  }

  llvm::Expected<ProbedUnit> byGrafting(ElfObject Object,
                                        const std::string &Bytes) {
    UnitRequest Request = Tools.requestFor(Source, "");
    if (llvm::Error Failure =
            Tools.Files.write("plain.o", Bytes).moveInto(Request.Object))
      return Failure;
    llvm::Expected<UnitReport> Report = writeWrappers(Request);
    if (!Report)
      return Report.takeError();
    TextWouldDoBetter = Report->TextWouldDoBetter;
    if (!llvm::sys::fs::exists(Request.wrappers()))
      return ProbedUnit{Bytes, Report->Missed};
    llvm::Expected<std::string> Compiled = Tools.compileApart(
        wrapperFlags(Tools.Host), {"-x", "cpp-output", Request.wrappers()});
    if (!Compiled)
      return Compiled.takeError();
    llvm::Expected<ElfObject> Wrappers = ElfObject::read(*Compiled);
    if (!Wrappers)
      return Wrappers.takeError();
    // A broken invariant must not stop the build, which has its plain object.
    try {
      if (llvm::Error Failure = graftWrappers(Object, *Wrappers))
        return Failure;
      return ProbedUnit{std::move(Object).write(), Report->Missed};
    } catch (const std::logic_error &Broken) {
      return llvm::createStringError(Broken.what());
    }
  }

  /// Debug information is left out: preprocessing does move its columns.
  llvm::Error checkSameCode(const Command &Unedited) {
    Command Comparable = joined(More, {"-g0", "-frandom-seed=0"});
    // GCC's intermediate code has columns in it too.
    if (Tools.Kind != Family::Clang)
      Comparable.emplace_back("-fno-lto");
    const auto Compile = [&](bool IsText, const Command &Input) {
      return Tools.compileApart(
          joined(Tools.Host.optionsForSource(IsText), Comparable), Input);
    };
    std::string FromSource;
    std::string FromText;
    if (llvm::Error Failure =
            Compile(false, Source.inLanguage(Source.Language, Source.Value))
                .moveInto(FromSource))
      return Failure;
    if (llvm::Error Failure = Compile(true, Unedited).moveInto(FromText))
      return Failure;
    if (FromSource == FromText)
      return llvm::Error::success();
    return llvm::createStringError(
        "its preprocessed text compiles to other code than it does");
  }

  /// Gives Plain back if the text has nothing to probe.
  llvm::Expected<ProbedUnit> byEditingText(std::string Plain) {
    llvm::Expected<std::string> Input = text();
    if (!Input)
      return Input.takeError();
    const UnitRequest Request = Tools.requestFor(Source, *Input);
    llvm::Expected<UnitReport> Report = Tools.rewrite(Request);
    if (!Report)
      return Report.takeError();
    ImportsModules = Report->ImportsModules;
    const bool IsCxx = llvm::sys::fs::exists(Request.editedText(true));
    if (!IsCxx && !llvm::sys::fs::exists(Request.editedText(false)))
      return ProbedUnit{std::move(Plain), Report->Missed};
    if (Source.Kind == SourceKind::Cuda)
      return llvm::createStringError("Clang's CUDA mode gets probes only in "
                                     "machine code");
    const char *Language = IsCxx ? "c++-cpp-output" : "cpp-output";
    if (llvm::Error Failure = checkSameCode(
            Source.inLanguage(Language, Request.uneditedText(IsCxx))))
      return Failure;
    llvm::Expected<std::string> Bytes = Tools.compileAgain(
        Index, Source.inLanguage(Language, Request.editedText(IsCxx)), More);
    if (!Bytes)
      return Bytes.takeError();
    return ProbedUnit{std::move(*Bytes), Report->Missed};
  }

  HostTools &Tools;
  const size_t Index;
  const Argument &Source;
  /// Options that this unit has turned out to need.
  Command More;
  std::string Text;
  bool TextWouldDoBetter = false;
  bool ImportsModules = false;
};

size_t tailRecursionsIn(llvm::StringRef Bytes) {
  const auto Object = llvm::expectedToOptional(ElfObject::read(Bytes));
  return Object ? countTailRecursions(*Object) : 0;
}

} // namespace

std::optional<std::string> withNeededTailCalls(HostTools &Tools, size_t Index,
                                               const Command &Instead,
                                               Command &More,
                                               llvm::StringRef Bytes) {
  if (!Tools.Host.optimises() || Tools.Host.has(Role::ChoosesTailCalls))
    return std::nullopt;
  const size_t Before = tailRecursionsIn(Bytes);
  if (!Before)
    return std::nullopt;
  const Command With = joined(More, {"-foptimize-sibling-calls"});
  auto Again =
      llvm::expectedToOptional(Tools.compileAgain(Index, Instead, With));
  if (!Again ||
      (tailRecursionsIn(*Again) >= Before && !Bytes.contains(CoroutineSuffix)))
    return std::nullopt;
  More = With;
  return Again;
}

Shortfall builtWithoutProbes(const std::string &Source, llvm::Error Cause) {
  return {Source + ":1",
          "built without probes, because " + llvm::toString(std::move(Cause))};
}

ProbedUnit addProbes(HostTools &Tools, size_t Index, std::string Plain) {
  llvm::Expected<ProbedUnit> Probed = UnitProber(Tools, Index).probe(Plain);
  if (Probed)
    return std::move(*Probed);
  Shortfall Why = builtWithoutProbes(Tools.Host.arguments()[Index].Value,
                                     Probed.takeError());
  if (Tools.Host.has(Role::StopAtAssembly) || isLinkTimeCode(Plain))
    Why.Message += "; compile it to machine code, with -c and without LTO";
  return {std::move(Plain), {Why}};
}

} // namespace gpuinstr
