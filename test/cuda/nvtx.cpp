// NVTX's ranges are taken as they are, pushed or started, in any domain.
// REQUIRES: nvcc
// RUN: %enter && FLAGS="-I$(dirname $(command -v nvcc))/../include -pthread"
// RUN: %cxx $FLAGS %s -lOpenCL && ./a.out && %rows calls range | FileCheck %s
// RUN: gpuinstr-cc --static-runtime g++ -I%inputs $FLAGS %s -lOpenCL && ./a.out
// RUN: %rows calls range | FileCheck %s
#include "opencl_setup.h"

#include <nvtx3/nvToolsExt.h>
#include <thread>

int main() {
  // CHECK: nvtx.cpp:[[@LINE+1]] range nvtxRangePush outer calls=1 range=outer
  nvtxRangePushA("outer");
  // CHECK-NEXT: nvtx.cpp:[[@LINE+1]] range nvtxRangeStart café calls=1 range=outer/café
  const nvtxRangeId_t Started = nvtxRangeStartW(L"caf\u00e9");
  std::thread([Started] {
    // CHECK-NEXT: nvtx.cpp:[[@LINE+1]] sync clFinish calls=1 range=outer/café
    clFinish(nullptr);
    nvtxRangeEnd(Started);
  }).join();

  nvtxDomainHandle_t Domain = nvtxDomainCreateA("mine");
  nvtxEventAttributes_t Event = {};
  Event.version = NVTX_VERSION;
  Event.size = NVTX_EVENT_ATTRIB_STRUCT_SIZE;
  Event.messageType = NVTX_MESSAGE_TYPE_REGISTERED;
  Event.message.registered = nvtxDomainRegisterStringA(Domain, "inner");
  // CHECK-NEXT: nvtx.cpp:[[@LINE+1]] range nvtxRangePush inner calls=1 range=outer/inner
  nvtxDomainRangePushEx(Domain, &Event);
  nvtxRangePop();
  // CHECK-NEXT: nvtx.cpp:[[@LINE+1]] sync clFinish calls=1 range=outer/inner
  clFinish(nullptr);
  nvtxDomainRangePop(Domain);
  // CHECK-NEXT: nvtx.cpp:[[@LINE+1]] sync clFinish calls=1 range=null
  clFinish(nullptr);
}
