#include "driver/HostTools.h"

#include "driver/AddedFlags.h"
#include "driver/StandInLinker.h"
#include "driver/Target.h"
#include "support/Installation.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/MemoryBuffer.h"

namespace gpuinstr {
namespace {

namespace fs = llvm::sys::fs;

llvm::Error failure(const llvm::Twine &What, const QuietOutcome &Result) {
  return llvm::createStringError(What + " failed: " + Result.firstError());
}

std::string takeFile(const std::string &Path) {
  std::string Bytes = readFile(Path);
  std::ignore = fs::remove(Path);
  return Bytes;
}

} // namespace

std::string QuietOutcome::firstError() const {
  for (const llvm::StringRef Line : llvm::split(Messages, '\n'))
    if (Line.contains_insensitive("error") ||
        Line.contains("undefined reference") || Line.contains("ld: "))
      return Line.trim().str();
  return StartError ? std::strerror(StartError)
         : Signal   ? "signal " + std::to_string(Signal)
                    : "status " + std::to_string(ExitStatus);
}

Command joined(Command Words, const Command &More) {
  // Clang takes everything after `--` for an input.
  Words.insert(llvm::find(Words, "--"), More.begin(), More.end());
  return Words;
}

HostTools::HostTools(const Compiler &Real, Family Kind, const HostCommand &Host,
                     const Options &Chosen)
    : Real(Real), Kind(Kind), Host(Host), Chosen(Chosen),
      CompileFlags(compileFlags(Host, Kind)),
      Processor(foreignProcessor(Real, Host)) {}

llvm::Error HostTools::prepare() {
  if (llvm::Error Failure = Files.create())
    return Failure;
  if (Host.writesToStandardOutput() && !Host.links())
    SavedOutput = Files.path("output");
  if (llvm::none_of(Host.valuesOf(Role::Source), isStandardInput))
    return llvm::Error::success();
  const auto Input = llvm::MemoryBuffer::getSTDIN();
  if (!Input)
    return llvm::errorCodeToError(Input.getError());
  return Files.write("input", (*Input)->getBuffer()).moveInto(SavedInput);
}

Outcome HostTools::runPlain(const Command &Arguments) {
  // No cache keeps a link, and a server that it started would keep our TMPDIR.
  return runAndWait(Host.links() && Host.has(Role::Source)
                        ? Real.directCommand(Arguments)
                        : Real.plainCommand(Arguments),
                    {SavedInput, SavedOutput, ""});
}

QuietOutcome HostTools::capture(const Command &Words,
                                const std::string &Output) {
  const bool HasFolder = !llvm::errorToBool(Files.create());
  const std::string Log = HasFolder ? Files.path("messages") : NullDevice;
  const Outcome Result = runAndWait(Words, {SavedInput, Output, Log});
  return {Result, readFile(Log)};
}

QuietOutcome HostTools::runHeldBack(const Command &Arguments) {
  return capture(Real.plainCommand(inFileIfLong(Arguments, Files)),
                 SavedOutput);
}

QuietOutcome HostTools::runQuietly(const Command &Arguments) {
  // With these a compiler adds to a depfile, whatever its options.
  unsetVariable("DEPENDENCIES_OUTPUT");
  unsetVariable("SUNPRO_DEPENDENCIES");
  return capture(Real.directCommand(inFileIfLong(Arguments, Files)),
                 SavedOutput.empty() ? NullDevice : SavedOutput);
}

Command HostTools::quietFlags() const {
  return Kind == Family::Clang ? Command{"-w", "-Qunused-arguments"}
                               : Command{"-w"};
}

bool HostTools::keepsCallsApart() const {
  const auto IsAdded = [&](const std::string &Flag) {
    return llvm::is_contained(CompileFlags, Flag);
  };
  return !Host.optimises() ||
         (Kind != Family::Unknown && !Host.lastValueAfter("-fembed-bitcode") &&
          llvm::all_of(lineFlags(Host, Kind), IsAdded) &&
          !llvm::is_contained(Host.valuesOf(Role::ClangInternal),
                              "-fmerge-functions"));
}

std::string HostTools::outputOf(const Argument &Source) const {
  return SavedOutput.empty() ? Host.outputOf(Source) : SavedOutput;
}

void HostTools::withdrawOutput(const Argument &Source) const {
  if (!Host.links())
    std::ignore = fs::remove(outputOf(Source));
}

llvm::Expected<std::string> HostTools::compileAgain(size_t Index,
                                                    const Command &Instead,
                                                    const Command &More) {
  const Argument &Source = Host.arguments()[Index];
  const Command Added = joined(joined(CompileFlags, More), quietFlags());
  const Command Words = joined(Host.withOnly(Index, Instead), Added);
  if (!Host.links()) {
    const QuietOutcome Result = runQuietly(Words);
    if (!Result.succeeded())
      return failure("a second compile", Result);
    return takeFile(outputOf(Source));
  }
  // The same command names coverage data and split debug files the same.
  if (Kind == Family::Gcc || Kind == Family::Clang) {
    const StandInLinker Linker(Files);
    runQuietly(Linker.aheadOf(Words));
    if (const auto Objects = Linker.takeObjects();
        Objects && Objects->size() == 1)
      return readFile(Objects->front());
  }
  return compileApart(joined(Host.optionsForSource(!Instead.empty()), Added),
                      Instead.empty()
                          ? Source.inLanguage(Source.Language, Source.Value)
                          : Instead);
}

llvm::Expected<std::string> HostTools::compileApart(Command Flags,
                                                    const Command &Input) {
  const std::string Object = Files.path("apart.o");
  llvm::append_range(Flags, joined(quietFlags(), {"-c", "-o", Object}));
  if (const QuietOutcome Result = runQuietly(joined(Flags, Input));
      !Result.succeeded())
    return failure("compiling " + llvm::sys::path::filename(Input.back()),
                   Result);
  return takeFile(Object);
}

llvm::Expected<std::string> HostTools::preprocess(const Argument &Source) {
  if (Source.isPreprocessed())
    return isStandardInput(Source.Value) ? SavedInput : Source.Value;
  if (Source.Kind == SourceKind::Opaque || !isRereadable(Source.Value))
    return llvm::createStringError("the source cannot be read again");
  llvm::Expected<std::string> Mark =
      Files.write("language.h", LanguageMarkText);
  if (!Mark)
    return Mark.takeError();
  const std::string Text = Files.newPath("preprocessed");
  if (const QuietOutcome Result =
          runQuietly(joined(joined(Host.preprocessing(Source), quietFlags()),
                            {"-include", *Mark, "-o", Text}));
      !Result.succeeded())
    return failure("preprocessing", Result);
  return Text;
}

UnitRequest HostTools::requestFor(const Argument &Source,
                                  const std::string &Text) {
  // A folder each, so that default output names come out as the source's.
  const std::string Folder = Files.newPath("unit");
  std::ignore = fs::create_directory(Folder);
  UnitRequest Request;
  Request.Goal = Chosen.Goal;
  Request.Input = Text;
  Request.Standard = Host.standardOf(Source);
  Request.OutputStem = Folder + "/" + llvm::sys::path::stem(Source.Value).str();
  Request.SelectFile = Chosen.SelectFile;
  Request.Runtime = installation::sharedRuntime(Processor);
  Request.SystemFolders = Host.valuesOf(Role::SystemFolder);
  Request.PrefixMaps = Host.valuesOf(Role::PrefixMap);
  if (!Source.isPreprocessed() && !isStandardInput(Source.Value) &&
      isRereadable(Source.Value))
    Request.MacroCommand = Real.directCommand(inFileIfLong(
        joined(joined(Host.preprocessing(Source), quietFlags()), {"-dD"}),
        Files));
  return Request;
}

llvm::Expected<UnitReport> HostTools::rewrite(const UnitRequest &Request) {
  const Command Words = joined({installation::rewriter()}, Request.arguments());
  const bool IsShown = Request.Goal != Task::Build;
  const std::string Report = Files.path("report");
  if (const QuietOutcome Result = capture(Words, IsShown ? "" : Report);
      !Result.succeeded())
    return failure(Words.front(), Result);
  return UnitReport::from(readFile(Report));
}

} // namespace gpuinstr
