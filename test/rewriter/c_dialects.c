/* clang-format off */
/* C of every standard, and GNU's own, which Clang cannot parse.
 * RUN: %enter
 * RUN: %cc -std=c89 -pedantic-errors -Wall -Wextra -Werror %s -lOpenCL && ./a.out
 * RUN: %rows calls | FileCheck %s
 * RUN: %cc -std=gnu11 -DGNU -O2 -Wall -Wextra -Werror %s -lOpenCL && ./a.out
 * RUN: %rows calls | FileCheck %s --check-prefixes=CHECK,GNU
 * RUN: gpuinstr-rewrite --list gcc -DGNU %s | FileCheck %s --check-prefix=LIST
 * g++ takes a .c file for C++.
 * RUN: %cxx %s -lOpenCL && ./a.out && %rows calls | FileCheck %s
 */
/* NOLINTBEGIN */
#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>

#ifdef GNU
/* An inline function with external linkage may not name a static one. */
/* GNU: c_dialects.c:[[@LINE+2]] stream clFlush calls=1
 */
inline int external(void) { return clFlush(0); }
extern int external(void);

static int extensions(void) {
  /* GNU: c_dialects.c:[[@LINE+2]] sync clFinish calls=1
   */
  int nested(void) { return clFinish(0); }
  /* LIST-COUNT-2: c_dialects.c:[[@LINE+2]]: skipped clFlush: an unevaluated operand
   */
  __typeof__(clFlush(0)) Kind = _Generic(clFlush(0), int: 0, default: 1);
  /* GNU: c_dialects.c:[[@LINE+2]] sync clFinish calls=1
   */
  return nested() + external() + ({ _Float128 Wide = Kind; clFinish(0) + (int)Wide; });
}
#endif

int main(void) {
  /* CHECK: c_dialects.c:[[@LINE+2]] sync clFinish calls=1
   */
  const cl_int Status = clFinish(0);
#ifdef GNU
  extensions();
#endif
  return Status != CL_INVALID_COMMAND_QUEUE;
}
/* NOLINTEND */
