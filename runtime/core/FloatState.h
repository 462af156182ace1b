// Keeps the runtime's arithmetic from raising the program's floating-point
// flags, and from taking the traps that the program has enabled.
#ifndef GPUINSTR_RUNTIME_CORE_FLOATSTATE_H
#define GPUINSTR_RUNTIME_CORE_FLOATSTATE_H

#include <atomic>
#include <cstdint>

namespace gpuinstr {

/// It does without <cfenv>, because the runtime links no libm.
class FloatState {
public:
  /// Reading the state is slow, and once it has started the runtime computes in
  /// floating point only for samples and counters.
  static inline std::atomic<bool> IsNeeded{true};

  FloatState() {
    if (IsHeld)
      hold();
  }
  ~FloatState() {
    if (IsHeld)
      restore();
  }
  FloatState(const FloatState &) = delete;
  FloatState &operator=(const FloatState &) = delete;

private:
#if defined(__x86_64__)
  void hold() {
    constexpr uint32_t Masks = 0x1f80;
    __asm__ volatile("stmxcsr %0" : "=m"(Saved) : : "memory");
    if (const uint32_t Quiet = Saved | Masks; Quiet != Saved)
      __asm__ volatile("ldmxcsr %0" : : "m"(Quiet) : "memory");
  }
  void restore() const {
    __asm__ volatile("ldmxcsr %0" : : "m"(Saved) : "memory");
  }

  uint32_t Saved = 0;
#elif defined(__aarch64__)
  void hold() {
    constexpr uint64_t Traps = 0x9f00;
    __asm__ volatile("mrs %0, fpcr" : "=r"(Control) : : "memory");
    __asm__ volatile("mrs %0, fpsr" : "=r"(Flags) : : "memory");
    if (Control & Traps)
      __asm__ volatile("msr fpcr, %0" : : "r"(Control & ~Traps) : "memory");
  }
  void restore() const {
    __asm__ volatile("msr fpsr, %0" : : "r"(Flags) : "memory");
    __asm__ volatile("msr fpcr, %0" : : "r"(Control) : "memory");
  }

  uint64_t Control = 0;
  uint64_t Flags = 0;
#else
  void hold() {}
  void restore() const {}
#endif
  const bool IsHeld = IsNeeded.load(std::memory_order_relaxed);
};

} // namespace gpuinstr

#endif
