#include "model/Timeline.h"

#include "llvm/ADT/STLExtras.h"

namespace gpuinstr {

llvm::Expected<std::vector<TimedWork>> readTimeline(Profile &Run) {
  if (llvm::none_of(Run.Processes, [](const Process &P) {
        return P.Mode == format::Mode::Trace;
      }))
    return llvm::createStringError("this run kept totals only; run it with "
                                   "GPUINSTR_MODE=trace for events");
  std::vector<TimedWork> Timeline;
  for (size_t I = 0; I < Run.Recordings.size(); ++I) {
    const Recording &Source = Run.Recordings[I];
    const ById<Subject> &Subjects = Run.WorkSubjects[I];
    const uint64_t Zero = Run.zeroOf(Source);
    if (llvm::Error Damage = forEachEvent(Source, [&](const Event &Next) {
          if (Next.Kind == format::EventKind::Work)
            Timeline.push_back(
                {&Subjects.get(Next.Fields[format::WorkTotals]),
                 &Source.Shapes.get(Next.Fields[format::WorkShape]),
                 static_cast<int64_t>(Next.StartNs - Zero),
                 Next.Fields[format::Duration],
                 Next.Fields[format::WorkBytes]});
        }))
      Run.note(llvm::toString(std::move(Damage)));
  }
  llvm::stable_sort(Timeline, [](const TimedWork &A, const TimedWork &B) {
    return A.StartNs < B.StartNs;
  });
  return Timeline;
}

} // namespace gpuinstr
