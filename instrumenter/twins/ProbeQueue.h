// Decides which of a function's accesses need a probe of their own, and keeps
// those probes until there is a safe place for them.
#ifndef GPUINSTR_INSTRUMENTER_TWINS_PROBEQUEUE_H
#define GPUINSTR_INSTRUMENTER_TWINS_PROBEQUEUE_H

#include "twins/Accesses.h"
#include "twins/WarpCode.h"

namespace gpuinstr::twins {

class ProbeQueue {
public:
  /// All has the accesses of each of the function's statements.
  ProbeQueue(llvm::ArrayRef<Accesses> All, const ptx::Registers &Declared,
             WarpCode &Code);

  /// Goes before the instruction. Warps is the counter of those that reach it.
  void add(const Access &Own, llvm::StringRef Guard, uint32_t Warps);
  /// The probes that are waiting. They must be written in the same stretch.
  std::string take() { return std::exchange(Text, {}); }
  /// Goes after each statement.
  void pass(const ptx::Statement &Own);

private:
  /// Accesses from one value of a base that agree in this cost the same.
  using Pattern =
      std::tuple<Access::Kind, Access::Space, unsigned, unsigned, uint64_t>;

  const ptx::Registers &Declared;
  WarpCode &Code;
  std::string Text;
  llvm::raw_string_ostream Out{Text};
  WarpCode Queued{Code, Out};
  size_t Held = 0;
  /// What the probes of this stretch add, by base.
  llvm::StringMap<std::map<Pattern, std::vector<FigureTable::Addition>>> Probed;
};

} // namespace gpuinstr::twins

#endif
