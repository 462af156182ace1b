// The library that OpenCL's loader takes for a layer, or for a driver. It is
// not part of the runtime, because a program that links the runtime would then
// find these functions in place of the loader's own.
#include "opencl/Shim.h"

#include <cstdint>
#include <cstring>

namespace {

constexpr int Success = 0;
constexpr int OutOfHostMemory = -6;
constexpr int InvalidValue = -30;

} // namespace

// NOLINTBEGIN(readability-identifier-naming): the names are OpenCL's
extern "C" {

int clGetLayerInfo(unsigned Name, size_t Size, void *Value, size_t *SizeOut) {
  constexpr unsigned ApiVersionQuery = 0x4240;
  constexpr uint32_t ApiVersion = 100;
  if (Name != ApiVersionQuery || (Value && Size < sizeof ApiVersion))
    return InvalidValue;
  if (Value)
    std::memcpy(Value, &ApiVersion, sizeof ApiVersion);
  if (SizeOut)
    *SizeOut = sizeof ApiVersion;
  return Success;
}

int clInitLayer(unsigned Entries, const void *Below, unsigned *OwnEntries,
                const void **Own) {
  *OwnEntries = Entries;
  *Own = gpuinstr_opencl_layer(Below, OwnEntries);
  return *Own ? Success : OutOfHostMemory;
}

int clInitLayerWithProperties(unsigned Entries, const void *Below,
                              unsigned *OwnEntries, const void **Own,
                              const void *) {
  return clInitLayer(Entries, Below, OwnEntries, Own);
}

/// The loader's first question to a driver. With no answer, it lists no
/// platform for this library.
void *clGetExtensionFunctionAddress(const char *) {
  gpuinstr_opencl_loading_drivers();
  return nullptr;
}

} // extern "C"
// NOLINTEND(readability-identifier-naming)
