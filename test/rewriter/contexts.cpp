// Calls are found wherever they stand, and each is counted at its own line.
// RUN: %enter
// RUN: gpuinstr-rewrite --list g++ -I%inputs %s | FileCheck %s --implicit-check-not=contexts.cpp
// RUN: g++ -I%inputs %s -lOpenCL -o plain
// RUN: %cxx -std=c++11 -Wall -Wextra -Werror %s -lOpenCL
// RUN: %same ./plain ::: ./a.out | FileCheck %s --check-prefix=OUT
// RUN: %rows calls | FileCheck %s --check-prefix=ROWS
// RUN: %cxx -std=c++20 -O2 -g3 %s -lOpenCL && ./a.out
// RUN: %rows calls | FileCheck %s --check-prefix=ROWS
// RUN: %if clang %{ gpuinstr-cc --strict clang++ -O2 -I%inputs %s -lOpenCL && ./a.out %}
// RUN: %rows calls | FileCheck %s --check-prefix=ROWS
// clang-format off
// NOLINTBEGIN
#include "opencl_setup.h"

static int Evaluations = 0;
static cl_command_queue queue() { return ++Evaluations, nullptr; }

#define SHOW(Call) printf("%s at %s:%d gave %d\n", #Call, strrchr(__FILE__, '/'), __LINE__, Call)
#define PASTED(Verb) cl##Verb(queue())

// CHECK: contexts.cpp:[[@LINE+2]]: probed clFinish (sync){{$}}
// ROWS: contexts.cpp:[[@LINE+1]] sync clFinish calls=1
static const cl_int BeforeMain = clFinish(queue());

// CHECK: contexts.cpp:[[@LINE+2]]: probed clFinish (sync) in dependent
// ROWS: contexts.cpp:[[@LINE+1]] sync clFinish calls=2
template <typename... Queue> cl_int dependent(Queue... Q) { return clFinish(Q...); }

namespace outer {
// CHECK: contexts.cpp:[[@LINE+1]]: skipped clFlush: a declaration
using ::clFlush;
struct Holder {
  // CHECK: contexts.cpp:[[@LINE+2]]: probed clFlush (stream)
  // ROWS: contexts.cpp:[[@LINE+1]] stream clFlush calls=1
  cl_int Member = clFlush(queue());
  cl_int First, Second;
  // CHECK: contexts.cpp:[[@LINE+2]]: probed clFinish (sync) in outer::Holder::Holder
  // ROWS: contexts.cpp:[[@LINE+1]] sync clFinish calls=1
  Holder() : First{0}, Second(clFinish(queue())) {}
  // CHECK: contexts.cpp:[[@LINE+2]]: probed clFinish (sync) in outer::Holder::~Holder
  // ROWS: contexts.cpp:[[@LINE+1]] sync clFinish calls=1
  ~Holder() { ::clFinish(nullptr); }
};
} // namespace outer
static outer::Holder AfterMain;

// CHECK: contexts.cpp:[[@LINE+2]]: probed clFinish (sync)
// ROWS: contexts.cpp:[[@LINE+1]] sync clFinish calls=1
static cl_int defaulted(cl_int Status = clFinish(queue())) { return Status; }

// CHECK: contexts.cpp:[[@LINE+2]]: probed clFinish (sync) in handler
// ROWS: contexts.cpp:[[@LINE+1]] sync clFinish calls=1
static void handler() try { throw 1; } catch (int) { clFinish(queue()); }

int main(int Count, char **) {
  // CHECK: contexts.cpp:[[@LINE+3]]: probed clFinish (sync) in main
  // ROWS: contexts.cpp:[[@LINE+2]] sync clFinish calls=1
  // OUT: clFinish( queue() ) at /contexts.cpp:[[@LINE+1]] gave -36
  SHOW(clFinish( queue() ));
  // CHECK: contexts.cpp:[[@LINE+2]]: probed clFlush (stream) in main
  // ROWS: contexts.cpp:[[@LINE+1]] stream clFlush calls=1
  PASTED(Flush);
  // CHECK-COUNT-2: contexts.cpp:[[@LINE+2]]: probed clF
  // ROWS: contexts.cpp:[[@LINE+1]] stream clFlush calls=1
  if (Count > 1) clFinish(queue()); else clFlush(queue());
  // CHECK: contexts.cpp:[[@LINE+2]]: probed clFinish (sync) in main
  // ROWS: contexts.cpp:[[@LINE+1]] sync clFinish calls=2
  const auto Lambda = [] { return clFinish(queue()); };
  // CHECK-COUNT-3: contexts.cpp:[[@LINE+2]]: probed clFlush
  // ROWS: contexts.cpp:[[@LINE+1]] stream clFlush calls=3
  (clFlush)(0), (*clFlush)({}), outer::clFlush(NULL);
  // CHECK-COUNT-2: contexts.cpp:[[@LINE+3]]: probed cl
  // ROWS: contexts.cpp:[[@LINE+2]] alloc clCreateBuffer calls=1
  // ROWS: contexts.cpp:[[@LINE+1]] free clReleaseMemObject calls=1
  clReleaseMemObject(clCreateBuffer(nullptr, 0, Evaluations++, nullptr, nullptr));
  Lambda(), Lambda(), dependent(queue()), dependent(nullptr), defaulted(), handler();
  // OUT: 12 evaluations, -36
  printf("%d evaluations, %d\n", Evaluations, BeforeMain);
}
// NOLINTEND
