// With headers in which every parameter block has grown, CUPTI is still given
// the sizes of 12.6, and has room to write past them.
// REQUIRES: cupti, nvcc
// RUN: %enter && TOOLKIT=$(dirname $(command -v nvcc))/..
// RUN: cp $(find -L $TOOLKIT/include $TOOLKIT/extras -maxdepth 3 -name 'cupti*.h' -o -name '*_meta.h') .
// RUN: sed -i 's/^} *CUpti_[A-Za-z_]*Params;/void *Newer; &/; s/\(_STRUCT_SIZE(CUpti_[A-Za-z_]*Params\), *[A-Za-z]*)/\1, Newer)/' cupti*.h
// RUN: g++ -I. -I$TOOLKIT/include -I%root/include %s && ./a.out
#include "gpuinstr/CuptiParameters.h"

int main() {
  GPUINSTR_PARAMETERS(CUpti_Profiler_Host_Initialize_Params, Open);
  GPUINSTR_PARAMETERS(CUpti_Profiler_Host_GetMetricProperties_Params, Get);
  GPUINSTR_PARAMETERS(CUpti_Profiler_GetCounterAvailability_Params, Ask);
  GPUINSTR_PARAMETERS(CUpti_RangeProfiler_Enable_Params, Enable);
  static_assert(sizeof Open >=
                sizeof(CUpti_Profiler_Host_Initialize_Params) + 64);
  return Open.structSize != 48 || Get.structSize != 60 ||
         Ask.structSize != 40 || Enable.structSize != 32;
}
