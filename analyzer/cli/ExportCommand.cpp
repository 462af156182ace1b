#include "cli/Commands.h"
#include "cli/Destination.h"
#include "export/Exports.h"
#include "export/Libraries.h"
#include "html/Page.h"
#include "model/Tracks.h"

namespace gpuinstr {
namespace {

template <void (*Write)(Profile &, llvm::raw_ostream &)>
llvm::Error toFile(Profile &Run, const std::string &Path) {
  return writeFile(Path, [&](llvm::raw_ostream &Out) { Write(Run, Out); });
}

struct Format {
  const char *Name;
  /// Null if Library was missing.
  llvm::Error (*Write)(Profile &, const std::string &);
  const char *Library;
  bool NeedsEvents;
  OutputForm Form;
};

// clang-format off
constexpr Format Formats[] = {
    {"perfetto", GPUINSTR_IF_PROTOZERO(toFile<writePerfetto>), "protozero", true, {true}},
    {"chrome", toFile<writeChrome>, "", true, {true}},
    {"otf2", GPUINSTR_IF_OTF2(writeOtf2), "OTF2 3", true, {false, "traces(\\.otf2|\\.def|/[0-9]+\\.(evt|def))?"}},
    {"tau", writeTau, "", false, {false, "MULTI__[^/]*|(MULTI__[^/]*/)?profile(\\.[0-9]+){3}"}},
    {"sqlite", GPUINSTR_IF_SQLITE(writeSqlite), "SQLite", false, {}},
    {"folded", toFile<writeFolded>, "", false, {true}}};
// clang-format on

int writeOutput(const Profile &Run, const std::string &Path,
                const OutputForm &Form,
                llvm::function_ref<llvm::Error(const std::string &)> Write) {
  if (llvm::Error Problem = writeWhole(Path, Form, Write))
    return fail("cannot write " + Path + ": " +
                llvm::toString(std::move(Problem)));
  printCaveats(Run);
  return 0;
}

} // namespace

std::vector<std::string> exportChoices() {
  std::vector<std::string> Names;
  for (const Format &Next : Formats)
    Names.emplace_back(Next.Name);
  return Names;
}

int exportCommand(const ExportOptions &Options) {
  const Format &Wanted = *llvm::find_if(
      Formats, [&](const Format &F) { return F.Name == Options.Format; });
  if (!Wanted.Write)
    return fail("this gpuinstr was built without " +
                std::string(Wanted.Library) + ", which " + Options.Format +
                " needs; install it, and build gpuinstr again");
  return withProfile(Options.Path, [&](Profile &Run) {
    if (const std::string Why = whyNoEvents(Run);
        Wanted.NeedsEvents && !Why.empty())
      return fail(Why + ", or export it as tau, sqlite or folded");
    if (Options.Format == "folded" && !Run.Overall.Device.Sum)
      return fail(
          "no device work was timed in this run, so there are no stacks");
    return writeOutput(
        Run, Options.Output, Wanted.Form,
        [&](const std::string &Path) { return Wanted.Write(Run, Path); });
  });
}

int htmlCommand(const HtmlOptions &Options) {
  PageOptions Page{!Options.NoSource, Options.MostEvents};
  if (Options.Between) {
    const auto [From, To] = *Options.Between;
    if (!(From >= 0 && From < To))
      return fail("--between takes a start and a later end, in milliseconds",
                  UsageError);
    Page.FromNs = wholeNumber(From * 1e6);
    Page.ToNs = wholeNumber(To * 1e6);
  }
  return withProfile(Options.Path, [&](Profile &Run) {
    return writeOutput(Run, Options.Output, {true},
                       [&](const std::string &Path) {
                         return writeFile(Path, [&](llvm::raw_ostream &Out) {
                           writePage(Run, Page, Out);
                         });
                       });
  });
}

} // namespace gpuinstr
