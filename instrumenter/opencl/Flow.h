// How control passes through a statement.
#ifndef GPUINSTR_INSTRUMENTER_OPENCL_FLOW_H
#define GPUINSTR_INSTRUMENTER_OPENCL_FLOW_H

#include "clang/AST/Stmt.h"

namespace gpuinstr::opencl {

/// Whether the next statement may run more or less often than this one.
bool altersFlow(const clang::Stmt &Root);
bool isBarrier(llvm::StringRef Function);

/// The barriers in a block, and the ways out of it.
struct BarrierFlow {
  bool HasBarrier = false;
  /// In or before the last statement that has a barrier.
  bool LeavesEarly = false;
  /// In or after that statement.
  bool LeavesLate = false;
  bool ReturnsLate = false;

  explicit BarrierFlow(const clang::Stmt &Body);
};

} // namespace gpuinstr::opencl

#endif
