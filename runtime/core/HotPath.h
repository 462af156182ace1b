// A probe runs between stretches of the driver's code, which empty the caches,
// so its cost is mostly its length. All that it calls is inlined into one run
// of code, but for what is marked as rare.
#ifndef GPUINSTR_RUNTIME_CORE_HOTPATH_H
#define GPUINSTR_RUNTIME_CORE_HOTPATH_H

#define GPUINSTR_HOT_PATH __attribute__((flatten, hot, aligned(64)))
#define GPUINSTR_SLOW_PATH __attribute__((noinline, cold))
/// Kept out of line, but frequent in some programs.
#define GPUINSTR_SIDE_PATH __attribute__((noinline))
/// For what runs at exit, which hand-written code may call with any alignment.
#ifdef __x86_64__
#define GPUINSTR_ALIGNS_STACK __attribute__((noinline, force_align_arg_pointer))
#else
#define GPUINSTR_ALIGNS_STACK
#endif

namespace gpuinstr {

/// Makes the compiler forget where a pointer came from, and keep it as it is.
template <typename Value> Value *opaque(Value *Pointer) {
  __asm__("" : "+r"(Pointer));
  return Pointer;
}

/// A store that has to take its line from another core holds up the vendor's
/// next atomic operation. Compilers fetch only for reading unless told the CPU.
inline void fetchForWriting(const void *Address) {
#ifdef __x86_64__
  __asm__("prefetchw (%0)" : : "r"(Address));
#else
  __builtin_prefetch(Address, 1);
#endif
}

} // namespace gpuinstr

#endif
