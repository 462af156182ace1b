#include "twins/Arithmetic.h"

#include "twins/Accesses.h"

#include "llvm/ADT/STLExtras.h"

namespace gpuinstr::twins {
namespace {

using llvm::StringRef;
using ptx::Statement;

/// As in the hardware's counts, only additions and multiplications are flops.
void addFlops(const Statement &Own, Passages Ran, FigureTable &Into) {
  const bool IsFused = llvm::is_contained({"fma", "mad"}, Own.operation());
  if (!IsFused && !llvm::is_contained({"add", "sub", "mul"}, Own.operation()))
    return;
  StringRef Type = Own.Parts.back();
  const unsigned Each = (IsFused ? 2 : 1) * (Type.consume_back("x2") ? 2 : 1);
  if (Type == "f16" || Type == "bf16")
    Into.add(Figure::HalfFlops, Ran.Lanes, Each);
  if (Type == "f32")
    Into.add(Figure::SingleFlops, Ran.Lanes, Each);
  if (Type == "f64") {
    Into.add(Figure::DoubleFlops, Ran.Lanes, Each);
    Into.add(Figure::Doubles, Ran.Warps);
  }
}

/// The product of the three numbers in a part such as m16n8k16; else 0.
uint32_t volumeOf(const Statement &Own) {
  for (StringRef Part : Own.Parts) {
    uint32_t Volume = 1;
    for (const char *Letter : {"m", "n", "k"}) {
      uint32_t Side = 0;
      Volume *= Part.consume_front(Letter) && !Part.consumeInteger(10, Side)
                    ? Side
                    : 0;
    }
    if (Volume)
      return Volume;
  }
  return 0;
}

void addTensorOperation(const Statement &Own, Passages Ran, FigureTable &Into) {
  const StringRef Operation = Own.operation();
  if (Operation != "mma" && !Own.has("mma") && !Own.has("mma_async"))
    return;
  uint32_t Flops = 2 * volumeOf(Own);
  // Four warps share one wgmma, and one warp does four of the smallest mma.
  if (Operation == "wgmma")
    Flops /= 4;
  if (Own.has("m8n8k4") && Own.has("f16"))
    Flops *= 4;
  Into.add(Figure::TensorInstructions, Ran.Warps);
  Into.add(Figure::TensorFlops, Ran.Warps, Flops);
}

} // namespace

void addInstruction(const Statement &Own, Passages Ran, FigureTable &Into) {
  const StringRef Operation = Own.operation();
  // Machine code uses parameters in place.
  if (Own.has("param"))
    return;
  Into.add(Figure::Instructions, Ran.Warps);
  Into.add(Figure::ThreadInstructions, Ran.Lanes);
  addFlops(Own, Ran, Into);
  addTensorOperation(Own, Ran, Into);
  if (Operation == "cvt" && Own.has("f64") && Own.has("f32"))
    Into.add(Figure::DoubleConversions, Ran.Lanes);
  if ((Operation == "div" || Operation == "rem") &&
      !Own.Parts.back().starts_with("f") && !Own.Operands.empty() &&
      !ptx::integerIn(Own.Operands.back()))
    Into.add(Figure::Divisions, Ran.Warps);
  if ((Operation == "bar" || Operation == "barrier") && !Own.has("warp"))
    Into.add(Figure::Barriers, Ran.Warps);
  if (hasHiddenAccess(Own))
    Into.add(Figure::UnfollowedAccesses, Ran.Warps);
}

} // namespace gpuinstr::twins
