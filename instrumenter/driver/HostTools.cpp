#include "driver/HostTools.h"

#include "driver/RewriterProtocol.h"
#include "gpuinstr/Installation.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/MemoryBuffer.h"

namespace gpuinstr {

namespace fs = llvm::sys::fs;

Shortfall QuietOutcome::firstError(llvm::StringRef Source,
                                   llvm::StringRef Failed) const {
  const std::string Message = "built without probes, because " + Failed.str();
  for (const llvm::StringRef Line : llvm::split(Messages, '\n')) {
    auto [Place, Reason] = Line.split("error: ");
    if (Reason.empty())
      continue;
    Place.consume_back("fatal ");
    Place = Place.rtrim(": ");
    const bool HasLine = !Place.empty() && llvm::isDigit(Place.back()) &&
                         Place.contains(':') && !Place.starts_with("<");
    return {HasLine ? Place.str() : Source.str() + ":1",
            Message + ": " + Reason.str()};
  }
  return {Source.str() + ":1",
          Message + (StartError ? ": " + std::string(std::strerror(StartError))
                     : Signal   ? " with signal " + std::to_string(Signal)
                              : " with status " + std::to_string(ExitStatus))};
}

llvm::Error HostTools::prepare() {
  if (llvm::Error Failure =
          Files
              .write("language.h",
                     (LanguageMarkName + LanguageMarkArguments + "\n").str())
              .moveInto(LanguageMark))
    return Failure;
  if (llvm::none_of(Host.valuesOf(Role::Source), isStandardInput))
    return llvm::Error::success();
  const auto Input = llvm::MemoryBuffer::getSTDIN();
  if (!Input)
    return llvm::errorCodeToError(Input.getError());
  return Files.write("input", (*Input)->getBuffer()).moveInto(SavedInput);
}

Outcome HostTools::runPlain(const Command &Arguments, bool KeepOutput) {
  return runAndWait(Real.plainCommand(Arguments),
                    {SavedInput, KeepOutput ? "" : NullDevice, ""});
}

QuietOutcome HostTools::capture(const Command &Words,
                                const std::string &Output) {
  const bool HasFolder = !llvm::errorToBool(Files.create());
  const std::string Log = HasFolder ? Files.path("messages") : NullDevice;
  const Outcome Result = runAndWait(Words, {SavedInput, Output, Log});
  return {Result, readFile(Log)};
}

QuietOutcome HostTools::runQuietly(const Command &Arguments) {
  // The user's command may have come in a response file for its length.
  constexpr size_t LongestDirect = 100'000;
  Command Words = {Real.Path};
  const std::string Text = responseFileFor(Arguments);
  std::optional<std::string> File;
  if (Text.size() > LongestDirect)
    File = llvm::expectedToOptional(Files.write("arguments", Text));
  llvm::append_range(Words, File ? Command{"@" + *File} : Arguments);
  return capture(Words, Host.writesToStandardOutput() ? "" : NullDevice);
}

QuietOutcome HostTools::preprocess(const Argument &Source,
                                   const std::string &Output) {
  Command Words = Host.optionsForSource(false);
  if (Source.Kind == SourceKind::Cuda)
    Words.emplace_back("--cuda-host-only");
  llvm::append_range(
      Words, Command{"-E", "-w", "-include", LanguageMark, "-o", Output});
  llvm::append_range(Words, Source.inLanguage(Source.Language, Source.Value));
  return runQuietly(Words);
}

RewrittenSource HostTools::rewrite(size_t Index) {
  const Argument &Source = Host.arguments()[Index];
  if (!isRereadable(Source.Value))
    return {{},
            {{Source.Value + ":1",
              "built without probes, because the source is a pipe"}},
            {1}};
  // A folder each, so that default output names come out as the source's.
  const std::string Folder = Files.path(llvm::Twine(Index));
  std::ignore = fs::create_directory(Folder);
  UnitRequest Request{Chosen.Goal,
                      isStandardInput(Source.Value) ? SavedInput : Source.Value,
                      Folder + "/" + llvm::sys::path::stem(Source.Value).str(),
                      Source.Kind != SourceKind::PreprocessedC,
                      Chosen.SelectFile,
                      Host.valuesOf(Role::SystemFolder)};
  if (!Source.isPreprocessed()) {
    Request.Input = Folder + ".preprocessed";
    if (const QuietOutcome Result = preprocess(Source, Request.Input);
        !Result.succeeded()) {
      if (Chosen.Goal != Task::Build)
        llvm::errs() << Result.Messages;
      return {{},
              {Result.firstError(Source.Value, "preprocessing failed")},
              Result};
    }
  }
  Command Rewriter = Request.arguments();
  Rewriter.insert(Rewriter.begin(), installation::rewriter());
  if (Chosen.Goal != Task::Build)
    return {{}, {}, runAndWait(Rewriter)};

  const std::string Report = Files.path("missed");
  if (const QuietOutcome Result = capture(Rewriter, Report);
      !Result.succeeded())
    return {{}, {Result.firstError(Source.Value, Rewriter[0] + " failed")}, {}};
  RewrittenSource Rewritten;
  const std::string Missed = readFile(Report);
  for (const llvm::StringRef Line : llvm::split(Missed, '\n'))
    if (const auto [Place, Message] = Line.split('\t'); !Message.empty())
      Rewritten.Missed.push_back({Place.str(), Message.str()});
  for (const bool IsCxx : {false, true})
    if (fs::exists(Request.outputFor(IsCxx)))
      Rewritten.Words = Source.inLanguage(
          IsCxx ? "c++-cpp-output" : "cpp-output", Request.outputFor(IsCxx));
  return Rewritten;
}

} // namespace gpuinstr
