// What only shares an API's name, and what is never evaluated, stays as it is.
// RUN: %enter
// RUN: gpuinstr-rewrite --list g++ -std=c++20 -I%inputs %s | FileCheck %s --implicit-check-not=left_alone.cpp
// RUN: gpuinstr-rewrite g++ -std=c++20 -I%inputs %s | FileCheck %s --check-prefix=TEXT
// RUN: %cxx -std=c++20 %s -lOpenCL && ./a.out && not test -e gpuinstr.out
// TEXT: struct Loader
// TEXT-NOT: __gpuinstr
// clang-format off
// NOLINTBEGIN
#include "opencl_setup.h"
#include <typeinfo>

static cl_int own(cl_command_queue) { return 0; }

struct Loader {
  // CHECK: left_alone.cpp:[[@LINE+1]]: skipped clFinish: only shares the name
  cl_int (*clFinish)(cl_command_queue);
  // CHECK: left_alone.cpp:[[@LINE+1]]: skipped clFlush: only shares the name
  static int clFlush(int) { return 0; }
  // CHECK-COUNT-2: left_alone.cpp:[[@LINE+1]]: skipped clF{{.*}}: only shares the name
  Loader() : clFinish(own) { clFlush(1); }
};

namespace mine {
// CHECK: left_alone.cpp:[[@LINE+1]]: skipped clFinish: only shares the name
int clFinish(cl_command_queue) { return 0; }
// CHECK: left_alone.cpp:[[@LINE+1]]: skipped clFinish: only shares the name
int inside() { return clFinish(nullptr); }
} // namespace mine

// CHECK: left_alone.cpp:[[@LINE+1]]: skipped clReleaseMemObject: only shares the name
static int clReleaseMemObject(const char *) { return 0; }

// CHECK-COUNT-2: left_alone.cpp:[[@LINE+1]]: skipped clF{{.*}}: only shares the name
template <typename Table> int through(Table *T) { return T->clFinish(nullptr) + Table::clFlush(0); }
// CHECK: left_alone.cpp:[[@LINE+1]]: skipped clFinish: an unevaluated operand
template <typename Queue> concept Finishes = requires(Queue Q) { clFinish(Q); };
// CHECK: left_alone.cpp:[[@LINE+1]]: skipped clFinish: an unevaluated operand
using Status = decltype(clFinish(nullptr));
// CHECK-COUNT-2: left_alone.cpp:[[@LINE+1]]: skipped clFinish: an unevaluated operand
static_assert(sizeof(clFinish(nullptr)) == 4 && !noexcept(clFinish(nullptr)));
// CHECK: left_alone.cpp:[[@LINE+1]]: skipped clFinish: a declaration
extern "C" cl_int clFinish(cl_command_queue);

int main() {
  Loader Table; // clFinish(Q) in a comment
  const char *Text = "clFinish(Q)" R"(
# 1 "raw.c"
clFinish(Q))";
  // CHECK: left_alone.cpp:[[@LINE+1]]: skipped clFlush: its address is taken, not called
  cl_int (*const Pointer)(cl_command_queue) = clFlush;
  // CHECK: left_alone.cpp:[[@LINE+1]]: skipped clFinish: an unevaluated operand
  const bool IsInt = typeid(clFinish(nullptr)) == typeid(Status);
  // CHECK: left_alone.cpp:[[@LINE+1]]: skipped clWaitForEvents: only shares the name
  const auto clWaitForEvents = [](int, int) { return 0; };
  // CHECK-COUNT-3: left_alone.cpp:[[@LINE+1]]: skipped cl{{.*}}: only shares the name
  const int Sum = mine::clFinish(nullptr) + clReleaseMemObject("") + clWaitForEvents(0, 0);
  return Sum + through(&Table) + mine::inside() + !IsInt + !Pointer + (strlen(Text) != 35);
}
// NOLINTEND
