/* How probed code finds the runtime when the link did not add it. Every name
 * that it needs is weak, so no link can fail for want of one.
 *
 * The rewriter pastes the part between the two marks into preprocessed text, so
 * that part is C89 without directives. */
#ifndef GPUINSTR_LOADER_H
#define GPUINSTR_LOADER_H

/* NOLINTBEGIN(readability-identifier-naming, modernize-*, misc-*) */
/* PASTE FROM HERE */

static void *gpuinstr_loader_dlopen(const char *, int)
    __attribute__((__weakref__("dlopen")));
static void *gpuinstr_loader_dlsym(void *, const char *)
    __attribute__((__weakref__("dlsym")));
static char *gpuinstr_loader_dlerror(void)
    __attribute__((__weakref__("dlerror")));
static int gpuinstr_loader_dprintf(int, const char *, ...)
    __attribute__((__weakref__("dprintf")));
static int *gpuinstr_loader_errno(void)
    __attribute__((__weakref__("__errno_location")));

/* One for a program or a library, so that it warns once. */
extern __attribute__((__weak__,
                      __visibility__("hidden"))) int gpuinstr_has_no_runtime;

/* One of the runtime's exports; null, after a warning, with no runtime. */
static __attribute__((__unused__, __cold__, __no_instrument_function__,
                      __no_profile_instrument_function__)) void *
gpuinstr_loader_find(const char *path, const char *name) {
  /* RTLD_NOW, RTLD_GLOBAL and RTLD_NODELETE. */
  const int mode = 0x1102;
  void *library = 0;
  void *found = 0;
  int error;
  if (gpuinstr_has_no_runtime || !gpuinstr_loader_errno)
    return 0;
  error = *gpuinstr_loader_errno();
  if (gpuinstr_loader_dlopen) {
    /* By name first, since the process may have one already. */
    library = gpuinstr_loader_dlopen("libgpuinstr.so.1", mode);
    if (!library)
      library = gpuinstr_loader_dlopen(path, mode);
    if (library)
      found = gpuinstr_loader_dlsym(library, name);
    gpuinstr_loader_dlerror();
  }
  gpuinstr_has_no_runtime = !found;
  if (!found && gpuinstr_loader_dprintf)
    gpuinstr_loader_dprintf(2,
                            "gpuinstr: warning: nothing is recorded: cannot "
                            "load %s; put its folder "
                            "on LD_LIBRARY_PATH, or link through gpuinstr-cc\n",
                            path);
  *gpuinstr_loader_errno() = error;
  return found;
}

/* PASTE TO HERE */
int gpuinstr_has_no_runtime;
/* NOLINTEND(readability-identifier-naming, modernize-*, misc-*) */

#endif
