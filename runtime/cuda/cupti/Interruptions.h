// Two things that a program does need the tracer to act first: leaving by
// _exit, which runs no exit handler, and starting to use CUPTI itself.
#ifndef GPUINSTR_RUNTIME_CUDA_CUPTI_INTERRUPTIONS_H
#define GPUINSTR_RUNTIME_CUDA_CUPTI_INTERRUPTIONS_H

namespace gpuinstr::cuda {

struct InterruptionHandlers {
  /// It may be called in a signal handler, or in a child of vfork.
  void (*BeforeQuickExit)();
  void (*BeforeOtherClient)();
};

/// Redirects the loaded modules' calls of those functions. Call it again from
/// time to time, for the modules that have been loaded since.
void watchForInterruptions(InterruptionHandlers Given, void *CuptiLibrary);

} // namespace gpuinstr::cuda

#endif
