#ifndef CUDA_MUST_H
#define CUDA_MUST_H

#include <cstdio>
#include <cstdlib>

#define MUST(Call) must(Call, #Call, __LINE__)

/// Every CUDA library's status is 0 on success.
inline void must(int Status, const char *What, int Line) {
  if (Status == 0)
    return;
  std::printf("line %d: %s gave %d\n", Line, What, Status);
  std::exit(99);
}

#endif
