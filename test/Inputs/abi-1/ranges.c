#include <gpuinstr.h>

int main(void) {
  for (int I = 0; I < 3; ++I) {
    if (I == 1)
      GPUINSTR_STOP();
    GPUINSTR_RANGE_PUSH("step");
    GPUINSTR_RANGE_POP();
    GPUINSTR_START();
  }
  return 0;
}
