#include "analysis/advice/Adviser.h"
#include "contract/Metrics.h"
#include "profile/Sources.h"

#include "llvm/Support/Regex.h"

namespace gpuinstr {
namespace {

bool callsTrigonometry(const Profile &Run, const Location &Place) {
  static const llvm::Regex Call("(^|[^a-z_0-9])(sin|cos|sincos|tan)f? *\\(");
  const std::string Text =
      readSource(Run, Place.Source, Place.Source, false).Text;
  return Call.match(textFromLine(Text, Place.Line).split('\n').first);
}

} // namespace

void findSpills(Adviser &Advice) {
  // printf and the slow paths of sin and cos reserve this much, and seldom use
  // it.
  constexpr uint64_t FewestBytes = 128;
  for (const KernelRow &Kernel : Advice.kernels()) {
    const uint64_t Bytes = Kernel.Launch.LocalBytesPerThread.value_or(0);
    // Probes see arrays in local memory, but registers are spilled later.
    const bool IsCounted = Kernel.Counted.IsFromProbes
                               ? Kernel.Asked.LocalSectors > 0
                               : Kernel.Asked.ThreadInstructions > 0;
    if (!Kernel.Limits.IsGpu || (!IsCounted && Bytes < FewestBytes))
      continue;
    Demand Less = Kernel.Asked;
    Less.LocalSectors = 0;
    const Location *Line = Kernel.heaviestLine(metrics::inside::LocalSectors);
    Advice.addOnKernel(
        Kernel,
        evidence::Spills{
            Bytes, Kernel.Launch.Registers,
            IsCounted
                ? Count(wholeNumber(Kernel.Asked.LocalSectors * SectorBytes))
                : Count(),
            Line && Bytes < FewestBytes &&
                callsTrigonometry(Advice.run(), *Line)},
        IsCounted ? Kernel.savingWith(Less) : Kernel.Ns / 2, Line);
  }
}

} // namespace gpuinstr
