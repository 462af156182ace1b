// The environment variables that carry gpuinstr-cc's options to the wrappers
// that are started by nvcc, or by a build under `gpuinstr build`.
#ifndef GPUINSTR_SUPPORT_BUILDVARIABLES_H
#define GPUINSTR_SUPPORT_BUILDVARIABLES_H

namespace gpuinstr::build {

constexpr const char *StrictVariable = "GPUINSTR_CC_STRICT";
constexpr const char *KernelProbesVariable = "GPUINSTR_CC_KERNEL_PROBES";
constexpr const char *StaticVariable = "GPUINSTR_CC_STATIC_RUNTIME";
constexpr const char *SelectVariable = "GPUINSTR_CC_SELECT";
/// The folder of the scripts that stand in for compilers.
constexpr const char *StandInsVariable = "GPUINSTR_CC_STAND_INS";
/// A file to which each wrapper adds lines that start with these marks.
constexpr const char *LogVariable = "GPUINSTR_CC_LOG";
constexpr const char *MadeMark = "made ";
constexpr const char *MissedMark = "missed ";

} // namespace gpuinstr::build

#endif
