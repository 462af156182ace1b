#include "cli/Reading.h"

#include "cli/Commands.h"
#include "output/Text.h"
#include "trace/Narrow.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/Path.h"

namespace gpuinstr {
namespace {

namespace fs = llvm::sys::fs;
namespace path = llvm::sys::path;

/// Looks in each folder and above it. Returns "" if there is no such file.
std::string findFrameworksFile(llvm::ArrayRef<std::string> Folders) {
  for (const std::string &Start : Folders)
    for (llvm::StringRef Folder = Start; !Folder.empty();
         Folder = path::parent_path(Folder))
      if (std::string File = normalizedPath(Folder, FrameworksFileName);
          fs::exists(File))
        return File;
  return "";
}

/// A project's file may serve several programs, but an option that matches
/// nothing is probably mistyped.
void warnOfIdleOwners(const Profile &Run, const ReadingOptions &Options) {
  llvm::SmallString<256> Here;
  std::ignore = fs::current_path(Here);
  for (const auto &[Option, Typed] : Options.Owners) {
    const std::string Pattern = anchoredPattern(Typed, Here);
    std::set<std::string> Known;
    bool IsUsed = false;
    for (const auto &Entry : Run.Locations) {
      const Location &Place = Entry.second;
      IsUsed |= Frameworks::matches(Pattern, Place);
      for (const llvm::StringRef Part : llvm::split(Place.Source, '/'))
        if (!Part.empty() && !Part.starts_with("<"))
          Known.insert(Part.str());
    }
    if (!IsUsed)
      llvm::errs() << "gpuinstr: warning: "
                   << printable(Option + " '" + Typed +
                                "' matches no code on this run's call paths; " +
                                nearestTo(path::filename(Typed), Known))
                   << '\n';
  }
}

Filter filterOf(const ReadingOptions &Options) {
  Filter Wanted;
  const std::map<std::string, std::vector<std::string> *> Lists = {
      {"--kernel", &Wanted.Kernels},
      {"--file", &Wanted.Files},
      {"--range", &Wanted.Ranges},
      {"--rank", &Wanted.Ranks},
      {"--device", &Wanted.Devices}};
  for (const auto &[Option, Value] : Options.Filters) {
    const char *Quote = llvm::StringRef(Value).contains(' ') ? "'" : "";
    Wanted.Text +=
        (Wanted.Text.empty() ? "" : " ") + Option + " " + Quote + Value + Quote;
    if (Lists.count(Option))
      Lists.at(Option)->push_back(Value);
    else if (Option == "--warm-up")
      llvm::to_integer(Value, Wanted.WarmUp, 10);
    else
      (Option == "--from" ? Wanted.FromNs : Wanted.ToNs) = parseMoment(Value);
  }
  return Wanted;
}

} // namespace

llvm::Expected<Frameworks> frameworksFor(const RunFiles &Files,
                                         const ReadingOptions &Options) {
  llvm::SmallString<256> Here;
  std::ignore = fs::current_path(Here);
  Frameworks Foreign;
  if (const std::string File = findFrameworksFile(
          {Here.str().str(), normalizedPath(Here, Files.Folder)});
      !File.empty()) {
    const auto Text = llvm::MemoryBuffer::getFile(File);
    if (!Text)
      return llvm::createFileError(File, Text.getError());
    if (llvm::Error Problem = Foreign.addRulesIn((*Text)->getBuffer(), File))
      return Problem;
  }
  for (const auto &[Option, Pattern] : Options.Owners)
    Foreign.addRule(Pattern,
                    Option == "--framework" ? Frameworks::Owner::Framework
                                            : Frameworks::Owner::User,
                    Here);
  return Foreign;
}

std::optional<uint64_t> parseMoment(llvm::StringRef Text) {
  const double Unit = Text.consume_back("ns")   ? 1
                      : Text.consume_back("us") ? 1e3
                      : Text.consume_back("ms") ? 1e6
                      : Text.consume_back("s")  ? 1e9
                                                : 1e6;
  double Number = 0;
  if (Text.trim().empty() || !llvm::to_float(Text.trim(), Number) ||
      !(Number >= 0))
    return std::nullopt;
  return wholeNumber(Number * Unit);
}

llvm::Expected<std::unique_ptr<const Profile>>
readRun(const RunFiles &Files, const ReadingOptions &Options,
        bool WantsEachTime) {
  llvm::Expected<Frameworks> Foreign = frameworksFor(Files, Options);
  if (!Foreign)
    return Foreign.takeError();
  auto Whole = loadProfile(Files, *Foreign);
  if (!Whole)
    return Whole.takeError();
  warnOfIdleOwners(**Whole, Options);
  return narrow(std::move(*Whole), filterOf(Options), WantsEachTime);
}

int withProfile(const std::string &Path, const ReadingOptions &Options,
                llvm::function_ref<int(const Profile &)> Use) {
  llvm::Expected<RunFiles> Files = findRun(Path);
  if (!Files)
    return fail(llvm::toString(Files.takeError()));
  auto Run = readRun(*Files, Options);
  if (!Run)
    return fail(llvm::toString(Run.takeError()));
  const int Status = Use(**Run);
  return checkOutput(llvm::outs()) ? Failure : Status;
}

} // namespace gpuinstr
