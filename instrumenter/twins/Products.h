// ptxas fuses a multiplication with an addition only if no branch lies between
// them, and a probe is such a branch. Fused or not, they round differently, so
// a probe there would change the kernel's results.
#ifndef GPUINSTR_INSTRUMENTER_TWINS_PRODUCTS_H
#define GPUINSTR_INSTRUMENTER_TWINS_PRODUCTS_H

#include "ptx/Module.h"

namespace gpuinstr::twins {

/// After these, other lanes may be active than before.
bool endsStretch(const ptx::Statement &Own);

/// For each statement, whether a product from before it may be fused with it,
/// or with a later one in its stretch.
std::vector<bool> findPendingProducts(const ptx::Function &Own);

} // namespace gpuinstr::twins

#endif
