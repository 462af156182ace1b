// Adds CL_QUEUE_PROFILING_ENABLE to a queue's properties, and takes it out of
// the answers to the program's queries.
#ifndef GPUINSTR_RUNTIME_OPENCL_PROFILINGFLAG_H
#define GPUINSTR_RUNTIME_OPENCL_PROFILINGFLAG_H

#include "opencl/Queue.h"

namespace gpuinstr::opencl {

using PropertyList = std::vector<cl_queue_properties>;

AddedFlag addProfilingFlag(cl_command_queue_properties &Bits);
/// Points List at Copy, if the flag has to be added.
AddedFlag addProfilingFlag(const cl_queue_properties *&List,
                           PropertyList &Copy);

/// The list that the program gave, from the one that the queue was made with.
PropertyList withoutProfilingFlag(PropertyList List, AddedFlag Added);

/// clGetCommandQueueInfo, as it would answer without the flag.
cl_int queryWithoutFlag(const Library &Api,
                        decltype(&clGetCommandQueueInfo) Real,
                        cl_command_queue Handle, AddedFlag Added, cl_uint Name,
                        size_t Size, void *Value, size_t *SizeOut);

} // namespace gpuinstr::opencl

#endif
