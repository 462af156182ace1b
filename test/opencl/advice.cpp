// The rules that apply to OpenCL each have a case, and a mended twin.
// UNSUPPORTED: sanitizer
// RUN: %enter && %cxx -O2 %s -lOpenCL
// RUN: %twins --own failed-call leak allocation-in-loop sync-in-loop needless-sync idle-gap small-copies \
// RUN:   low-occupancy | FileCheck %s
// RUN: %if !pocl %{ %twins --own small-grid pageable-copy tiny-kernels | FileCheck %s --check-prefix=GPU %}
// RUN: %rows queued_ns block -- sync-in-loop | FileCheck %s --check-prefix=QUEUED
// QUEUED: kernel {{.*}} queued_ns={{[1-9][0-9]*}} block=64x1x1
#include "advice_case.h"
#include "opencl_setup.h"

#include <vector>

namespace {

constexpr size_t Large = 16 << 20;
Setup Made;
cl_command_queue Queue;
cl_mem Buffer;
cl_kernel Add;

void wait() { MUST(clFinish(Queue)); }

void add(size_t Items, size_t Group = 64) {
  // GPU-DAG: advice.cpp:[[@LINE+2]]: advice: {{.*}} [tiny-kernels]
  // CHECK-DAG: advice.cpp:[[@LINE+1]]: advice: {{.*}} [low-occupancy]
  MUST(clEnqueueNDRangeKernel(Queue, Add, 1, {}, &Items, &Group, 0, {}, {}));
}

void failedCall(bool Mended) {
  int Value = 0;
  // CHECK-DAG: advice.cpp:[[@LINE+1]]: warning: {{.*}}CL_INVALID_VALUE{{.*}} [failed-call]
  clEnqueueReadBuffer(Queue, Buffer, 1, Mended ? 0 : Large, 4, &Value, 0, {},
                      {});
}

void leak(bool Mended) {
  // CHECK-DAG: advice.cpp:[[@LINE+1]]: warning: 1.00 kB {{.*}} [leak]
  cl_mem Memory = clCreateBuffer(Made.Context, 0, 1000, nullptr, nullptr);
  if (Mended)
    MUST(clReleaseMemObject(Memory));
}

void allocationInLoop(bool Mended) {
  std::vector<char> Start(Large);
  const cl_mem_flags Filled = CL_MEM_COPY_HOST_PTR;
  for (int I = 0; I < (Mended ? 1 : 10); ++I) {
    // CHECK-DAG: advice.cpp:[[@LINE+1]]: advice: {{.*}} [allocation-in-loop]
    cl_mem Own = clCreateBuffer(Made.Context, Filled, Large, Start.data(), {});
    MUST(clReleaseMemObject(Own));
  }
}

void syncInLoop(bool Mended) {
  for (int I = 0; I < 2000; ++I) {
    add(64);
    if (!Mended)
      // CHECK-DAG: advice.cpp:[[@LINE+1]]: advice: {{.*}} [sync-in-loop]
      MUST(clFinish(Queue));
  }
}

void needlessSync(bool Mended) {
  add(64);
  for (int I = 0; I < (Mended ? 1 : 100'000); ++I)
    // CHECK-DAG: advice.cpp:[[@LINE+1]]: advice: {{.*}} [needless-sync]
    MUST(clFinish(Queue));
}

void idleGap(bool Mended) {
  add(Large / sizeof(int));
  if (!Mended) {
    // CHECK-DAG: advice.cpp:[[@LINE+1]]: advice: {{.*}} [idle-gap]
    MUST(clFinish(Queue));
    keepHostBusy(300'000'000);
  }
  for (int I = 0; I < 10; ++I)
    add(Large / sizeof(int));
}

void write(const char *From, size_t At, size_t Bytes) {
  // GPU-DAG: advice.cpp:[[@LINE+2]]: advice: {{.*}} [pageable-copy]
  // CHECK-DAG: advice.cpp:[[@LINE+1]]: advice: {{.*}} [small-copies]
  MUST(clEnqueueWriteBuffer(Queue, Buffer, 1, At, Bytes, From + At, 0, {}, {}));
}

void smallCopies(bool Mended) {
  const std::vector<char> All(1 << 20);
  const size_t Each = Mended ? All.size() : 256;
  for (size_t At = 0; At < All.size(); At += Each)
    write(All.data(), At, Each);
}

void pageableCopy(bool Mended) {
  const std::vector<char> Pageable(Large);
  cl_mem Staging =
      clCreateBuffer(Made.Context, CL_MEM_ALLOC_HOST_PTR, Large, {}, {});
  void *Pinned =
      clEnqueueMapBuffer(Queue, Staging, 1, CL_MAP_WRITE_INVALIDATE_REGION, 0,
                         Large, 0, {}, {}, {});
  for (int I = 0; I < 20; ++I)
    write(Mended ? static_cast<char *>(Pinned) : Pageable.data(), 0, Large);
  MUST(clEnqueueUnmapMemObject(Queue, Staging, Pinned, 0, {}, {}));
  MUST(clReleaseMemObject(Staging));
}

void lowOccupancy(bool Mended) { add(Large / sizeof(int), Mended ? 64 : 1); }

void smallGrid(bool Mended) {
  cl_kernel Spin = kernelOn(Made, "spin", Buffer);
  const size_t Group = 64;
  const size_t Items = Mended ? 1024 * Group : Group;
  const int Turns = Mended ? 16 : 16 * 1024;
  MUST(clSetKernelArg(Spin, 1, sizeof Turns, &Turns));
  // GPU-DAG: advice.cpp:[[@LINE+1]]: advice: {{.*}} [small-grid]
  MUST(clEnqueueNDRangeKernel(Queue, Spin, 1, {}, &Items, &Group, 0, {}, {}));
}

void tinyKernels(bool Mended) {
  for (int I = 0; I < (Mended ? 1 : 4096); ++I)
    add(Mended ? 4096 * 64 : 64);
}

} // namespace

int main(int Count, char **Words) {
  Made = setUp();
  Queue = clCreateCommandQueue(Made.Context, Made.Device, 0, nullptr);
  Buffer = clCreateBuffer(Made.Context, 0, Large, nullptr, nullptr);
  Add = kernelOn(Made, "add", Buffer);
  runCase({{"failed-call", failedCall},
           {"leak", leak},
           {"allocation-in-loop", allocationInLoop},
           {"sync-in-loop", syncInLoop},
           {"needless-sync", needlessSync},
           {"idle-gap", idleGap},
           {"small-copies", smallCopies},
           {"pageable-copy", pageableCopy},
           {"low-occupancy", lowOccupancy},
           {"small-grid", smallGrid},
           {"tiny-kernels", tinyKernels}},
          Count, Words, wait);
  MUST(clReleaseMemObject(Buffer));
}
