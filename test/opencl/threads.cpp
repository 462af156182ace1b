// Counts are exact with many threads, on shared and out-of-order queues, past
// the backlog at which events are collected. Slots of ended threads are reused.
// RUN: %enter
// RUN: %cxx -O2 -pthread %s -lOpenCL && ./a.out
// RUN: %rows | FileCheck %s
// RUN: %rows calls timed stream -- --by stream | FileCheck %s --check-prefix=STREAM
// RUN: %rows timed device -- --by device | FileCheck %s --check-prefix=DEVICE
// RUN: gpuinstr report --events --format csv | grep -c ,add, | FileCheck %s --check-prefix=EVENTS
// CHECK: lost=0 untimed=0
// STREAM-DAG: timed=3000 stream=1
// STREAM-DAG: timed=3000 stream=2
// DEVICE: timed=6000 device=0
// EVENTS: {{^}}6000
#include "opencl_setup.h"

#include <array>
#include <thread>
#include <vector>

int main() {
  const Setup S = setUp();
  const std::array<cl_command_queue, 2> Queues = {
      clCreateCommandQueue(S.Context, S.Device, 0, nullptr),
      clCreateCommandQueue(S.Context, S.Device,
                           CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE, nullptr)};
  const auto Work = [&S](cl_command_queue Q) {
    const size_t One = 1;
    cl_mem Buffer = clCreateBuffer(S.Context, 0, 4, nullptr, nullptr);
    cl_kernel Add = kernelOn(S, "add", Buffer);
    for (int I = 0; I < 750; ++I)
      // CHECK: threads.cpp:[[@LINE+1]] kernel clEnqueueNDRangeKernel add calls=6000 failed=0 timed=6000
      MUST(clEnqueueNDRangeKernel(Q, Add, 1, nullptr, &One, &One, 0, nullptr,
                                  nullptr));
  };
  for (int Round = 0; Round < 2; ++Round) {
    std::vector<std::thread> Threads(4);
    for (size_t I = 0; I < Threads.size(); ++I)
      Threads[I] = std::thread(Work, Queues[I % 2]);
    for (std::thread &Thread : Threads)
      Thread.join();
    for (cl_command_queue Q : Queues)
      MUST(clFinish(Q));
  }
}
