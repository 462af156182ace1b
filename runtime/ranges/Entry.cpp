// The exports behind gpuinstr.h.
#include "gpuinstr/gpuinstr_wrapped.h"
#include "ranges/Ranges.h"

using namespace gpuinstr;

// NOLINTBEGIN(readability-identifier-naming): the C ABI's names
void gpuinstr_range_push(const char *name) {
  ranges::push("0000000000000001\0AGPUINSTR_RANGE\0", nullptr, name ? name : "",
               __builtin_frame_address(0));
}

void gpuinstr_range_pop() { ranges::pop(nullptr); }

void gpuinstr_start() {
  withThread([](Process &Self, ThreadLog &) { Self.window().set(true); });
}

void gpuinstr_stop() {
  withThread([](Process &Self, ThreadLog &) { Self.window().set(false); });
}
// NOLINTEND(readability-identifier-naming)
