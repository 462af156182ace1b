// REQUIRES: boost-compute, pocl
// RUN: %enter
// RUN: %cxx -O1 %s -lOpenCL && ./a.out
// RUN: %rows | FileCheck %s --implicit-check-not='{{\.hpp:[0-9]+ (kernel|copy)}}'
// CHECK: lost=0 untimed=0
#define CL_TARGET_OPENCL_VERSION 120
#include <boost/compute/algorithm/transform.hpp>
#include <boost/compute/container/vector.hpp>
#include <boost/compute/functional/math.hpp>

namespace compute = boost::compute;

// NOLINTNEXTLINE(bugprone-exception-escape): that fails the test, as it should
int main() {
  std::vector<float> Host(256, 9);
  compute::vector<float> Values(Host.size());
  // CHECK: boost_compute.cpp:[[@LINE+1]] copy clEnqueueWriteBuffer HtoD calls=1 failed=0 timed=1 bytes=1024
  compute::copy(Host.begin(), Host.end(), Values.begin());
  const compute::sqrt<float> Root;
  // CHECK: boost_compute.cpp:[[@LINE+1]] kernel clEnqueueNDRangeKernel copy calls=1 failed=0 timed=1
  compute::transform(Values.begin(), Values.end(), Values.begin(), Root);
  // CHECK: boost_compute.cpp:[[@LINE+1]] copy clEnqueueReadBuffer DtoH calls=1 failed=0 timed=1 bytes=1024
  compute::copy(Values.begin(), Values.end(), Host.begin());
  return Host.back() == 3 ? 0 : 1;
}
