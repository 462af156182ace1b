#ifndef BENCH_SPIN_H
#define BENCH_SPIN_H

/// By the GPU's wall clock, so that its length does not follow the core's.
__global__ static void spin(unsigned Ns) {
  const auto Now = [] {
    unsigned Time = 0;
    asm volatile("mov.u32 %0, %%globaltimer_lo;" : "=r"(Time));
    return Time;
  };
  for (const unsigned Start = Now(); Now() - Start < Ns;) {
  }
}

#endif
