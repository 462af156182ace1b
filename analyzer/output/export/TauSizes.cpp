#include "output/export/TauSizes.h"

#include "output/export/TauNames.h"
#include "recording/Progress.h"

namespace gpuinstr::tau {
namespace {

using NodesByRank = std::map<int64_t, size_t>;

ThreadKey threadOfStream(const Stream *On) {
  return On ? uint64_t{On->Id} + 1 : UINT64_MAX;
}

/// The events that count a message. ParaProf draws its communication matrix
/// from those that name the receiver's node.
std::vector<std::string> eventsOfMessage(bool IsSent, int64_t Peer,
                                         const NodesByRank &Nodes) {
  std::vector<std::string> Names = {messageEvent(IsSent)};
  if (const auto Node = Nodes.find(Peer); IsSent && Node != Nodes.end())
    Names.push_back("Message size sent to node " +
                    std::to_string(Node->second));
  return Names;
}

/// Counts and means always come from the totals, as the report's do. The
/// recorded events supply the spread where they add up to those totals.
class ProcessSizes {
public:
  explicit ProcessSizes(const NodesByRank &Nodes) : Nodes(Nodes) {}

  void addRow(const Row &ReportRow) {
    const auto &[Of, Sum] = ReportRow;
    const ThreadKey Thread = threadOfWork(ReportRow);
    if (const std::string Name = sizeEventOf(Of); !Name.empty() && Sum.Bytes) {
      addTotal(Thread, Name, minus(Sum.Calls, Sum.Failed), *Sum.Bytes);
      if (Thread == HostThread)
        SizedOnHost.insert(Of.From);
    }
    if (Of.Means.Family != ApiFamily::Mpi)
      return;
    for (const bool IsSent : {true, false})
      for (const auto &[Peer, Passed] : IsSent ? Sum.Sent : Sum.Received)
        for (const std::string &Name : eventsOfMessage(IsSent, Peer, Nodes))
          addTotal(HostThread, Name, Passed.Messages, Passed.Bytes);
  }

  std::map<ThreadKey, SizeEvents> finish(const Process &Owner) {
    if (!HasMeans)
      return std::move(Threads);
    SizesByEvent Singles = singleSizes(Owner);
    for (auto &[Thread, Events] : Threads)
      for (auto &[Name, Event] : Events)
        if (const Sizes &Single = Singles[{Thread, Name}];
            Single.Samples == Event.Values.Samples &&
            Single.Bytes == Event.Values.Bytes)
          Event = {Single};
    return std::move(Threads);
  }

private:
  using SizesByEvent = std::map<std::pair<ThreadKey, std::string>, Sizes>;

  void addTotal(ThreadKey Thread, const std::string &Name, uint64_t Samples,
                uint64_t Bytes) {
    if (!Samples)
      return;
    SizeEvent &Event = Threads[Thread][Name];
    Event.Values.add(Sizes::ofMean(Samples, Bytes));
    Event.IsFromMeans |= Samples > 1 && Bytes;
    HasMeans |= Event.IsFromMeans;
  }

  SizesByEvent singleSizes(const Process &Owner) const {
    const RecordedSizes Read = readSizes(Owner);
    SizesByEvent Found;
    for (const auto &[Id, Single] : Read.Calls)
      if (const Subject &Of = Owner.CallSubjects.get(Id);
          SizedOnHost.count(Of.From))
        Found[{HostThread, sizeEventOf(Of)}].add(Single);
    for (const auto &[Id, Single] : Read.Work) {
      const Subject &Of = Owner.WorkSubjects.get(Id);
      Found[{threadOfStream(Of.OnStream), sizeEventOf(Of)}].add(Single);
    }
    for (const bool IsSent : {true, false})
      for (const auto &[Peer, Single] : IsSent ? Read.Sent : Read.Received)
        for (const std::string &Name : eventsOfMessage(IsSent, Peer, Nodes))
          Found[{HostThread, Name}].add(Single);
    return Found;
  }

  const NodesByRank &Nodes;
  std::map<ThreadKey, SizeEvents> Threads;
  /// The operations whose sizes are those of their calls, because they have no
  /// timed work. Each operation has an Origin of its own.
  std::set<const Origin *> SizedOnHost;
  bool HasMeans = false;
};

} // namespace

ThreadKey threadOfWork(const Row &ReportRow) {
  return ReportRow.Sum.DeviceNs || ReportRow.Sum.Profiled
             ? threadOfStream(ReportRow.Of.OnStream)
             : HostThread;
}

std::map<const Process *, std::map<ThreadKey, SizeEvents>>
sizeEventsOf(const Profile &Run) {
  NodesByRank Nodes;
  for (const auto &[Node, Owner] : llvm::enumerate(Run.Processes))
    if (Owner.Rank)
      Nodes.try_emplace(*Owner.Rank, Node);
  std::map<const Process *, ProcessSizes> Gathered;
  for (const Row &ReportRow : Run.Rows)
    Gathered.try_emplace(ReportRow.Of.In, Nodes)
        .first->second.addRow(ReportRow);
  std::map<const Process *, std::map<ThreadKey, SizeEvents>> Events;
  Progress Meter("reading sizes", Gathered.size());
  for (auto &[Owner, Own] : Gathered) {
    Meter.advance();
    Events[Owner] = Own.finish(*Owner);
  }
  return Events;
}

} // namespace gpuinstr::tau
