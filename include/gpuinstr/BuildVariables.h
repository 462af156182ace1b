// How gpuinstr-cc's options reach the wrappers that nvcc, or a whole build
// under `gpuinstr build`, will start.
#ifndef GPUINSTR_BUILDVARIABLES_H
#define GPUINSTR_BUILDVARIABLES_H

namespace gpuinstr::build {

constexpr const char *StrictVariable = "GPUINSTR_CC_STRICT";
constexpr const char *StaticVariable = "GPUINSTR_CC_STATIC_RUNTIME";
constexpr const char *SelectVariable = "GPUINSTR_CC_SELECT";
/// The folder of the scripts that stand in for compilers.
constexpr const char *StandInsVariable = "GPUINSTR_CC_STAND_INS";
/// An empty file, which a wrapper writes to.
constexpr const char *WrappedVariable = "GPUINSTR_CC_WRAPPED";

} // namespace gpuinstr::build

#endif
