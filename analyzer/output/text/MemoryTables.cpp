#include "output/text/MemoryTables.h"

#include "output/FigureText.h"

#include "llvm/ADT/STLExtras.h"

namespace gpuinstr {
namespace {

/// Returns the rows for which Weight is not 0, largest first.
template <typename Weigh>
std::vector<const Row *> heaviest(const std::vector<Row> &Lines, Weigh Weight) {
  std::vector<const Row *> Chosen;
  for (const Row &Line : Lines)
    if (Weight(Line.Sum))
      Chosen.push_back(&Line);
  llvm::stable_sort(Chosen, [&](const Row *A, const Row *B) {
    return Weight(A->Sum) > Weight(B->Sum);
  });
  return Chosen;
}

} // namespace

std::vector<TableRow> peakMemoryTable(const std::vector<Row> &Lines,
                                      const Labels &Words) {
  std::vector<TableRow> Table = {
      {{"at peak", "calls", "never freed"}, "line", "what"}};
  for (const Row *Line : heaviest(Lines, [](const Totals &Sum) {
         return std::max(Sum.PeakBytes, Sum.UnfreedBytes).value_or(0);
       }))
    Table.push_back({{figureText(FigureId::PeakBytes, *Line),
                      figureText(FigureId::Calls, *Line),
                      Line->Sum.UnfreedBytes > 0U
                          ? figureText(FigureId::UnfreedBytes, *Line)
                          : NoValue},
                     Words.place(Line->Of),
                     Labels::what(Line->Of)});
  return Table;
}

std::vector<TableRow> managedMemoryTable(const std::vector<Row> &Lines,
                                         const Labels &Words) {
  std::vector<TableRow> Table = {
      {{"time", "to GPU", "to host", "GPU faults", "CPU faults"},
       "line",
       "what"}};
  for (const Row *Line : heaviest(Lines, [](const Totals &Sum) {
         return Sum.MigrationNs.value_or(0) + Sum.GpuFaults.value_or(0) +
                Sum.CpuFaults.value_or(0);
       })) {
    TableRow &New = Table.emplace_back(
        TableRow{{}, Words.place(Line->Of), Labels::what(Line->Of)});
    for (const FigureId Id :
         {FigureId::MigrationNs, FigureId::MigratedToDeviceBytes,
          FigureId::MigratedToHostBytes, FigureId::GpuFaults,
          FigureId::CpuFaults})
      New.Figures.push_back(figureText(Id, *Line));
  }
  return Table;
}

} // namespace gpuinstr
