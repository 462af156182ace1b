#ifndef GPUINSTR_RUNTIME_PROBES_H
#define GPUINSTR_RUNTIME_PROBES_H

#include "contract/probe.h"

namespace gpuinstr {

/// As gpuinstr_probe_begin, for a call that a hook has seen. Site names the
/// function and has no line. gpuinstr_probe_end ends the call.
void beginUnprobed(gpuinstr_probe &Probe, const char *Site);

} // namespace gpuinstr

#endif
