/* Names parts of a program for `gpuinstr report --by range`, and bounds what is
 * recorded. Without gpuinstr-cc every macro here compiles to nothing, so a
 * project may keep a copy of this file. For C and C++, on any thread. */
#ifndef GPUINSTR_H
#define GPUINSTR_H

/* Only gpuinstr-cc puts that header on the include path. */
#if defined(__has_include) && !defined(__CUDA_ARCH__)
#if __has_include(<gpuinstr_wrapped.h>)
#include <gpuinstr_wrapped.h>
#endif
#endif

#ifdef GPUINSTR_WRAPPED

/* Ranges nest, on each thread. The name is copied. */
#define GPUINSTR_RANGE_PUSH(name) gpuinstr_range_push(name)
#define GPUINSTR_RANGE_POP() gpuinstr_range_pop()
/* For the whole process. See also GPUINSTR_FROM_START. */
#define GPUINSTR_START() gpuinstr_start()
#define GPUINSTR_STOP() gpuinstr_stop()

#ifdef __cplusplus
#define GPUINSTR_PASTE(a, b) a##b
#define GPUINSTR_RANGE_AT(line, name)                                          \
  const gpuinstr_scoped_range GPUINSTR_PASTE(gpuinstr_range_, line)(name)
/* A range that lasts to the end of the scope. */
#define GPUINSTR_RANGE(name) GPUINSTR_RANGE_AT(__LINE__, name)
#endif

#else

/* The name is not evaluated, but counts as used. */
#define GPUINSTR_RANGE_PUSH(name) ((void)sizeof(name))
#define GPUINSTR_RANGE_POP() ((void)0)
#define GPUINSTR_START() ((void)0)
#define GPUINSTR_STOP() ((void)0)
#ifdef __cplusplus
#define GPUINSTR_RANGE(name) ((void)sizeof(name))
#endif

#endif
#endif
