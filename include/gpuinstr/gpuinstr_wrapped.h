/* What the macros of gpuinstr.h call, in a build through gpuinstr-cc. */
#ifndef GPUINSTR_WRAPPED
#define GPUINSTR_WRAPPED 1

/* NOLINTBEGIN(readability-identifier-naming, modernize-*) */
#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)
void gpuinstr_range_push(const char *name);
void gpuinstr_range_pop(void);
void gpuinstr_start(void);
void gpuinstr_stop(void);
#pragma GCC visibility pop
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
/* NOLINTEND(readability-identifier-naming, modernize-*) */

#endif
