#include "model/Clocks.h"

#include "llvm/ADT/STLExtras.h"

namespace gpuinstr {
namespace {

/// One clock, read by two processes, may differ by less than this.
constexpr int64_t ToleranceNs = 5000;
constexpr int64_t FarthestShiftNs = int64_t{1} << 60;

int64_t bounded(int64_t Ns) {
  return std::clamp(Ns, -FarthestShiftNs, FarthestShiftNs);
}

/// The processes of a host share one, unless their messages show otherwise.
std::vector<uint32_t> clockOfEach(const Profile &Run,
                                  const ClockBounds &Bounds) {
  std::set<std::string> Divided;
  for (const auto &[Pair, Ns] : Bounds.LeastNs)
    if (const std::string &Host = Run.Processes[Pair.first].Host;
        Ns > ToleranceNs && Host == Run.Processes[Pair.second].Host)
      Divided.insert(Host);
  std::map<std::tuple<std::string, std::string, int64_t>, uint32_t> Known;
  std::vector<uint32_t> Clocks;
  Clocks.reserve(Run.Processes.size());
  for (const Process &Next : Run.Processes)
    Clocks.push_back(
        Known
            .try_emplace(
                {Next.RunId, Next.Host,
                 Divided.count(Next.Host) ? Next.Rank.value_or(-1) : 0},
                Known.size())
            .first->second);
  return Clocks;
}

/// Returns the largest shift.
uint64_t shiftClocks(Profile &Run, const ClockBounds &Bounds,
                     std::vector<Message> &Messages) {
  const std::vector<uint32_t> Clocks = clockOfEach(Run, Bounds);
  ClockBounds Between;
  for (const auto &[Pair, Ns] : Bounds.LeastNs)
    if (Clocks[Pair.first] != Clocks[Pair.second])
      Between.add(Clocks[Pair.first], Clocks[Pair.second], Ns);
  const std::vector<int64_t> Shifts =
      findShifts(*llvm::max_element(Clocks) + 1, Between);
  const uint64_t OldStart = Run.startUnixNs();
  uint64_t Largest = 0;
  for (size_t I = 0; I < Clocks.size(); ++I) {
    Run.Processes[I].StartUnixNs = Run.Recordings[I].Header.StartUnixNs +=
        Shifts[Clocks[I]];
    Largest = std::max<uint64_t>(Largest, std::abs(Shifts[Clocks[I]]));
  }
  Run.findStart();
  const uint64_t Rebase = OldStart - Run.startUnixNs();
  for (Message &Next : Messages)
    for (MessageEnd *End : {&Next.Send, &Next.Receive})
      for (uint64_t *Ns : {&End->StartNs, &End->EndNs})
        *Ns += Rebase + Shifts[Clocks[End->ProcessIndex]];
  return Largest;
}

/// Follows each process through its sends and arrivals, as far as the sends
/// that it waits for have been passed.
class CausalWalk {
public:
  CausalWalk(size_t Processes, const std::vector<Message> &Messages)
      : Messages(Messages), Steps(Processes), States(Messages.size()),
        Points(Processes) {
    for (size_t I = 0; I < Messages.size(); ++I) {
      const Message &Next = Messages[I];
      Points[Next.Send.ProcessIndex].push_back({Next.Send.StartNs, 2 * I + 1});
      Points[Next.Receive.ProcessIndex].push_back({Next.Receive.EndNs, 2 * I});
    }
    // The earliest is last. Of one moment, arrivals come first: their step
    // moves it.
    for (std::vector<Point> &Own : Points)
      llvm::sort(Own, [](const Point &A, const Point &B) {
        return std::pair(A.first, A.second % 2) >
               std::pair(B.first, B.second % 2);
      });
  }

  void run() {
    for (uint32_t First = 0; First < Points.size(); ++First)
      Ready.push_back(First);
    for (uint32_t Stuck = 0; Stuck < Points.size();) {
      if (!Ready.empty()) {
        advance(Ready.pop_back_val());
      } else if (Points[Stuck].empty()) {
        ++Stuck;
      } else {
        States[Points[Stuck].back().second / 2] = State::Dropped;
        Ready.push_back(Stuck);
      }
    }
  }

  bool isDropped(size_t Index) const { return States[Index] == State::Dropped; }
  std::vector<ClockSteps> takeSteps() { return std::move(Steps); }

private:
  enum class State : uint8_t { Unsent, Awaited, Sent, Dropped };
  /// A time; and twice a message's index, plus one for its sending.
  using Point = std::pair<uint64_t, size_t>;

  void advance(uint32_t Process) {
    for (std::vector<Point> &Own = Points[Process]; !Own.empty();
         Own.pop_back()) {
      const auto [Ns, Which] = Own.back();
      const Message &Passed = Messages[Which / 2];
      State &Is = States[Which / 2];
      if (Is == State::Dropped)
        continue;
      if (Which % 2) {
        if (std::exchange(Is, State::Sent) == State::Awaited)
          Ready.push_back(Passed.Receive.ProcessIndex);
      } else if (Is != State::Sent) {
        Is = State::Awaited;
        return;
      } else if (const uint64_t SentNs =
                     Steps[Passed.Send.ProcessIndex].apply(Passed.Send.StartNs);
                 Steps[Process].apply(Ns) <= SentNs) {
        Steps[Process].List.push_back({Ns, SentNs + 1 - Ns});
      }
    }
  }

  const std::vector<Message> &Messages;
  std::vector<ClockSteps> Steps;
  std::vector<State> States;
  std::vector<std::vector<Point>> Points;
  llvm::SmallVector<uint32_t> Ready;
};

std::string millisecondsText(uint64_t Ns) {
  return std::to_string(Ns / 1'000'000) + "." +
         std::to_string(1000 + Ns / 1000 % 1000).substr(1) + " ms";
}

} // namespace

std::vector<int64_t> findShifts(size_t Clocks, const ClockBounds &Bounds) {
  std::vector<int64_t> Shifts(Clocks);
  if (llvm::all_of(Bounds.LeastNs,
                   [](const auto &B) { return B.second <= ToleranceNs; }))
    return Shifts;
  // Bellman and Ford's method, which with drift would never end.
  constexpr size_t MostSteps = 50'000'000;
  const size_t Rounds =
      std::clamp<size_t>(MostSteps / Bounds.LeastNs.size(), 1, Clocks);
  bool Moved = true;
  for (size_t Round = 0; Round < Rounds && std::exchange(Moved, false); ++Round)
    for (const auto &[Pair, Ns] : Bounds.LeastNs)
      if (const int64_t Least = bounded(Shifts[Pair.first] + Ns);
          Shifts[Pair.second] < Least) {
        Shifts[Pair.second] = Least;
        Moved = true;
      }
  std::vector<int64_t> Sorted = Shifts;
  llvm::sort(Sorted);
  for (int64_t &Next : Shifts)
    Next -= Sorted[(Clocks - 1) / 2];
  // That leaves some messages taking no time at all. So each clock goes back to
  // where it was if it can, and else to the middle of its bounds.
  std::vector<std::vector<std::pair<uint32_t, int64_t>>> Lower(Clocks);
  auto Upper = Lower;
  for (const auto &[Pair, Ns] : Bounds.LeastNs) {
    Lower[Pair.second].emplace_back(Pair.first, Ns);
    Upper[Pair.first].emplace_back(Pair.second, Ns);
  }
  constexpr unsigned CentringRounds = 8;
  for (size_t Turn = 0; Turn < CentringRounds * Clocks; ++Turn) {
    const size_t Own = Turn % Clocks;
    int64_t Low = -FarthestShiftNs;
    int64_t High = FarthestShiftNs;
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

std::vector<ClockSteps> findSteps(size_t Processes,
                                  std::vector<Message> &Messages) {
  if (llvm::all_of(Messages, [](const Message &M) {
        return M.Receive.EndNs > M.Send.StartNs;
      }))
    return std::vector<ClockSteps>(Processes);
  CausalWalk Walk(Processes, Messages);
  Walk.run();
  std::vector<ClockSteps> Steps = Walk.takeSteps();
  size_t Kept = 0;
  for (size_t I = 0; I < Messages.size(); ++I) {
    for (MessageEnd *End : {&Messages[I].Send, &Messages[I].Receive})
      for (uint64_t *Ns : {&End->StartNs, &End->EndNs})
        *Ns = Steps[End->ProcessIndex].apply(*Ns);
    if (!Walk.isDropped(I))
      Messages[Kept++] = Messages[I];
  }
  Messages.resize(Kept);
  return Steps;
}

uint64_t alignClocks(Profile &Run, ClockBounds Bounds,
                     std::vector<Message> &Messages) {
  for (const Message &Next : Messages)
    Bounds.add(Next.Send, Next.Receive);
  if (Bounds.LeastNs.empty())
    return 0;
  if (const uint64_t Ns = shiftClocks(Run, Bounds, Messages))
    Run.note("the ranks' clocks disagreed, and were moved by up to " +
             millisecondsText(Ns) +
             " so that no message arrives before it was sent");
  const size_t Before = Messages.size();
  std::vector<ClockSteps> Steps = findSteps(Run.Processes.size(), Messages);
  uint64_t Largest = 0;
  for (auto [Source, Own] : llvm::zip(Run.Recordings, Steps)) {
    if (Own.List.empty())
      continue;
    Largest = std::max(Largest, Own.List.back().AddedNs);
    const uint64_t Zero = Run.zeroOf(Source);
    for (ClockSteps::Step &Next : Own.List)
      Next.AtNs += Zero;
    Source.Steps = std::move(Own);
  }
  if (Largest > ToleranceNs)
    Run.note(
        "the ranks' clocks drifted apart, so some were set forward on the way, "
        "which lengthens a rank's events by up to " +
        millisecondsText(Largest) + " in all");
  return 2 * (Before - Messages.size());
}

} // namespace gpuinstr
