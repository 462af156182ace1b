// REQUIRES: viennacl, pocl
// RUN: %enter
// RUN: %cxx -O1 %s -lOpenCL && ./a.out
// RUN: %rows | FileCheck %s --implicit-check-not='{{\.hpp:[0-9]+ (kernel|copy)}}'
// CHECK: lost=0 untimed=0
#define CL_TARGET_OPENCL_VERSION 120
#define VIENNACL_WITH_OPENCL
#include <viennacl/vector.hpp>

// NOLINTNEXTLINE(bugprone-exception-escape): that fails the test, as it should
int main() {
  std::vector<float> Host(256, 2);
  viennacl::vector<float> Values(Host.size());
  // CHECK: viennacl.cpp:[[@LINE+1]] copy clEnqueueWriteBuffer HtoD calls=1 failed=0 timed=1 bytes=1024
  viennacl::copy(Host, Values);
  // CHECK: viennacl.cpp:[[@LINE+1]] kernel clEnqueueNDRangeKernel {{.+}} calls=1 failed=0 timed=1
  Values += Values;
  // CHECK: viennacl.cpp:[[@LINE+1]] copy clEnqueueReadBuffer DtoH calls=1 failed=0 timed=1 bytes=1024
  viennacl::copy(Values, Host);
  return Host.back() == 4 ? 0 : 1;
}
