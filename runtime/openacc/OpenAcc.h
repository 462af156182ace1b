// Records OpenACC's constructs, through its profiling interface.
#ifndef GPUINSTR_RUNTIME_OPENACC_OPENACC_H
#define GPUINSTR_RUNTIME_OPENACC_OPENACC_H

namespace gpuinstr::openacc {

/// Does nothing unless the program is linked with an OpenACC library.
void requestEvents();

} // namespace gpuinstr::openacc

#endif
