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
    std::string Bytes = machineCodeOf(Plain);
    if (auto Again = withNeededTailCalls(Tools, Index, {}, More, Bytes))
      Plain = Bytes = std::move(*Again);
    std::optional<ElfObject> Object =
        isLinkTimeCode(Bytes)
            ? std::nullopt
            : llvm::expectedToOptional(ElfObject::read(Bytes));
    if (Object ? findApiUses(*Object).empty() : !mentionsApi(Bytes))
      return callsThroughPointers() ? byEditingText(std::move(Plain))
                                    : ProbedUnit{std::move(Plain), {}};
    Tools.withdrawOutput(Source);
    if (!Object)
      return byEditingText(std::move(Plain));
    // A script has started a compiler that was wrapped in its turn.
    if (Object->hasSymbol("gpuinstr_probes_off"))
      return ProbedUnit{std::move(Plain), {}};
    if (Object->hasSymbol("__cudaRegisterFatBinary") &&
        Tools.Kind != Family::Clang)
      return llvm::createStringError(
          Tools.Real.Path +
          " hands it to nvcc, though its --version does not "
          "say so; put gpuinstr-cc before nvcc in that script");
    llvm::Expected<ProbedUnit> Grafted = byGrafting(std::move(*Object), Bytes);
    // An unknown compiler may have merged two lines' calls.
    if (Grafted && !TextWouldDoBetter && Tools.Kind != Family::Unknown)
      return Grafted;
    llvm::Expected<ProbedUnit> Edited = byEditingText("");
    if (!Edited || Edited->Bytes.empty()) {
      llvm::consumeError(Edited.takeError());
      return Grafted;
    }
    llvm::consumeError(Grafted.takeError());
    return Edited;
  }

private:
  /// A unit with GPU calls stays out of link-time optimisation, which would
  /// leave no calls to send elsewhere.
  std::string machineCodeOf(const std::string &Plain) {
    // Without LTO that option would hide all of the unit's symbols.
    if (!isLinkTimeCode(Plain) || !mentionsApi(Plain) ||
        Tools.Host.hasOption("-fwhole-program"))
      return Plain;
    const Command Options = joined({"-fno-lto"}, wholeFrameFlags(Tools.Host));
    const auto Again =
        llvm::expectedToOptional(Tools.compileAgain(Index, {}, Options));
    if (Again)
      More = Options;
    return Again.value_or(Plain);
  }

  llvm::Expected<std::string> text() {
    if (Text.empty())
      if (llvm::Error Failure = Tools.preprocess(Source).moveInto(Text))
        return Failure;
    return Text;
  }

  /// A loader's calls leave no name in the object.
  bool callsThroughPointers() {
    if (!llvm::sys::fs::is_regular_file(Source.Value) ||
        !mentionsApi(readFile(Source.Value), "OPENCL"))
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
    if (llvm::Error Failure = graftWrappers(Object, *Wrappers))
      return Failure;
    return ProbedUnit{std::move(Object).write(), Report->Missed};
  }

  /// Debug information is left out: preprocessing does move its columns.
  llvm::Error checkSameCode(const Command &Unedited) {
    const auto Compile = [&](bool IsText, const Command &Input) {
      return Tools.compileApart(joined(Tools.Host.optionsForSource(IsText),
                                       {"-g0", "-fno-lto", "-frandom-seed=0"}),
                                Input);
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
    Why.Message += "; compile it to machine code, with -c and -fno-lto";
  return {std::move(Plain), {Why}};
}

} // namespace gpuinstr
