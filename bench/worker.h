/* A benchmark's program stays alive and runs one round whenever it is asked, so
 * that the rounds of plain and profiled programs can take turns. */
#ifndef BENCH_WORKER_H
#define BENCH_WORKER_H

#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#define MUST(Call) must((int)(Call), #Call)

static inline void must(int Status, const char *What) {
  if (Status == 0)
    return;
  fprintf(stderr, "%s gave %d\n", What, Status);
  exit(1);
}

static inline double nowNs(void) {
  struct timespec Now;
  clock_gettime(CLOCK_MONOTONIC, &Now);
  return (double)Now.tv_sec * 1e9 + (double)Now.tv_nsec;
}

/* Reads names of cases from one named pipe, and answers each on the other with
 * nanoseconds per operation. Round returns how many operations it made. */
static inline void serve(char **Arguments, long (*Round)(const char *Case)) {
  FILE *Requests = fopen(Arguments[1], "r");
  FILE *Answers = fopen(Arguments[2], "w");
  char Case[32];
  MUST(!Requests || !Answers);
  while (fscanf(Requests, "%31s", Case) == 1) {
    const double Start = nowNs();
    const long Operations = Round(Case);
    fprintf(Answers, "%f\n", (nowNs() - Start) / (double)Operations);
    fflush(Answers);
  }
}

#endif
