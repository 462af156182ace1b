// Reads any bytes as a recording, and prints every report of it.
#include "advice/Advice.h"
#include "diff/Comparison.h"
#include "export/Exports.h"
#include "export/Libraries.h"
#include "html/Page.h"
#include "views/Annotation.h"
#include "views/Report.h"

#include <sys/mman.h>
#include <unistd.h>

using namespace gpuinstr;

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer's name
extern "C" int LLVMFuzzerTestOneInput(const uint8_t *Bytes, size_t Size) {
  static const int File = memfd_create("recording", 0);
  if (ftruncate(File, 0) != 0 || pwrite(File, Bytes, Size, 0) < 0)
    std::abort();
  std::optional<Profile> Run = llvm::expectedToOptional(loadProfile(
      {"/no such folder", {"/proc/self/fd/" + std::to_string(File)}}));
  if (!Run)
    return 0;
  const auto Print = [](const Report &Content) {
    for (const auto In : {printText, printJson, printCsv})
      In(Content, llvm::nulls());
  };
  // One grouping for each input, since printing takes most of the time.
  const auto &Groupings = groupingsByName();
  const Grouping By =
      std::next(Groupings.begin(), Size % Groupings.size())->second;
  Print({*Run, By, groupRows(*Run, By), std::nullopt, 0});
  if (auto Timeline = llvm::expectedToOptional(readTimeline(*Run)))
    Print({*Run, By, {}, std::move(Timeline), 0});
  if (auto Calls = llvm::expectedToOptional(readCalls(*Run)))
    Print({*Run, By, {}, std::nullopt, 0, std::move(Calls)});
  Side Only;
  Only.add(*Run);
  printDiffJson(compare(Only, Only, {}), llvm::nulls());
  const Verdict Said = advise(*Run);
  printAdviceText(Said, *Run, llvm::nulls());
  printAdviceJson(Said, llvm::nulls());
  printAdviceSarif(Said, llvm::nulls());
  const Annotations Marked(*Run);
  for (const std::string &Source : Marked.files())
    Marked.print(Source, {SourceState::Unchanged, "a\n\tb\n"}, 1,
                 llvm::nulls());
  if (Size % 2) {
    writePage(*Run, {false, 100}, llvm::nulls());
  } else {
    writeChrome(*Run, llvm::nulls());
    writeFolded(*Run, llvm::nulls());
    if (void (*Write)(Profile &, llvm::raw_ostream &) =
            GPUINSTR_IF_PROTOZERO(writePerfetto))
      Write(*Run, llvm::nulls());
  }
  return 0;
}
