// Reads any bytes as a recording, and prints every report of it.
#include "analysis/replay/Replay.h"
#include "output/DiffReport.h"
#include "output/Report.h"
#include "output/advice/AdviceReport.h"
#include "output/export/Exports.h"
#include "output/export/Libraries.h"
#include "output/html/Page.h"
#include "output/text/Annotation.h"
#include "trace/Narrow.h"

#include <sys/mman.h>
#include <unistd.h>

using namespace gpuinstr;

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer's name
extern "C" int LLVMFuzzerTestOneInput(const uint8_t *Bytes, size_t Size) {
  static const int File = memfd_create("recording", 0);
  if (ftruncate(File, 0) != 0 || pwrite(File, Bytes, Size, 0) < 0)
    std::abort();
  auto Loaded = llvm::expectedToOptional(loadProfile(
      {"/no such folder", {"/proc/self/fd/" + std::to_string(File)}}));
  if (!Loaded)
    return 0;
  if (Size % 5 < 2) {
    Filter Later;
    Later.WarmUp = Size % 5;
    Later.Text = "--warm-up";
    Loaded = llvm::expectedToOptional(narrow(std::move(*Loaded), Later, true));
    if (!Loaded)
      return 0;
  }
  const Profile *Run = Loaded->get();
  const Trace Events(*Run);
  const auto Print = [](const Report &Content) {
    for (const auto In : {printText, printJson, printCsv})
      In(Content, llvm::nulls());
  };
  // One grouping for each input, since printing takes most of the time.
  const auto &Groupings = groupingsByName();
  const Grouping By =
      std::next(Groupings.begin(), Size % Groupings.size())->second;
  Print({*Run, nullptr, By, 0, false, false});
  Print({*Run, &Events, By, 0, true, false, {}, false, {}});
  Print({*Run, &Events, By, 0, false, true, {}, false, {}});
  const TreeOrder Order = Size % 3 ? TreeOrder::TopDown : TreeOrder::BottomUp;
  Print({*Run, nullptr, By, 0, false, false, Order, false, {}});
  Print({*Run,
         &Events,
         By,
         0,
         false,
         false,
         {},
         false,
         {},
         {},
         findCriticalPath(Events)});
  const Replay Again(Events);
  for (const auto Is :
       {Change::Kind::Removed, Change::Kind::Overlapped, Change::Kind::AsGraph})
    Again.predict({{Is, [](const Subject &) { return true; }, 2}});
  Side Only;
  Only.add(*Run, "input");
  printDiffJson(compare(Only, Only, {}), llvm::nulls());
  const WordedVerdict Said = putIntoWords(advise(Events), Events);
  printAdviceText(Said, *Run, llvm::nulls());
  printAdviceJson(Said, llvm::nulls());
  printAdviceSarif(Said, llvm::nulls());
  const Annotations Marked(*Run);
  for (const std::string &Source : Marked.files())
    Marked.print(Source, {SourceState::Unchanged, "a\n\tb\n"}, 1,
                 llvm::nulls());
  if (Size % 2) {
    writePage(Events, {false, 100}, llvm::nulls());
  } else {
    const ExportInput Input{*Run, &Events, {}};
    writeChrome(Input, llvm::nulls());
    writeFolded(Input, llvm::nulls());
    using Writer = void (*)(const ExportInput &, llvm::raw_ostream &);
    for (const Writer Write : {Writer{GPUINSTR_IF_PROTOZERO(writePerfetto)},
                               Writer{GPUINSTR_IF_PROTOZERO(writePprof)}})
      if (Write)
        Write(Input, llvm::nulls());
  }
  return 0;
}
