#include "cli/Commands.h"
#include "output/Caveats.h"
#include "output/Text.h"
#include "output/text/Annotation.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"

namespace gpuinstr {
namespace {

namespace fs = llvm::sys::fs;

/// Counts the trailing components that two paths have in common.
size_t commonEnding(llvm::StringRef A, llvm::StringRef B) {
  namespace path = llvm::sys::path;
  const auto Differ = std::mismatch(path::rbegin(A), path::rend(A),
                                    path::rbegin(B), path::rend(B));
  return std::distance(path::rbegin(A), Differ.first);
}

/// Returns the run's source files that best match the path that the user typed.
/// Paths are matched by their endings, because the source tree may have moved
/// since the build.
std::vector<std::string> filesLike(const std::string &Typed,
                                   const std::vector<std::string> &Known) {
  llvm::SmallString<256> Path(Typed);
  if (fs::exists(Path))
    std::ignore = fs::make_absolute(Path);
  const std::string Wanted = normalizedPath("", Path);
  std::vector<std::string> Best;
  size_t Longest = 1;
  for (const std::string &Candidate : Known) {
    const size_t Shared = fs::equivalent(Typed, Candidate)
                              ? SIZE_MAX
                              : commonEnding(Wanted, Candidate);
    if (Shared > Longest)
      Best.clear();
    if (Shared >= Longest)
      Best.push_back(Candidate);
    Longest = std::max(Longest, Shared);
  }
  return Best;
}

void warnOfState(const SourceText &Content, const std::string &Path) {
  if (Content.State == SourceState::Unchanged)
    return;
  llvm::errs() << "gpuinstr: warning: " << printable(Path);
  if (Content.State != SourceState::Unverified)
    llvm::errs() << (Content.State == SourceState::Changed
                         ? " has changed since it was compiled"
                         : " cannot be read")
                 << ", so its figures are shown without the text; name a copy "
                    "of it as it was, or build and run again\n";
  else
    llvm::errs() << " was not given probes by gpuinstr-cc, so it cannot be "
                    "checked for changes"
                 << (Content.Text.empty() ? "; give its path to see its text\n"
                                          : "\n");
}

int annotate(const Profile &Run, const AnnotateOptions &Options) {
  const Annotations Marked(Run);
  std::vector<std::string> Files = Marked.files();
  if (Files.empty())
    return fail("nothing in this run has a source line");
  if (!Options.File.empty()) {
    const std::vector<std::string> Like = filesLike(Options.File, Files);
    if (Like.size() != 1)
      return fail(Like.empty()
                      ? "this run has nothing in " + Options.File +
                            "; its files are " + llvm::join(Files, ", ") +
                            "; to see a library's or a framework's file, add "
                            "--user-code"
                      : Options.File + " may be any of " +
                            llvm::join(Like, ", "));
    Files = Like;
  }
  for (const std::string &Source : Files) {
    const bool IsNamed = fs::exists(Options.File);
    const std::string &Path = IsNamed ? Options.File : Source;
    const SourceText Content = readSource(Run, Source, Path, IsNamed);
    llvm::outs() << (&Source == &Files.front() ? "" : "\n");
    llvm::outs().flush();
    warnOfState(Content, Path);
    Marked.print(Source, Content,
                 Options.Context < 0 ? std::nullopt
                                     : std::optional<unsigned>(Options.Context),
                 llvm::outs());
  }
  for (const std::string &Caveat : caveatsOf(Run, nullptr))
    printWrapped(llvm::outs(), "Note: ", Caveat + ".");
  return 0;
}

} // namespace

int annotateCommand(AnnotateOptions Options) {
  // A single argument may be either a source file or a run.
  if (Options.Path.empty() &&
      (fs::is_directory(Options.File) ||
       llvm::all_of(Options.File, llvm::isDigit) ||
       llvm::StringRef(Options.File).ends_with(format::FileExtension)))
    std::swap(Options.File, Options.Path);
  if (Options.Format == "pprof") {
    if (Options.Output.empty())
      return fail("--format pprof needs a file to write; add -o FILE",
                  UsageError);
    if (!Options.File.empty())
      Options.Reading.Filters.emplace_back("--file", Options.File);
    return exportCommand(
        {"pprof", Options.Output, Options.Path, Options.Reading});
  }
  if (!Options.Output.empty())
    return fail("-o is for --format pprof; text goes to standard output",
                UsageError);
  return withProfile(Options.Path, Options.Reading, [&](const Profile &Run) {
    return annotate(Run, Options);
  });
}

} // namespace gpuinstr
