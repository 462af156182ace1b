#include "trace/Drift.h"

#include "support/Invariant.h"
#include "trace/Clocks.h"

#include "llvm/ADT/STLExtras.h"

#include <deque>

namespace gpuinstr {
namespace {

/// The processes that can go on. Neighbouring ranks tend to exchange messages,
/// so a group of neighbours is served until all of them pause. That keeps their
/// data in the processor's cache.
class ReadyProcesses {
public:
  explicit ReadyProcesses(size_t Processes)
      : ByGroup(Processes / GroupSize + 1) {}

  bool empty() const { return Groups.empty(); }
  void add(uint32_t Process) {
    const uint32_t Group = Process / GroupSize;
    if (ByGroup[Group].empty()) {
      if (Group == Served)
        Groups.push_front(Group);
      else
        Groups.push_back(Group);
    }
    ByGroup[Group].push_back(Process);
  }
  uint32_t take() {
    Served = Groups.front();
    if (ByGroup[Served].size() == 1)
      Groups.pop_front();
    return ByGroup[Served].pop_back_val();
  }

private:
  static constexpr uint32_t GroupSize = 64;

  std::vector<llvm::SmallVector<uint32_t>> ByGroup;
  /// The groups that have a ready process, in the order in which they are
  /// served.
  std::deque<uint32_t> Groups;
  uint32_t Served = 0;
};

/// Follows each process through its sends and arrivals in order of time. A
/// process pauses at an arrival until the walk has passed that message's send.
class CausalWalk {
public:
  CausalWalk(const MessageStore &Messages, llvm::ArrayRef<int64_t> ShiftNs)
      : States(Messages.size(), {0, Unsent}), Ready(ShiftNs.size()) {
    Result.Steps.resize(ShiftNs.size());
    Points.reserve(ShiftNs.size());
    std::vector<Point> Own;
    std::vector<Point> Spare;
    for (size_t Process = 0; Process < ShiftNs.size(); ++Process) {
      Own.clear();
      const auto Shifted = [&](uint64_t Ns) -> uint64_t {
        return std::clamp<int64_t>(static_cast<int64_t>(Ns) + ShiftNs[Process],
                                   0, FarthestNs);
      };
      // Arrivals are added first, so that they stay ahead of a send at the same
      // time, which their step has to move.
      Messages.forEachArrivalTime(Process, [&](uint64_t Index, uint64_t Ns) {
        Own.push_back({Shifted(Ns), 2 * Index});
      });
      Messages.forEachSendTime(Process, [&](uint64_t Index, uint64_t Ns) {
        Own.push_back({Shifted(Ns), 2 * Index + 1});
      });
      sortByTime(Own, Spare);
      Points.emplace_back(Own.size(), [&](size_t I) { return Own[I]; });
      Cursors.push_back({PackedRows<2>::Reader(Points.back())});
      Cursors.back().advance();
    }
  }

  Drift run() {
    for (uint32_t Process = 0; Process < Cursors.size(); ++Process)
      Ready.add(Process);
    for (uint32_t Stuck = 0; Stuck < Cursors.size();) {
      if (!Ready.empty()) {
        advance(Ready.take());
      } else if (Cursors[Stuck].HasEnded) {
        Result.Steps[Stuck++].shrink();
      } else {
        const uint64_t Index = Cursors[Stuck].Rows.row()[1] / 2;
        States[Index].Is = Dropped;
        Result.Dropped.push_back(Index);
        Ready.add(Stuck);
      }
    }
    llvm::sort(Result.Dropped);
    return std::move(Result);
  }

private:
  /// A time, and twice a message's index plus one for its send.
  using Point = PackedRows<2>::Values;
  enum Stage : uint8_t { Unsent, Awaited, Sent, Dropped };
  struct State {
    /// If it is awaited, the process that waits. If it is sent, the corrected
    /// time.
    uint64_t Value : 62;
    Stage Is : 2;
  };
  struct Cursor {
    PackedRows<2>::Reader Rows;
    bool HasEnded = false;
    uint64_t AddedNs = 0;

    void advance() { HasEnded = !Rows.advance(); }
  };

  /// A stable sort that is quick here, because each route is nearly in order
  /// already.
  static void sortByTime(std::vector<Point> &All, std::vector<Point> &Spare) {
    const auto IsEarlier = [](const Point &A, const Point &B) {
      return A[0] < B[0];
    };
    while (!llvm::is_sorted(All, IsEarlier)) {
      Spare.resize(All.size());
      auto Out = Spare.begin();
      for (auto First = All.begin(); First != All.end();) {
        const auto Second = std::is_sorted_until(First, All.end(), IsEarlier);
        const auto End = std::is_sorted_until(Second, All.end(), IsEarlier);
        Out = std::merge(First, Second, Second, End, Out, IsEarlier);
        First = End;
      }
      All.swap(Spare);
    }
  }

  void advance(uint32_t Process) {
    for (Cursor &Own = Cursors[Process]; !Own.HasEnded; Own.advance()) {
      const auto [Ns, Which] = Own.Rows.row();
      State &Passed = States[Which / 2];
      // With many processes, the route's next messages are not in the cache.
      __builtin_prefetch(&States[std::min(Which / 2 + 8, States.size() - 1)]);
      if (Passed.Is == Dropped)
        continue;
      if (Which % 2) {
        if (Passed.Is == Awaited)
          Ready.add(Passed.Value);
        Passed = {std::min<uint64_t>(Ns + Own.AddedNs, FarthestNs), Sent};
      } else if (Passed.Is != Sent) {
        Passed = {Process, Awaited};
        return;
      } else if (Ns + Own.AddedNs <= Passed.Value) {
        Own.AddedNs = Passed.Value + 1 - Ns;
        Result.Steps[Process].add(Ns, Own.AddedNs);
      }
    }
  }

  std::vector<State> States;
  std::vector<PackedRows<2>> Points;
  std::vector<Cursor> Cursors;
  ReadyProcesses Ready;
  Drift Result;
};

} // namespace

void ClockSteps::add(uint64_t AtNs, uint64_t AddedNs) {
  invariant(Steps.empty() ||
                (Steps.back().AtNs <= AtNs && totalNs() <= AddedNs),
            "a clock is only ever set forward");
  // Doubling would leave too much unused in a job with millions of steps.
  if (Steps.size() == Steps.capacity())
    Steps.reserve(Steps.size() + Steps.size() / 4 + 4);
  Steps.push_back({AtNs, AddedNs});
}

size_t ClockSteps::stepsUpTo(uint64_t Ns, size_t Hint) const {
  constexpr size_t Near = 4;
  const auto IsPast = [Ns](const Step &Made) { return Made.AtNs <= Ns; };
  llvm::ArrayRef<Step> Searched = Steps;
  if (Hint + Near < Steps.size() && IsPast(Steps[Hint]) &&
      !IsPast(Steps[Hint + Near]))
    Searched = Searched.slice(Hint, Near);
  return llvm::partition_point(Searched, IsPast) - Steps.data();
}

Drift findDrift(const MessageStore &Messages, llvm::ArrayRef<int64_t> ShiftNs) {
  return CausalWalk(Messages, ShiftNs).run();
}

} // namespace gpuinstr
