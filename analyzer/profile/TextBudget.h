// Limits the memory that one recording's rows may use. Rows copy the names and
// paths that they refer to, so a small file could otherwise make the analyzer
// allocate any amount.
#ifndef GPUINSTR_ANALYZER_PROFILE_TEXTBUDGET_H
#define GPUINSTR_ANALYZER_PROFILE_TEXTBUDGET_H

#include "profile/Profile.h"

namespace gpuinstr {

class TextBudget {
public:
  explicit TextBudget(const Recording &Source) : Source(Source) {}

  bool isOverdrawn() const {
    constexpr uint64_t Allowance = 64 << 20;
    constexpr uint64_t PerRecordByte = 16;
    constexpr uint64_t ForFrames = 1 << 30;
    return Copied > Allowance + PerRecordByte * Source.RecordBytes ||
           Resolved > ForFrames;
  }

  void charge(size_t Bytes) { Copied += Bytes; }

  void charge(const Range *Inner) {
    for (; Inner; Inner = Inner->Parent)
      Copied += 1 + Inner->Name.size();
  }

  void charge(const Subject &Of) {
    Copied += sizeof(Row) + Of.Api.size() + Of.Name.size();
    charge(Of.InRange);
  }

  /// Resolved frames have a separate limit, because a binary's line tables can
  /// legitimately yield far more text than the recording holds.
  void charge(const record::Operation &Operation, const Origin &Found) {
    const record::Site &Probe = Source.Sites.get(Operation.Site);
    Copied +=
        Probe.Directory.size() + Probe.File.size() + Probe.Function.size();
    for (const record::ReturnAddress Return :
         Source.Paths.get(Operation.Path)) {
      const record::Module &Module = Source.Modules.get(Return.Module);
      Copied += sizeof Return + Source.Strings.get(Module.Path).size() +
                Source.Strings.get(Module.BuildId).size();
    }
    // The frames themselves are shared, but JSON repeats them for each path.
    for (const Location &Place : Found.Path)
      Resolved +=
          1 + Place.File.size() + Place.Source.size() + Place.Function.size();
  }

private:
  const Recording &Source;
  uint64_t Copied = 0;
  uint64_t Resolved = 0;
};

} // namespace gpuinstr

#endif
