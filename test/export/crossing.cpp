// Ranges that cross each other get lanes, so that every format still nests.
// REQUIRES: nvcc, readers, otf2-print, sqlite3
// RUN: %enter && %cxx -I$(dirname $(command -v nvcc))/../include %s -lOpenCL
// RUN: env GPUINSTR_OUTPUT=few ./a.out 40 && %readers %tools/read_exports.py few perfetto chrome otf2 sqlite tau-trace
// RUN: sqlite3 few.sqlite 'SELECT count(*) BETWEEN 2 AND 41 FROM tracks' | grep -x 1
// RUN: env GPUINSTR_OUTPUT=many ./a.out 2000 && gpuinstr report many | FileCheck %s
// CHECK: Note: some ranges that were ended have no time
#include "opencl_setup.h"

#include <nvtx3/nvToolsExt.h>
#include <random>
#include <vector>

int main(int, char **Words) {
  std::minstd_rand Random(1);
  std::vector<nvtxRangeId_t> Open(atoi(Words[1]));
  for (int Step = 0; Step < 30000; ++Step) {
    nvtxRangeId_t &Next = Open[Random() % Open.size()];
    if (Next)
      nvtxRangeEnd(Next);
    Next = nvtxRangeStartA("crossing");
    if (Random() % 2)
      clFinish(nullptr);
  }
  for (const nvtxRangeId_t Next : Open)
    nvtxRangeEnd(Next);
}
