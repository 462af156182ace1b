/* What the macros of gpuinstr.h call, in a build through gpuinstr-cc. */
#ifndef GPUINSTR_WRAPPED
#define GPUINSTR_WRAPPED 1

/* NOLINTBEGIN(readability-identifier-naming, modernize-*, misc-*) */
#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)
void gpuinstr_range_push(const char *name);
void gpuinstr_range_pop(void);
void gpuinstr_start(void);
void gpuinstr_stop(void);
#pragma GCC visibility pop

/* The runtime includes this file for the declarations alone. */
#ifdef GPUINSTR_H
#include "gpuinstr_loader.h"

static void gpuinstr_linked_push(const char *)
    __attribute__((__weakref__("gpuinstr_range_push")));
static void gpuinstr_linked_pop(void)
    __attribute__((__weakref__("gpuinstr_range_pop")));
static void gpuinstr_linked_start(void)
    __attribute__((__weakref__("gpuinstr_start")));
static void gpuinstr_linked_stop(void)
    __attribute__((__weakref__("gpuinstr_stop")));

/* Each is null when there is no runtime. */
__attribute__((__weak__, __visibility__("hidden"))) struct gpuinstr_controls {
  void (*push)(const char *);
  void (*pop)(void);
  void (*start)(void);
  void (*stop)(void);
} gpuinstr_found = {gpuinstr_linked_push, gpuinstr_linked_pop,
                    gpuinstr_linked_start, gpuinstr_linked_stop};

/* After the probes' constructors, which know the runtime's path even where a
 * prefix map has changed __FILE__. */
static __attribute__((__constructor__(102), __no_instrument_function__,
                      __no_profile_instrument_function__)) void
gpuinstr_find_controls(void) {
  /* The runtime is in the folder above this file's. */
  const char runtime[] = "../libgpuinstr.so.1";
  char path[sizeof __FILE__ + sizeof runtime] = __FILE__;
  if (gpuinstr_found.push)
    return;
  __builtin_memcpy(path + sizeof __FILE__ - sizeof "gpuinstr_wrapped.h",
                   runtime, sizeof runtime);
  gpuinstr_found.pop =
      (void (*)(void))gpuinstr_loader_find(path, "gpuinstr_range_pop");
  gpuinstr_found.start =
      (void (*)(void))gpuinstr_loader_find(path, "gpuinstr_start");
  gpuinstr_found.stop =
      (void (*)(void))gpuinstr_loader_find(path, "gpuinstr_stop");
  gpuinstr_found.push =
      (void (*)(const char *))gpuinstr_loader_find(path, "gpuinstr_range_push");
}

/* The runtime's functions have no type marks for Clang to check. */
#ifdef __clang__
#define GPUINSTR_UNCHECKED                                                     \
  __attribute__((no_sanitize("cfi", "kcfi", "function")))
#else
#define GPUINSTR_UNCHECKED
#endif
#define GPUINSTR_HELPER                                                        \
  GPUINSTR_UNCHECKED __attribute__((__weak__, __visibility__("hidden"),        \
                                    __no_instrument_function__,                \
                                    __no_profile_instrument_function__))
GPUINSTR_HELPER void gpuinstr_push_if_found(const char *name) {
  if (gpuinstr_found.push)
    gpuinstr_found.push(name);
}
GPUINSTR_HELPER void gpuinstr_call_if_found(void (*control)(void)) {
  if (control)
    control();
}

/* Here, because a project may have kept an older copy of gpuinstr.h. */
#define gpuinstr_range_push(name) gpuinstr_push_if_found(name)
#define gpuinstr_range_pop() gpuinstr_call_if_found(gpuinstr_found.pop)
#define gpuinstr_start() gpuinstr_call_if_found(gpuinstr_found.start)
#define gpuinstr_stop() gpuinstr_call_if_found(gpuinstr_found.stop)
#endif

#ifdef __cplusplus
}

class gpuinstr_scoped_range {
public:
  explicit gpuinstr_scoped_range(const char *name) {
    gpuinstr_range_push(name);
  }
  /* A std::string, without its header. */
  template <typename String>
  explicit gpuinstr_scoped_range(const String &name,
                                 char (*)[sizeof(&String::c_str)] = 0) {
    gpuinstr_range_push(name.c_str());
  }
  ~gpuinstr_scoped_range() { gpuinstr_range_pop(); }

private:
  gpuinstr_scoped_range(const gpuinstr_scoped_range &);
  gpuinstr_scoped_range &operator=(const gpuinstr_scoped_range &);
};
#endif
/* NOLINTEND(readability-identifier-naming, modernize-*, misc-*) */

#endif
