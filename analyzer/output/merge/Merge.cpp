#include "output/merge/Merge.h"

#include "output/WriteFile.h"
#include "recording/InputFile.h"
#include "recording/MergedFile.h"
#include "recording/Progress.h"
#include "symbols/Symbols.h"

#include "llvm/ADT/STLExtras.h"

namespace gpuinstr {
namespace {

llvm::Error addRun(const RunFiles &Run, MergedFile &Merged,
                   llvm::json::Object &Frames,
                   std::vector<std::string> &Faults) {
  llvm::Expected<Contents> Found = listContents(Run.Recordings);
  if (!Found)
    return Found.takeError();
  llvm::append_range(Faults, Run.Faults);
  llvm::append_range(Faults, Found->Faults);
  Symbols Lines(Run.Folder, Found->Frames);
  Progress Meter("reading recordings", Found->Recordings.size());
  for (const Stored &Place : Found->Recordings) {
    Meter.advance();
    if (!InputFile(Place).isOpen()) {
      Faults.push_back("cannot read " + Place.label() + ": " +
                       std::strerror(errno));
      continue;
    }
    llvm::Expected<Recording> Source = readRecording(Place);
    if (Source.errorIsA<NewerFormat>())
      return Source.takeError();
    if (Source)
      Lines.addAllOf(*Source, Frames);
    else
      llvm::consumeError(Source.takeError());
    Merged.add(Place, Source ? &*Source : nullptr);
  }
  return llvm::Error::success();
}

} // namespace

llvm::Expected<std::vector<std::string>>
writeMerged(const std::vector<RunFiles> &Inputs, bool KeepsEvents,
            const std::string &Path) {
  MergedFile Merged(KeepsEvents);
  llvm::json::Object Frames;
  std::vector<std::string> Faults;
  for (const RunFiles &Run : Inputs)
    if (llvm::Error Failure = addRun(Run, Merged, Frames, Faults))
      return Failure;
  std::string Text;
  llvm::raw_string_ostream(Text) << llvm::json::Value(std::move(Frames));
  std::string Shrunk;
  if (llvm::Error Failure = writeFile(Path, [&](llvm::raw_ostream &Out) {
        Shrunk = llvm::toString(Merged.write(Text, Out));
      }))
    return Failure;
  if (!Shrunk.empty())
    return llvm::createStringError(Shrunk);
  return Faults;
}

} // namespace gpuinstr
