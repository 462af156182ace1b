// A probe runs between stretches of the driver's code, which empty the caches,
// so its cost is mostly its length. All that it calls is inlined into one run
// of code, but for what is marked as rare.
#ifndef GPUINSTR_RUNTIME_CORE_HOTPATH_H
#define GPUINSTR_RUNTIME_CORE_HOTPATH_H

#define GPUINSTR_HOT_PATH __attribute__((flatten))
#define GPUINSTR_SLOW_PATH __attribute__((noinline, cold))
/// Kept out of line, but frequent in some programs.
#define GPUINSTR_SIDE_PATH __attribute__((noinline))

namespace gpuinstr {

/// Makes the compiler forget where a pointer came from, and keep it as it is.
template <typename Value> Value *opaque(Value *Pointer) {
  __asm__("" : "+r"(Pointer));
  return Pointer;
}

} // namespace gpuinstr

#endif
