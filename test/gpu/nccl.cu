// NCCL's calls, and the work that they give the device, with one rank.
// REQUIRES: gpu, nccl
// RUN: %enter && %nvcc -O2 %s -lnccl && ./a.out
// RUN: %rows calls timed bytes buffer peer | FileCheck %s --implicit-check-not='{{\.(cc|h):}}'
// RUN: %rows calls range | FileCheck %s --check-prefix=RANGES --implicit-check-not=range=ncclCommInitRank/ncclAll
// RUN: %rows calls failed bytes | FileCheck %s --check-prefix=LATER --implicit-check-not='for one peer'
// RANGES: sync cudaDeviceSynchronize calls=1 range=null
#include "cuda_must.h"

#include <nccl.h>

static void awaitReady(ncclComm_t Communicator) {
  ncclResult_t State = ncclInProgress;
  while (State == ncclInProgress)
    MUST(ncclCommGetAsyncError(Communicator, &State));
  MUST(State);
}

static void useNonblocking(float *In, float *Out) {
  ncclUniqueId Id;
  ncclComm_t Whole = nullptr;
  ncclConfig_t Config = NCCL_CONFIG_INITIALIZER;
  Config.blocking = 0;
  MUST(ncclGetUniqueId(&Id));
  // LATER: nccl.cu:[[@LINE+1]] mpi ncclCommInitRankConfig calls=1 failed=0
  must(ncclCommInitRankConfig(&Whole, 1, Id, 0, &Config) != ncclInProgress,
       "an early return", __LINE__);
  awaitReady(Whole);
  // LATER: nccl.cu:[[@LINE+1]] mpi ncclAllReduce calls=1 failed=0 bytes=40
  ncclAllReduce(In, Out, 10, ncclFloat, ncclSum, Whole, nullptr);
  awaitReady(Whole);
#if NCCL_VERSION_CODE >= 22800
  // No probe knows this one's size.
  MUST(ncclCommInitAll(&Whole, 1, nullptr));
  MUST(ncclAlltoAll(In, Out, 10, ncclFloat, Whole, nullptr));
#endif
}

int main() {
  constexpr size_t Count = 1 << 20;
  ncclUniqueId Id;
  ncclComm_t Alone = nullptr;
  float *In = nullptr;
  float *Out = nullptr;
  MUST(cudaMalloc(&In, Count * sizeof *In));
  MUST(cudaMalloc(&Out, Count * sizeof *Out));
  MUST(ncclGetUniqueId(&Id));
  // CHECK: nccl.cu:[[@LINE+1]] mpi ncclCommInitRank calls=1
  MUST(ncclCommInitRank(&Alone, 1, Id, 0));
  // CHECK: nccl.cu:[[@LINE+3]] copy {{.*}} calls=3 timed=3 bytes=12582912
  // CHECK: nccl.cu:[[@LINE+2]] mpi ncclAllReduce calls=3 timed=0 bytes=12582912 buffer=device
  for (int Step = 0; Step < 3; ++Step)
    MUST(ncclAllReduce(In, Out, Count, ncclFloat, ncclSum, Alone, nullptr));
  MUST(ncclGroupStart());
  // CHECK: nccl.cu:[[@LINE+1]] mpi ncclSend calls=1 timed=0 bytes=80 buffer=device peer=0
  MUST(ncclSend(In, 10, ncclDouble, 0, Alone, nullptr));
  MUST(ncclRecv(Out, 10, ncclDouble, 0, Alone, nullptr));
  // CHECK: nccl.cu:[[@LINE+1]] kernel {{.*}}nccl{{.*}} calls=1 timed=1
  MUST(ncclGroupEnd());
  useNonblocking(In, Out);
  MUST(cudaDeviceSynchronize());
  return ncclCommDestroy(Alone);
}
