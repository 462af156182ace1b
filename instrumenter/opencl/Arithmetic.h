// The arithmetic that one operator, conversion or built-in function does.
#ifndef GPUINSTR_INSTRUMENTER_OPENCL_ARITHMETIC_H
#define GPUINSTR_INSTRUMENTER_OPENCL_ARITHMETIC_H

#include "opencl/Syntax.h"

namespace gpuinstr::opencl {

/// The figures that this node adds to, without the nodes below it.
llvm::SmallVector<std::pair<Figure, uint32_t>>
arithmeticOf(const clang::Expr &Node, const Syntax &In);

} // namespace gpuinstr::opencl

#endif
