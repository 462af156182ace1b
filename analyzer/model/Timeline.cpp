#include "model/Timeline.h"

#include "model/Tracks.h"

#include "llvm/ADT/STLExtras.h"

namespace gpuinstr {
namespace {

/// Make is given a recording's index, an event and its start.
template <typename Item, typename Maker>
llvm::Expected<std::vector<Item>>
readInOrder(Profile &Run, format::EventKind Kind, Maker Make) {
  if (const std::string Why = whyNoEvents(Run); !Why.empty())
    return llvm::createStringError(Why);
  matchMessages(Run);
  std::vector<Item> List;
  for (size_t I = 0; I < Run.Recordings.size(); ++I) {
    const uint64_t Zero = Run.zeroOf(Run.Recordings[I]);
    if (llvm::Error Damage =
            forEachEvent(Run.Recordings[I], [&](const Event &Next) {
              if (Next.Kind == Kind)
                List.push_back(
                    Make(I, Next, static_cast<int64_t>(Next.StartNs - Zero)));
            }))
      Run.note(llvm::toString(std::move(Damage)));
  }
  llvm::stable_sort(
      List, [](const Item &A, const Item &B) { return A.StartNs < B.StartNs; });
  return List;
}

} // namespace

llvm::Expected<std::vector<TimedWork>> readTimeline(Profile &Run) {
  return readInOrder<TimedWork>(
      Run, format::EventKind::Work,
      [&](size_t I, const Event &Next, int64_t StartNs) {
        return TimedWork{
            &Run.WorkSubjects[I].get(Next.Fields[format::WorkTotals]),
            &Run.Recordings[I].Shapes.get(Next.Fields[format::WorkShape]),
            StartNs, Next.Fields[format::Duration],
            Next.Fields[format::WorkBytes]};
      });
}

llvm::Expected<std::vector<TimedCall>> readCalls(Profile &Run) {
  return readInOrder<TimedCall>(
      Run, format::EventKind::Call,
      [&](size_t I, const Event &Next, int64_t StartNs) {
        return TimedCall{
            &Run.CallSubjects[I].get(Next.Fields[format::CallOperation]),
            StartNs,
            Next.Fields[format::Duration],
            Next.Fields[format::CallBytes],
            format::unzigzag(Next.Fields[format::CallStatus]),
            Next.Thread};
      });
}

} // namespace gpuinstr
