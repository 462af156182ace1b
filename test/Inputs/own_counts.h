/* Three threads launch without end, and count in a file before each launch. */
#ifndef OWN_COUNTS_H
#define OWN_COUNTS_H

#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <fcntl.h>
#include <sys/mman.h>
#include <thread>
#include <unistd.h>

/// Work(Count) is a thread's whole life.
template <typename Action>
void countUntilKilled(const char *Path, Action Work) {
  constexpr int Threads = 3;
  constexpr size_t Size = Threads * sizeof(uint64_t);
  const int File = open(Path, O_RDWR | O_CREAT, 0600);
  if (ftruncate(File, Size) != 0)
    std::exit(1);
  auto *Counts = static_cast<volatile uint64_t *>(
      mmap(nullptr, Size, PROT_READ | PROT_WRITE, MAP_SHARED, File, 0));
  std::puts("started");
  std::fflush(stdout);
  for (int I = 0; I < Threads; ++I)
    std::thread(Work, Counts + I).detach();
  pause();
}

#endif
