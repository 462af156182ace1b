/* For each line of its input, makes that many steps of one launch, and answers.
 */
#include "opencl_setup.h"

#include <gpuinstr.h>

int main(void) {
  const struct Setup S = setUp();
  cl_command_queue Queue = clCreateCommandQueue(S.Context, S.Device, 0, NULL);
  cl_kernel Add =
      kernelOn(S, "add", clCreateBuffer(S.Context, 0, 4, NULL, NULL));
  const size_t One = 1;
  long Step = 0;
  char Text[32];
  while (fgets(Text, sizeof Text, stdin)) {
    for (long Left = strtol(Text, NULL, 10); Left > 0; --Left) {
      snprintf(Text, sizeof Text, "step \"%ld\"", ++Step);
      GPUINSTR_RANGE_PUSH(Text);
      MUST(clEnqueueNDRangeKernel(Queue, Add, 1, 0, &One, 0, 0, 0, 0));
      GPUINSTR_RANGE_POP();
    }
    MUST(clFinish(Queue));
    printf("%ld\n", Step);
    fflush(stdout);
  }
  return 0;
}
