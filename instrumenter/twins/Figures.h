// Builds a twin's manifest: its counters, and the figures and lines that each
// adds to.
#ifndef GPUINSTR_INSTRUMENTER_TWINS_FIGURES_H
#define GPUINSTR_INSTRUMENTER_TWINS_FIGURES_H

#include "contract/Twins.h"
#include "ptx/Module.h"

#include "llvm/ADT/StringMap.h"

namespace gpuinstr::twins {

enum class Figure : uint8_t {
#define FIGURE(Identifier, ...) Identifier,
#include "contract/ProbeFigures.def"
};

class FigureTable {
public:
  explicit FigureTable(const ptx::Module &Code) : Code(Code) {}

  uint32_t newCounter() { return Made.Counters++; }
  /// What is added from now on is at the line of this .loc.
  void moveTo(llvm::StringRef Location);
  void add(Figure Which, uint32_t Counter, uint32_t Factor = 1);
  struct Addition {
    Figure Which;
    uint32_t Counter;
    uint32_t Factor;
  };
  /// Returns what has been added since the last call.
  std::vector<Addition> takeRecent() { return std::exchange(Recent, {}); }
  Manifest finish() &&;

private:
  /// A file's number, a line and a column.
  using Position = std::tuple<unsigned, unsigned, unsigned>;

  uint32_t textOf(llvm::StringRef Text);
  uint32_t placeOf(const Position &At, uint32_t Caller);

  const ptx::Module &Code;
  Manifest Made;
  uint32_t Current = 0;
  std::vector<Addition> Recent;
  llvm::StringMap<uint32_t> Texts;
  std::map<std::tuple<unsigned, unsigned, uint32_t>, uint32_t> Places;
  /// A .loc names only its caller's position, whose own callers are those that
  /// the position had last.
  std::map<Position, uint32_t> Latest;
  /// By figure, place and counter.
  std::map<std::tuple<uint32_t, uint32_t, uint32_t>, uint32_t> Factors;
};

} // namespace gpuinstr::twins

#endif
