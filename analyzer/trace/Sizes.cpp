#include "trace/Sizes.h"

#include "recording/Events.h"

namespace gpuinstr {
namespace {

void addEvent(const record::Event &Read, RecordedSizes &Found) {
  if (const auto *Call = std::get_if<record::CallEvent>(&Read.What)) {
    if (!Call->Status)
      Found.Calls[Call->Operation].add(Sizes::ofMean(1, Call->Bytes));
  } else if (const auto *Work = std::get_if<record::WorkEvent>(&Read.What)) {
    Found.Work[Work->Totals].add(Sizes::ofMean(1, Work->Bytes));
  } else if (const auto *Passed =
                 std::get_if<record::MessageEvent>(&Read.What)) {
    if (Passed->Role == format::MessageRole::Send)
      Found.Sent[Passed->Peer].add(Sizes::ofMean(1, Passed->Bytes));
    else if (Passed->Role == format::MessageRole::Receive)
      Found.Received[Passed->Peer].add(Sizes::ofMean(1, Passed->Bytes));
  }
}

} // namespace

Sizes Sizes::ofMean(uint64_t Samples, uint64_t Bytes) {
  const double Mean = static_cast<double>(Bytes) / static_cast<double>(Samples);
  return {Samples, Bytes, Mean, Mean, static_cast<double>(Bytes) * Mean};
}

void Sizes::add(const Sizes &More) {
  Min = Samples ? std::min(Min, More.Min) : More.Min;
  Max = std::max(Max, More.Max);
  Samples += More.Samples;
  Bytes += More.Bytes;
  Squares += More.Squares;
}

RecordedSizes readSizes(const Process &Owner) {
  RecordedSizes Found;
  record::EventReader Reader(*Owner.Recorded);
  std::vector<record::Event> Events;
  for (const Recording::Chunk &Chunk : Owner.Recorded->Chunks) {
    // Damage needs no handling here, because it shows as fewer samples than
    // the totals have.
    Reader.read(Chunk, Events);
    for (const record::Event &Read : Events)
      addEvent(Read, Found);
  }
  return Found;
}

} // namespace gpuinstr
