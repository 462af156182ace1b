#include "trace/Survey.h"

#include "recording/Progress.h"

namespace gpuinstr {

Survey surveyEvents(const Process &Owner, Progress &Meter,
                    llvm::function_ref<void(const record::Event &,
                                            const record::MessageEvent &)>
                        OnMessage) {
  const Recording &Source = *Owner.Recorded;
  const uint64_t StoppedNs = Source.Header.EventsStoppedNs;
  Survey Found;
  record::EventReader Reader(Source);
  // The buffer is reused between processes, to avoid the page faults of
  // allocating it again.
  thread_local std::vector<record::Event> Events;
  for (const Recording::Chunk &Chunk : Source.Chunks) {
    Meter.advance();
    Found.IsDamaged |= !Reader.read(Chunk, Events);
    ChunkSpan Span{&Chunk, UINT64_MAX, 0, Events.size()};
    for (const record::Event &Read : Events) {
      Span.FirstNs = std::min(Span.FirstNs, Read.StartNs);
      Span.LastNs = std::max(Span.LastNs, Read.StartNs);
      if (const auto *Passed = std::get_if<record::MessageEvent>(&Read.What)) {
        OnMessage(Read, *Passed);
      } else if (const auto *Work =
                     std::get_if<record::WorkEvent>(&Read.What)) {
        if (Read.StartNs > Found.LastKernelNs &&
            (!StoppedNs || Read.StartNs + Read.DurationNs < StoppedNs) &&
            Owner.WorkSubjects.get(Work->Totals).Kind == GPUINSTR_KIND_KERNEL)
          Found.LastKernelNs = Read.StartNs;
      } else if (const auto *Thread =
                     std::get_if<record::ThreadStartEvent>(&Read.What)) {
        if (SlotUsers &Users = Found.Slots[Read.Thread]; !Users.Threads++)
          Users.FirstSystemId = Thread->SystemId;
      }
    }
    if (!Events.empty())
      Found.Chunks.push_back(Span);
  }
  // A flight recorder may have dropped a thread's start.
  if (Source.keptFromNs())
    for (const auto &[Slot, SystemId] : Source.SystemThreadIds)
      Found.Slots.try_emplace(Slot, SlotUsers{SystemId, 1});
  llvm::stable_sort(Found.Chunks, [](const ChunkSpan &A, const ChunkSpan &B) {
    return A.FirstNs < B.FirstNs;
  });
  return Found;
}

} // namespace gpuinstr
