#include "analysis/Pace.h"

#include "profile/Grouping.h"

#include "llvm/ADT/STLExtras.h"

namespace gpuinstr {

std::string fileOf(const Subject &Of) {
  if (!Of.From)
    return "";
  return Of.From->Where.Line ? Of.From->Where.Source : Of.From->Where.Module;
}

Pace PaceKeeper::read(const Profile &Run, uint64_t NowNs) {
  std::map<Key, Row> Lines;
  for (const Row &Own : groupRows(Run, Grouping::Line)) {
    const Key Place{fileOf(Own.Of), Own.Of.From ? Own.Of.From->Where.Line : 0,
                    Own.Of.Kind.value_or(0), Own.Of.Name};
    if (const auto [Known, IsNew] = Lines.try_emplace(Place, Own); !IsNew)
      Known->second.Sum.add(Own.Sum);
  }
  Pace Found;
  Found.IsFirst = !BeforeNs;
  Found.PeriodNs = Found.IsFirst ? Run.recordedNs() : NowNs - BeforeNs;
  BeforeNs = NowNs;
  for (auto &[Place, Line] : Lines) {
    const Totals &Sum = Line.Sum;
    const Counted Now{Sum.Calls, Sum.DeviceNs.value_or(0), Sum.deviceCalls(),
                      Sum.HostNs.value_or(0), Sum.Bytes.value_or(0)};
    // Allocations are followed even while nothing is recorded.
    if (!Now.Calls && !Now.DeviceCalls && !Now.HostNs)
      continue;
    Counted &SoFar = Before[Place];
    Counted Lately;
    for (const auto Field :
         {&Counted::Calls, &Counted::DeviceNs, &Counted::DeviceCalls,
          &Counted::HostNs, &Counted::Bytes})
      SoFar.*Field += Lately.*Field = minus(Now.*Field, SoFar.*Field);
    Found.DeviceNsLately += Lately.DeviceNs;
    Found.Lines.push_back({std::move(Line), SoFar, Lately});
  }
  const auto Rank = [](const LinePace &Own) {
    return std::tuple(Own.Lately.DeviceNs, Own.Lately.HostNs,
                      Own.SoFar.DeviceNs);
  };
  llvm::stable_sort(Found.Lines, [&](const LinePace &A, const LinePace &B) {
    return Rank(A) > Rank(B);
  });
  return Found;
}

} // namespace gpuinstr
