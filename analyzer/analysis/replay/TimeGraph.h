// A run as a graph of moments. Each moment comes as soon as all its edges
// allow, so the recorded delays give the recorded times, and other delays a
// prediction.
#ifndef GPUINSTR_ANALYZER_ANALYSIS_REPLAY_TIMEGRAPH_H
#define GPUINSTR_ANALYZER_ANALYSIS_REPLAY_TIMEGRAPH_H

#include "analysis/replay/UsualTimes.h"

#include "llvm/ADT/DenseMap.h"
#include "llvm/ADT/Sequence.h"

namespace gpuinstr {

class TimeGraph {
public:
  /// The start and end of each step come first, then those of each process.
  using Moment = uint32_t;
  static Moment startOf(StepId Id) { return 2 * Id; }
  static Moment endOf(StepId Id) { return 2 * Id + 1; }

  struct Edge {
    enum class Kind : uint8_t {
      /// The program's own code, from the end of a call.
      HostCode,
      /// A step's own time, from its start to its end.
      Own,
      /// From the start of a call to that of its work.
      Launch,
      /// From the end of some work to the start of later work.
      Order,
      /// From what a call waits for to the end of that call.
      Wait,
      /// Between threads, processes or ranks.
      Other
    };

    Moment From;
    Kind Is;
  };
  /// The delay of each edge. Dropped takes the edge away.
  using Delays = std::vector<int64_t>;
  static constexpr int64_t Dropped = INT64_MIN / 4;

  /// Run must be for a replay. Time that went on counters is left out.
  explicit TimeGraph(const Steps &Run);

  const Steps &steps() const { return Run; }
  const UsualTimes &usual(const Step &Own) const {
    return Usual[Run.processOf(Own)];
  }
  const Delays &recorded() const { return Recorded; }
  const std::vector<Edge> &edges() const { return Edges; }
  /// The indices of the edges that lead to a moment.
  auto edgesTo(Moment To) const {
    return llvm::seq(FirstEdges[To], FirstEdges[To + 1]);
  }

  /// When the last process would end, from the start of the run.
  int64_t endNs(const Delays &Given) const;

private:
  Moment startOfProcess(size_t Process) const {
    return startOf(Run.All.size() + Process);
  }
  void add(Moment From, Edge::Kind Is, int64_t DelayNs);
  void finishMoment() { FirstEdges.push_back(Edges.size()); }
  /// Shortens the edges of the unfinished moment towards WarmNs.
  void warmUp(int64_t WarmNs);
  void addHostCode(size_t Process, StepId After, uint64_t UntilNs);
  void addCallEnd(StepId Id, llvm::ArrayRef<std::pair<StepId, StepId>> Awaited);
  void addWorkStart(StepId Id,
                    llvm::ArrayRef<std::pair<StepId, StepId>> Awaited);
  void addProcess(size_t Process, llvm::ArrayRef<StepId> LastWork);
  void sortMoments();

  const Steps &Run;
  std::vector<UsualTimes> Usual;
  /// For each member of a meeting, the meeting's index.
  llvm::DenseMap<StepId, uint32_t> MeetingOf;
  std::vector<uint64_t> MeetingNs;
  std::vector<size_t> FirstEdges = {0};
  std::vector<Edge> Edges;
  Delays Recorded;
  /// Each moment comes after those that it depends on.
  std::vector<Moment> Order;
  /// The first moment of all, at time 0.
  Moment Origin;
};

} // namespace gpuinstr

#endif
