// Copies between two devices, through the host and then directly.
// REQUIRES: gpu, two-gpus
// RUN: %enter && %nvcc -O2 %s && ./a.out > said
// RUN: %rows calls bytes source_device destination_device through_host_bytes | FileCheck %s
// RUN: gpuinstr advise | FileCheck %s --check-prefix=ADVICE
// RUN: grep -x 'no peer access' said || %rows through_host_bytes | FileCheck %s --check-prefix=DIRECT
#include "cuda_must.h"

#include <cstdio>

int main() {
  constexpr size_t Bytes = 1 << 26;
  char *First = nullptr;
  char *Second = nullptr;
  MUST(cudaMalloc(&First, Bytes));
  MUST(cudaSetDevice(1));
  MUST(cudaMalloc(&Second, Bytes));
  // ADVICE: peers.cu:[[@LINE+2]]: advice: this copy between GPUs goes through the host
  // CHECK: peers.cu:[[@LINE+1]] copy cudaMemcpyPeer PtoP calls=1 bytes=67108864 source_device=0 destination_device=1 through_host_bytes=67108864
  MUST(cudaMemcpyPeer(Second, 1, First, 0, Bytes));
  if (cudaDeviceEnablePeerAccess(0, 0) != cudaSuccess)
    std::puts("no peer access");
  // DIRECT: peers.cu:[[@LINE+2]] copy cudaMemcpy PtoP through_host_bytes=null
  // CHECK: peers.cu:[[@LINE+1]] copy cudaMemcpy PtoP calls=1 bytes=67108864 source_device=1 destination_device=0
  MUST(cudaMemcpy(First, Second, Bytes, cudaMemcpyDefault));
  return cudaDeviceSynchronize();
}
