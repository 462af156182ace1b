// A call with no site, whose path the runtime takes from the unwind tables, as
// it does for the work of a library that was never wrapped.
#include "contract/probe.h"

void callWithUnwoundPath(void) {
  struct gpuinstr_probe Probe = {0};
  Probe.size = sizeof Probe;
  Probe.backend = GPUINSTR_BACKEND_OPENCL;
  Probe.kind = GPUINSTR_KIND_OTHER;
  Probe.frame = __builtin_frame_address(0);
  gpuinstr_probe_begin(&Probe);
  gpuinstr_probe_end(&Probe);
}
