#include "output/text/JobTables.h"

#include "output/FigureText.h"
#include "profile/Collectives.h"
#include "profile/Grouping.h"

#include "llvm/ADT/StringExtras.h"

namespace gpuinstr {
namespace {

using Pair = std::pair<int64_t, int64_t>;

/// Shows traffic as a matrix if that fits the page, and otherwise as a list of
/// pairs, largest first.
TableSection matrix(const std::string &Of,
                    const std::map<Pair, Traffic> &Passed,
                    const std::map<int64_t, std::string> &Names) {
  constexpr size_t WidestGrid = 8;
  TableSection Result{"Bytes between " + Of, {{}}};
  if (Passed.empty())
    return Result;
  if (Names.size() > WidestGrid) {
    std::vector<std::pair<Pair, Traffic>> Sorted(Passed.begin(), Passed.end());
    llvm::stable_sort(Sorted, [](const auto &A, const auto &B) {
      return A.second.Bytes > B.second.Bytes;
    });
    Result.Rows = {{{"bytes", "count"}, "from", "to"}};
    for (const auto &[Ends, Sum] : Sorted)
      Result.Rows.push_back({{bytesText(Sum.Bytes), countText(Sum.Messages)},
                             Names.at(Ends.first),
                             Names.at(Ends.second)});
    return Result;
  }
  Result.Title += ", from each row to each column";
  Result.Rows.front().Figures = {"from"};
  for (const auto &[From, Name] : Names) {
    Result.Rows.front().Figures.push_back(Name);
    TableRow &New = Result.Rows.emplace_back(TableRow{{Name}, "", ""});
    for (const int64_t To : llvm::make_first_range(Names)) {
      const auto Known = Passed.find({From, To});
      New.Figures.push_back(
          Known == Passed.end() ? "." : bytesText(Known->second.Bytes));
    }
  }
  return Result;
}

TableSection rankMatrix(const std::string &Of, const RankMatrix &Passed) {
  std::map<int64_t, std::string> Names;
  for (const Pair &Ends : llvm::make_first_range(Passed))
    for (const int64_t Rank : {Ends.first, Ends.second})
      Names.try_emplace(Rank, "rank " + std::to_string(Rank));
  return matrix(Of, Passed, Names);
}

TableSection leftOutTable(const CollectiveMatrix &Collectives) {
  TableSection Result{
      "Collectives that are missing from the bytes between ranks",
      {{{"calls"}, "", "reason"}}};
  for (const auto &[Reason, Calls] : Collectives.CallsLeftOut)
    Result.Rows.push_back({{countText(Calls)}, "", Reason});
  return Result;
}

} // namespace

TableSection rankTable(const Profile &Run, const Labels &Words) {
  std::map<std::optional<int64_t>, std::vector<const Process *>> Members;
  for (const Process &Proc : Run.Processes)
    Members[Proc.Rank].push_back(&Proc);
  TableSection Result{
      "Ranks, most GPU time first",
      {{{"rank", "wall", "GPU time", "in GPU calls", "in MPI", "calls", "sent"},
        "host",
        "devices"}}};
  for (const Row &Rank : groupRows(Run, Grouping::Rank)) {
    const auto &[Of, Sum] = Rank;
    const std::vector<const Process *> &Own = Members[Of.Rank];
    uint64_t WallNs = 0;
    std::set<std::string> Devices;
    bool IsComplete = true;
    for (const Process *Proc : Own) {
      WallNs = std::max(WallNs, Proc->WallNs);
      IsComplete &= Proc->Complete;
      for (const Device *On : Proc->Devices)
        Devices.insert(Words.device(On, false));
    }
    uint64_t SentBytes = 0;
    for (const auto &[Peer, Part] : Sum.Sent)
      SentBytes += Part.Bytes;
    Result.Rows.push_back(
        {{Of.Rank ? std::to_string(*Of.Rank) : "none", durationText(WallNs),
          figureText(FigureId::DeviceNs, Rank),
          timeText(minus(Sum.HostNs.value_or(0), Sum.MpiNs.value_or(0)),
                   Sum.HostIsEstimate),
          figureText(FigureId::MpiNs, Rank), figureText(FigureId::Calls, Rank),
          Sum.Sent.empty() ? NoValue : bytesText(SentBytes)},
         Own.empty() ? "" : Own.front()->Host,
         (IsComplete ? "" : "(did not finish) ") + llvm::join(Devices, ", ")});
  }
  return Result;
}

TableSection spreadTable(const std::vector<Row> &Rows, const Labels &Words) {
  // Prefer device time, because a launch's host time says little about its
  // work.
  const auto Shown = [](const Row *R) -> const std::optional<Spread> & {
    return R->Sum.DeviceSpread ? R->Sum.DeviceSpread : R->Sum.HostSpread;
  };
  std::vector<const Row *> Sorted;
  for (const Row &ReportRow : Rows)
    if (Shown(&ReportRow))
      Sorted.push_back(&ReportRow);
  llvm::stable_sort(Sorted, [&](const Row *A, const Row *B) {
    return Shown(A)->MaxNs - Shown(A)->MinNs >
           Shown(B)->MaxNs - Shown(B)->MinNs;
  });
  TableSection Result{
      "Time for each rank, most uneven first",
      {{{"min", "mean", "max", "slowest rank", "on"}, "line", "what"}}};
  for (const Row *ReportRow : Sorted) {
    const Spread &Times = *Shown(ReportRow);
    const bool IsEstimate = ReportRow->Sum.DeviceSpread
                                ? ReportRow->Sum.DeviceIsEstimate
                                : ReportRow->Sum.HostIsEstimate;
    Result.Rows.push_back(rowAbout(
        ReportRow->Of,
        {timeText(Times.MinNs, IsEstimate), timeText(Times.MeanNs, IsEstimate),
         timeText(Times.MaxNs, IsEstimate), std::to_string(Times.SlowestRank),
         ReportRow->Sum.DeviceSpread ? "GPU" : "host"},
        Words));
    if (const Location *Scope = ReportRow->Of.Scope) {
      Result.Rows.back() = {Result.Rows.back().Figures, Words.file(*Scope),
                            Scope->Function};
    }
  }
  return Result;
}

std::vector<TableSection> trafficTables(const Profile &Run,
                                        const Labels &Words) {
  std::map<const Device *, int64_t> Numbers;
  for (const Device &Gpu : Run.Devices)
    Numbers.emplace(&Gpu, Numbers.size());
  std::map<Pair, Traffic> Passed;
  std::map<int64_t, std::string> Names;
  TableSection Lines{
      "Copies between devices, by line",
      {{{"time", "calls", "bytes", "GB/s", "through host"}, "line", "route"}}};
  for (const Row &Copy : peerCopies(Run)) {
    const auto &[Of, Sum] = Copy;
    Passed[{Numbers[Of.Source], Numbers[Of.Destination]}].add(
        {Sum.Calls - Sum.Failed, Sum.Bytes.value_or(0)});
    for (const Device *End : {Of.Source, Of.Destination})
      Names[Numbers[End]] = Words.deviceNumber(*End);
    Lines.Rows.push_back(
        {{figureText(FigureId::DeviceNs, Copy),
          figureText(FigureId::Calls, Copy), figureText(FigureId::Bytes, Copy),
          figureText(FigureId::Bandwidth, Copy),
          figureText(FigureId::StagedBytes, Copy)},
         Words.place(Of),
         Names[Numbers[Of.Source]] + " to " + Names[Numbers[Of.Destination]]});
  }
  const CollectiveMatrix Collectives = trafficInCollectives(Run);
  return {rankMatrix("ranks", trafficBetweenRanks(Run)),
          rankMatrix("ranks in collectives", Collectives.Passed),
          leftOutTable(Collectives), matrix("devices", Passed, Names), Lines};
}

} // namespace gpuinstr
