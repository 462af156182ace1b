#include "cli/Commands.h"
#include "cli/Destination.h"
#include "output/Caveats.h"
#include "output/export/Exports.h"
#include "output/export/Libraries.h"
#include "output/html/Page.h"
#include "trace/Trace.h"

#include "llvm/ADT/StringExtras.h"

namespace gpuinstr {
namespace {

template <void (*Write)(const ExportInput &, llvm::raw_ostream &)>
llvm::Error toFile(const ExportInput &Input, const std::string &Path) {
  return writeFile(Path, [&](llvm::raw_ostream &Out) { Write(Input, Out); });
}

enum class Events : uint8_t { Unused, Optional, Needed };

struct Format {
  const char *Name;
  /// Null if Library was missing when gpuinstr was built.
  llvm::Error (*Write)(const ExportInput &, const std::string &);
  const char *Library;
  Events Uses;
  OutputForm Form;
};

// clang-format off
constexpr Format Formats[] = {
    {"perfetto", GPUINSTR_IF_PROTOZERO(toFile<writePerfetto>), "protozero", Events::Needed, {true}},
    {"chrome", toFile<writeChrome>, "", Events::Needed, {true}},
    {"otf2", GPUINSTR_IF_OTF2(writeOtf2), "OTF2 3", Events::Needed, {false, "traces(\\.otf2|\\.def|/[0-9]+\\.(evt|def))?"}},
    {"tau", writeTau, "", Events::Unused, {false, "MULTI__[^/]*|(MULTI__[^/]*/)?profile(\\.[0-9]+){3}"}},
    {"tau-trace", writeTauTrace, "", Events::Needed, {false, "tau\\.(trc|edf)"}},
    {"sqlite", GPUINSTR_IF_SQLITE(writeSqlite), "SQLite", Events::Optional, {}},
    {"pprof", GPUINSTR_IF_PROTOZERO(toFile<writePprof>), "protozero", Events::Unused, {true}},
    {"folded", toFile<writeFolded>, "", Events::Unused, {true}}};
// clang-format on

/// Returns text such as "tau, sqlite or folded".
std::string formatsWithoutEvents() {
  std::vector<llvm::StringRef> Names;
  for (const Format &Known : Formats)
    if (Known.Write && Known.Uses != Events::Needed)
      Names.emplace_back(Known.Name);
  return llvm::join(llvm::drop_end(Names), ", ") + " or " + Names.back().str();
}

int writeOutput(const ExportInput &Input, const std::string &Path,
                const OutputForm &Form,
                llvm::function_ref<llvm::Error(const std::string &)> Write) {
  if (llvm::Error Problem = writeAtomically(Path, Form, Write))
    return fail("cannot write " + Path + ": " +
                llvm::toString(std::move(Problem)));
  printCaveats(Input.Run, Input.Notes);
  return 0;
}

} // namespace

std::vector<std::string> exportChoices() {
  std::vector<std::string> Names;
  for (const Format &Known : Formats)
    Names.emplace_back(Known.Name);
  return Names;
}

int exportCommand(const ExportOptions &Options) {
  const Format &Wanted = *llvm::find_if(
      Formats, [&](const Format &F) { return F.Name == Options.Format; });
  if (!Wanted.Write)
    return fail("this gpuinstr was built without " +
                std::string(Wanted.Library) + ", which " + Options.Format +
                " needs; install it, and build gpuinstr again");
  return withProfile(Options.Path, Options.Reading, [&](const Profile &Run) {
    const std::string Why = whyNoEvents(Run);
    if (Wanted.Uses == Events::Needed && !Why.empty())
      return fail(Why + ", or export it as " + formatsWithoutEvents());
    if (Options.Format == "folded" && !Run.Overall.DeviceNs)
      return fail(
          "no device work was timed in this run, so there are no stacks");
    const auto Read = Wanted.Uses == Events::Unused
                          ? nullptr
                          : std::make_unique<const Trace>(Run);
    ExportInput Input{Run, Read.get(), caveatsOf(Run, Read.get())};
    Input.AddNote = [&](const std::string &Note) {
      Input.Notes.push_back(Note);
    };
    if (Read && !Why.empty())
      Input.Notes.push_back(Why);
    return writeOutput(
        Input, Options.Output, Wanted.Form,
        [&](const std::string &Path) { return Wanted.Write(Input, Path); });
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
  return withProfile(Options.Path, Options.Reading, [&](const Profile &Run) {
    const Trace Read(Run, /*BoundsMemory=*/true);
    // A long range would stretch the timeline back over events that are gone.
    if (!Options.Between)
      Page.FromNs = Read.keptFromNs();
    return writeOutput({Run, &Read, caveatsOf(Run, &Read)}, Options.Output,
                       {true}, [&](const std::string &Path) {
                         return writeFile(Path, [&](llvm::raw_ostream &Out) {
                           writePage(Read, Page, Out);
                         });
                       });
  });
}

} // namespace gpuinstr
