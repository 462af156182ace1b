#include "views/MemoryTables.h"

#include "views/Text.h"

#include "llvm/ADT/STLExtras.h"

namespace gpuinstr {
namespace {

/// The rows that have any weight, heaviest first.
template <typename Weigh>
std::vector<const Row *> heaviest(const std::vector<Row> &Lines, Weigh Weight) {
  std::vector<const Row *> Chosen;
  for (const Row &Next : Lines)
    if (Next.Sum.Memory && Weight(*Next.Sum.Memory))
      Chosen.push_back(&Next);
  llvm::stable_sort(Chosen, [&](const Row *A, const Row *B) {
    return Weight(*A->Sum.Memory) > Weight(*B->Sum.Memory);
  });
  return Chosen;
}

} // namespace

std::vector<TableRow> peakMemoryTable(const std::vector<Row> &Lines,
                                      const Labels &Words) {
  std::vector<TableRow> Table = {
      {{"at peak", "calls", "never freed"}, "line", "what"}};
  for (const Row *Next : heaviest(Lines, [](const HeldMemory &Held) {
         return std::max(Held.BytesAtPeak, Held.UnfreedBytes);
       })) {
    const HeldMemory &Held = *Next->Sum.Memory;
    Table.push_back(
        {{bytesText(Held.BytesAtPeak), countText(Next->Sum.Calls),
          Held.UnfreedBytes ? bytesText(Held.UnfreedBytes) : NoValue},
         Words.place(Next->Of),
         Labels::what(Next->Of)});
  }
  return Table;
}

std::vector<TableRow> managedMemoryTable(const std::vector<Row> &Lines,
                                         const Labels &Words) {
  std::vector<TableRow> Table = {
      {{"time", "to GPU", "to host", "GPU faults", "CPU faults"},
       "line",
       "what"}};
  for (const Row *Next : heaviest(Lines, [](const HeldMemory &Held) {
         return Held.Managed.MigrationNs + Held.Managed.GpuFaults +
                Held.Managed.CpuFaults;
       })) {
    const format::ManagedActivity &Moved = Next->Sum.Memory->Managed;
    Table.push_back(
        {{durationText(Moved.MigrationNs), bytesText(Moved.BytesToDevice),
          bytesText(Moved.BytesToHost), countText(Moved.GpuFaults),
          countText(Moved.CpuFaults)},
         Words.place(Next->Of),
         Labels::what(Next->Of)});
  }
  return Table;
}

} // namespace gpuinstr
