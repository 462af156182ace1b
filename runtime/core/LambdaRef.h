#ifndef GPUINSTR_RUNTIME_CORE_LAMBDAREF_H
#define GPUINSTR_RUNTIME_CORE_LAMBDAREF_H

namespace gpuinstr {

/// Refers to a lambda that outlives it, and allocates nothing.
template <typename... Arguments> struct LambdaRef {
  template <typename Action>
  LambdaRef(const Action &Body)
      : Run([](const void *Erased, Arguments... Given) {
          (*static_cast<const Action *>(Erased))(Given...);
        }),
        Body(&Body) {}

  void operator()(Arguments... Given) const { Run(Body, Given...); }

  void (*Run)(const void *, Arguments...);
  const void *Body;
};

} // namespace gpuinstr

#endif
