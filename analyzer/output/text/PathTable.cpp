#include "output/text/PathTable.h"

namespace gpuinstr {
namespace {

std::string hostCodeText(const PathShare &Share, bool IsWhole,
                         const Labels &Words) {
  if (Share.Of && Share.Until &&
      Share.Of->From->Where.SameLine == Share.Until->From->Where.SameLine)
    return "host code between this line's calls";
  if (Share.Until)
    return std::string(Share.Of  ? "host code"
                       : IsWhole ? "host code from the start"
                                 : "host code from the start of the events") +
           " until " + Words.place(*Share.Until);
  if (!Share.Of)
    return "outside the profiled processes";
  return IsWhole ? "host code until the exit"
                 : "host code until the end of the events";
}

TableRow rowFor(const PathShare &Share, std::vector<std::string> Figures,
                bool IsWhole, const Labels &Words) {
  using Kind = PathShare::Kind;
  if (Share.Is == Kind::Unknown)
    return {std::move(Figures), "",
            "unknown, because events are missing or recording was stopped"};
  if (Share.Is == Kind::Counters)
    return {std::move(Figures), "", "collecting counters"};
  if (Share.Is == Kind::Host)
    return {std::move(Figures), Share.Of ? Words.place(*Share.Of) : "",
            hostCodeText(Share, IsWhole, Words)};
  TableRow Result = rowAbout(*Share.Of, std::move(Figures), Words);
  if (Share.Is == Kind::Latency)
    Result.Remark = ", about to start";
  else if (Share.Is == Kind::Call && Result.Among)
    Result.Remark = ", being launched";
  else if (Share.Is == Kind::Call)
    Result.What = Labels::call(*Share.Of);
  return Result;
}

} // namespace

TableSection criticalPathTable(const CriticalPath &Path, uint64_t WallNs,
                               const Labels &Words) {
  TableSection Table{"Wall time by line, along the critical path",
                     {{{"time", "of wall"}, "line", "what"}}};
  const bool IsWhole = llvm::none_of(Path.Shares, [](const PathShare &Share) {
    return Share.Is == PathShare::Kind::Unknown;
  });
  for (const PathShare &Share : Path.Shares)
    Table.Rows.push_back(rowFor(
        Share, {durationText(Share.WallNs), percentText(Share.WallNs, WallNs)},
        IsWhole, Words));
  return Table;
}

} // namespace gpuinstr
