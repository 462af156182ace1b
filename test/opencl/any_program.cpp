// In every mode these behave as the plain program does, with exact counts.
// RUN: %enter && g++ -I%inputs %s -lOpenCL -o plain && %cxx %s -lOpenCL
// RUN: for mode in trace profile light; do export GPUINSTR_MODE=$mode; \
// RUN:   %same ./plain ::: ./a.out | FileCheck %s --check-prefix=OUT && \
// RUN:   %rows > $mode && FileCheck %s < $mode || exit 1; done
// RUN: FileCheck %s --check-prefix=TIMED < trace
// OUT: status 0
// TIMED: add calls=3000 failed=0 timed=3000
// TIMED: note: an OpenCL command was accepted but then failed
#include "opencl_setup.h"

#include <thread>
#include <vector>

namespace {

const size_t One = 1;

struct OutsideMain {
  Setup S = setUp();
  cl_command_queue Q = clCreateCommandQueue(S.Context, S.Device, 0, nullptr);
  cl_mem Buffer = clCreateBuffer(S.Context, 0, 4, nullptr, nullptr);
  cl_kernel Add = kernelOn(S, "add", Buffer);

  void addOne() const {
    // CHECK: any_program.cpp:[[@LINE+1]] kernel clEnqueueNDRangeKernel add calls=2 failed=0 timed=2
    MUST(clEnqueueNDRangeKernel(Q, Add, 1, nullptr, &One, &One, 0, nullptr,
                                nullptr));
    MUST(clFinish(Q));
  }
  OutsideMain() { addOne(); }
  ~OutsideMain() { addOne(); }
} Static;

cl_event addAfter(cl_command_queue Q, cl_kernel Add, cl_event Gate) {
  cl_event Done = nullptr;
  // CHECK: any_program.cpp:[[@LINE+1]] kernel clEnqueueNDRangeKernel add calls=1 failed=0 timed=0
  MUST(clEnqueueNDRangeKernel(Q, Add, 1, nullptr, &One, &One, 1, &Gate, &Done));
  return Done;
}

void failACommand() {
  const Setup &S = Static.S;
  cl_command_queue Q = clCreateCommandQueue(S.Context, S.Device, 0, nullptr);
  cl_event Gate = clCreateUserEvent(S.Context, nullptr);
  cl_event Failed = addAfter(Q, Static.Add, Gate);
  MUST(clSetUserEventStatus(Gate, -1));
  printf("the failed command: %d\n", clWaitForEvents(1, &Failed));
}

void shareAQueue() {
  std::vector<std::thread> Threads(30);
  for (std::thread &Thread : Threads)
    Thread = std::thread([] {
      cl_kernel Add = kernelOn(Static.S, "add", Static.Buffer);
      for (int I = 0; I < 100; ++I) {
        // CHECK: any_program.cpp:[[@LINE+1]] kernel clEnqueueNDRangeKernel add calls=3000 failed=0
        MUST(clEnqueueNDRangeKernel(Static.Q, Add, 1, nullptr, &One, &One, 0,
                                    nullptr, nullptr));
        if (I % 40 == 0)
          MUST(clFinish(Static.Q));
      }
    });
  for (std::thread &Thread : Threads)
    Thread.join();
  MUST(clFinish(Static.Q));
}

} // namespace

int main() {
  failACommand();
  shareAQueue();
}
