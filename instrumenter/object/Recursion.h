// Call paths need every frame, so units are compiled without tail calls. This
// finds the units whose stack could then grow without a bound.
#ifndef GPUINSTR_INSTRUMENTER_OBJECT_RECURSION_H
#define GPUINSTR_INSTRUMENTER_OBJECT_RECURSION_H

#include "object/ElfObject.h"

namespace gpuinstr {

/// Ends the name of the function that GCC makes of a coroutine's body.
constexpr llvm::StringLiteral CoroutineSuffix = ".actor";

/// Counts the calls that come last in a function and lead back to it by such
/// calls alone. So does one by which an interpreter's handlers may chain, and
/// each of GCC's coroutines.
size_t countTailRecursions(const ElfObject &Object);

} // namespace gpuinstr

#endif
