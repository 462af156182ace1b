// What opencl/Shim.cpp's library calls in the runtime.
#ifndef GPUINSTR_RUNTIME_OPENCL_SHIM_H
#define GPUINSTR_RUNTIME_OPENCL_SHIM_H

// NOLINTBEGIN(readability-identifier-naming): the C ABI's names
#pragma GCC visibility push(default)
extern "C" {

/// Returns a layer's dispatch table, given the one below it, or null. The
/// number of entries is replaced by that of the result.
const void *gpuinstr_opencl_layer(const void *below, unsigned *entries);

/// The loader is looking for drivers, and has made no call to one for the
/// program yet.
void gpuinstr_opencl_loading_drivers();
}
#pragma GCC visibility pop
// NOLINTEND(readability-identifier-naming)

#endif
