// Work issued inside opencl.hpp is at the user's line, with its whole call
// path, at -O2 and with no -g. A rebuild never makes those lines wrong.
// REQUIRES: opencl-hpp
// RUN: %enter
// RUN: %cxx -O2 %s -lOpenCL && ./a.out
// RUN: %rows | FileCheck %s --implicit-check-not=opencl.hpp
// RUN: %rows timed -- --by path | FileCheck %s --check-prefix=PATH
// RUN: env GPUINSTR_OUTPUT=unread ./a.out
// RUN: (echo; echo; cat %s) > cxx_bindings.cpp && %cxx cxx_bindings.cpp -lOpenCL
// RUN: %rows | FileCheck %s --implicit-check-not=opencl.hpp
// RUN: %rows -- unread | FileCheck %s --check-prefix=REBUILT --implicit-check-not=cxx_bindings.cpp
// REBUILT: opencl.hpp:{{[0-9]+}} kernel clEnqueueNDRangeKernel add calls=2
// REBUILT: note: a program or library has changed since the run
#include "opencl_setup.h"

#define CL_HPP_TARGET_OPENCL_VERSION 300
#include <CL/opencl.hpp>

__attribute__((always_inline)) inline void launch(const cl::CommandQueue &Queue,
                                                  const cl::Kernel &Add) {
  // CHECK: cxx_bindings.cpp:[[@LINE+1]] kernel clEnqueueNDRangeKernel add calls=2 failed=0 timed=2
  Queue.enqueueNDRangeKernel(Add, cl::NullRange, cl::NDRange(4));
}

int main() {
  const Setup S = setUp();
  const cl::Context Context(S.Context);
  // CHECK: cxx_bindings.cpp:[[@LINE+1]] stream clCreateCommandQueueWithProperties calls=1
  const cl::CommandQueue Queue(Context, cl::Device(S.Device));
  // CHECK: cxx_bindings.cpp:[[@LINE+1]] alloc clCreateBuffer calls=1 failed=0 timed=0 bytes=16
  const cl::Buffer Buffer(Context, CL_MEM_READ_WRITE, 16);
  const cl::Kernel Add(kernelOn(S, "add", Buffer()));
  // PATH: add timed=1 path=cxx_bindings.cpp:[[@LINE+1]]>cxx_bindings.cpp:{{[0-9]+}}>opencl.hpp:
  launch(Queue, Add);
  // PATH: add timed=1 path=cxx_bindings.cpp:[[@LINE+1]]>cxx_bindings.cpp:{{[0-9]+}}>opencl.hpp:
  launch(Queue, Add);
  // CHECK: cxx_bindings.cpp:[[@LINE+1]] sync clFinish calls=1
  Queue.finish();
  return static_cast<int>(Queue.getInfo<CL_QUEUE_PROPERTIES>());
}
