// Device times arrive however the program ends.
// REQUIRES: gpu
// RUN: %enter
// RUN: %nvcc %s
// RUN: ./a.out return && %rows | FileCheck %s --check-prefix=TIMED
// RUN: ./a.out reset && %rows | FileCheck %s --check-prefix=TIMED
// TIMED: lost=0 untimed=0 complete=true
// TIMED: spin(long long) calls=4 failed=0 timed=4
//
// RUN: env GPUINSTR_EXIT_WAIT=100 ./a.out long && %rows | FileCheck %s --check-prefix=LONG
// LONG: lost=0 untimed=1 complete=true
// LONG: spin(long long) calls=4 failed=0 timed=3
// LONG: note: work was still unfinished at exit
//
// RUN: ./a.out kill; test $? = 137
// RUN: %rows | FileCheck %s --check-prefix=KILLED
// RUN: ./a.out thread && %rows | FileCheck %s --check-prefix=KILLED
// KILLED: lost=0 untimed=0 complete=false
// KILLED: spin(long long) calls=4 failed=0 timed=4
//
// With the device never idle, little more than the last second is missing.
// RUN: not --crash ./a.out busy && %rows | FileCheck %s --check-prefix=BUSY
// BUSY: spin(long long) calls=304 failed=0 timed={{2[0-9][0-9]|30[0-9]}}
//
// That also holds when slow kernels follow a flood of launches.
// RUN: not --crash ./a.out queued && %rows | FileCheck %s --check-prefix=QUEUED
// QUEUED: spin(long long) calls=1000 failed=0 timed={{1[0-9][0-9]|20[0-9]}}
// QUEUED: spin(long long) calls=100000 failed=0 timed=100000
//
// With the GPU hidden, or CUPTI taken or missing, the calls are still counted.
// RUN: env CUDA_VISIBLE_DEVICES= ./a.out return && %rows | FileCheck %s --check-prefix=HIDDEN
// HIDDEN: spin(long long) calls=4 failed=4 timed=0
// RUN: env GPUINSTR_CUPTI=/none ./a.out return 2>&1 | FileCheck %s --check-prefix=WARN
// RUN: %rows | FileCheck %s --check-prefix=UNTIMED
// RUN: env CUDA_INJECTION64_PATH=libm.so.6 ./a.out return && %rows | FileCheck %s --check-prefix=UNTIMED
// WARN: warning: CUDA calls are counted but have no device times: GPUINSTR_CUPTI names /none
// UNTIMED: lost=0 untimed=4
// UNTIMED: spin(long long) calls=4 failed=0 timed=0
#include "cuda_must.h"

#include <chrono>
#include <csignal>
#include <string>
#include <thread>

__global__ void spin(long long Cycles) {
  for (const long long Start = clock64(); clock64() - Start < Cycles;) {
  }
}

int main(int Count, char **Words) {
  const std::string Ending = Words[Count - 1];
  if (Ending == "queued") {
    const auto Slow = [] { spin<<<1, 1>>>(20'000'000); };
    for (int I = 0; I < 100'000; ++I)
      spin<<<1, 1>>>(0);
    for (int I = 0; I < 1000; ++I)
      Slow();
    std::this_thread::sleep_for(std::chrono::seconds(2));
    std::abort();
  }
  for (int I = 0; I < (Ending == "busy" ? 304 : 4); ++I) {
    if (Ending == "busy")
      MUST(cudaDeviceSynchronize());
    if (I == 2 && Ending == "reset")
      MUST(cudaDeviceReset());
    spin<<<1, 1>>>(I == 3 && Ending == "long" ? 3'000'000'000 : 20'000'000);
  }
  if (Ending == "busy")
    std::abort();
  if (Ending == "thread")
    std::thread([] { std::exit(0); }).join();
  if (Ending == "kill") {
    std::this_thread::sleep_for(std::chrono::seconds(1));
    std::raise(SIGKILL);
  }
}
