#include "trace/Clocks.h"

#include "llvm/ADT/STLExtras.h"

namespace gpuinstr {
namespace {

int64_t bounded(int64_t Ns) { return std::clamp(Ns, -FarthestNs, FarthestNs); }

std::vector<uint32_t> clockOfEach(const Profile &Run,
                                  const ClockBounds &Bounds) {
  std::set<std::string> Divided;
  for (const auto &[Pair, Ns] : Bounds.LeastNs)
    if (const std::string &Host = Run.Processes[Pair.first].Host;
        Ns > ClockToleranceNs && Host == Run.Processes[Pair.second].Host)
      Divided.insert(Host);
  std::map<std::tuple<std::string, std::string, int64_t>, uint32_t> Known;
  std::vector<uint32_t> Clocks;
  Clocks.reserve(Run.Processes.size());
  for (const Process &Proc : Run.Processes)
    Clocks.push_back(
        Known
            .try_emplace(
                {Proc.RunId, Proc.Host,
                 Divided.count(Proc.Host) ? Proc.Rank.value_or(-1) : 0},
                Known.size())
            .first->second);
  return Clocks;
}

} // namespace

std::vector<int64_t> findShifts(size_t Clocks, const ClockBounds &Bounds) {
  std::vector<int64_t> Shifts(Clocks);
  if (llvm::all_of(Bounds.LeastNs,
                   [](const auto &B) { return B.second <= ClockToleranceNs; }))
    return Shifts;
  // With drift the result depends on the order of the bounds, so that is fixed.
  std::vector<std::pair<std::pair<uint32_t, uint32_t>, int64_t>> InOrder(
      Bounds.LeastNs.begin(), Bounds.LeastNs.end());
  llvm::sort(InOrder);
  // This is the Bellman-Ford algorithm. With drift it never settles, so it is
  // cut off.
  constexpr size_t MostSteps = 50'000'000;
  const size_t Rounds =
      std::clamp<size_t>(MostSteps / InOrder.size(), 1, Clocks);
  bool Moved = true;
  for (size_t Round = 0; Round < Rounds && std::exchange(Moved, false); ++Round)
    for (const auto &[Pair, Ns] : InOrder)
      if (const int64_t Least = bounded(Shifts[Pair.first] + Ns);
          Shifts[Pair.second] < Least) {
        Shifts[Pair.second] = Least;
        Moved = true;
      }
  std::vector<int64_t> Sorted = Shifts;
  llvm::sort(Sorted);
  for (int64_t &Shift : Shifts)
    Shift -= Sorted[(Clocks - 1) / 2];
  // That leaves some messages taking no time at all. So each clock goes back to
  // where it was if it can, and else to the middle of its bounds.
  std::vector<std::vector<std::pair<uint32_t, int64_t>>> Lower(Clocks);
  auto Upper = Lower;
  for (const auto &[Pair, Ns] : InOrder) {
    Lower[Pair.second].emplace_back(Pair.first, Ns);
    Upper[Pair.first].emplace_back(Pair.second, Ns);
  }
  constexpr unsigned CentringRounds = 8;
  for (size_t Turn = 0; Turn < CentringRounds * Clocks; ++Turn) {
    const size_t Own = Turn % Clocks;
    int64_t Low = -FarthestNs;
    int64_t High = FarthestNs;
    for (const auto &[Other, Ns] : Lower[Own])
      Low = std::max(Low, bounded(Shifts[Other] + Ns));
    for (const auto &[Other, Ns] : Upper[Own])
      High = std::min(High, bounded(Shifts[Other] - Ns));
    Shifts[Own] = Low <= 0 && High >= 0 ? 0
                  : Lower[Own].empty()  ? High
                  : Upper[Own].empty()  ? Low
                                        : (Low + High) / 2;
  }
  return Shifts;
}

std::vector<int64_t> findProcessShifts(const Profile &Run,
                                       const ClockBounds &Bounds) {
  const std::vector<uint32_t> Clocks = clockOfEach(Run, Bounds);
  ClockBounds Between;
  for (const auto &[Pair, Ns] : Bounds.LeastNs)
    if (Clocks[Pair.first] != Clocks[Pair.second])
      Between.add(Clocks[Pair.first], Clocks[Pair.second], Ns);
  const std::vector<int64_t> ByClock =
      findShifts(*llvm::max_element(Clocks) + 1, Between);
  std::vector<int64_t> Shifts;
  Shifts.reserve(Clocks.size());
  for (const uint32_t Clock : Clocks)
    Shifts.push_back(ByClock[Clock]);
  return Shifts;
}

} // namespace gpuinstr
