/* A benchmark's program stays alive and runs one round whenever it is asked, so
 * that the rounds of plain and profiled programs can take turns. */
#ifndef BENCH_WORKER_H
#define BENCH_WORKER_H

#ifndef _GNU_SOURCE
#define _GNU_SOURCE /* NOLINT(bugprone-reserved-identifier) */
#endif
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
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

/* Cores differ by more than what is measured, so every program's rounds run on
 * the same one. The threads that it has already stay free to use the others. */
static inline void moveToLastCore(const cpu_set_t *Allowed) {
  cpu_set_t One;
  int Last = CPU_SETSIZE - 1;
  while (!CPU_ISSET(Last, Allowed))
    --Last;
  CPU_ZERO(&One);
  CPU_SET(Last, &One);
  MUST(sched_setaffinity(0, sizeof One, &One));
}

/* Reads names of cases from one named pipe, and answers each on the other with
 * nanoseconds per operation. Round makes that share of a full round's
 * operations, and returns their number. */
static inline void serve(char **Arguments,
                         long (*Round)(const char *Case, double Share)) {
  FILE *Requests = fopen(Arguments[1], "r");
  FILE *Answers = fopen(Arguments[2], "w");
  char Case[32];
  cpu_set_t Allowed;
  MUST(!Requests || !Answers);
  MUST(sched_getaffinity(0, sizeof Allowed, &Allowed));
  while (fscanf(Requests, "%31s", Case) == 1) {
    if (strcmp(Case, "threads") != 0)
      moveToLastCore(&Allowed);
    /* The others have run since, and have cooled the caches and the GPU. */
    Round(Case, 0.125);
    const double Start = nowNs();
    const long Operations = Round(Case, 1);
    fprintf(Answers, "%f\n", (nowNs() - Start) / (double)Operations);
    MUST(sched_setaffinity(0, sizeof Allowed, &Allowed));
    fflush(Answers);
  }
}

#endif
