// Every architecture that nvcc compiles for has a roof in the roofline.
// REQUIRES: nvcc
// RUN: %enter && g++ -I%root/analyzer %s && ./a.out $(nvcc --list-gpu-arch | tr -dc '0-9\n')
#include "model/Peaks.h"

#include <cstdio>
#include <string>

int main(int Count, char **Words) {
  // Older ones have no counters.
  constexpr unsigned long First = 75;
  int Status = Count < 2;
  for (int I = 1; I < Count; ++I)
    if (const unsigned long Number = std::stoul(Words[I]);
        Number >= First && !gpuinstr::multiplyAddsOf(Number).Single)
      Status = std::printf("no peak for sm_%lu\n", Number);
  return Status;
}
