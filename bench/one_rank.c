/* Records what one rank of a large ring would, by calling the probes itself:
 * two cores cannot run a thousand ranks at once. Usage: one_rank RANK SIZE
 * CALLS */
#include "probe.h"

#include <stdio.h>
#include <stdlib.h>

enum { Lines = 20, Bytes = 4096 };
static int Rank;
static int Size;

static gpuinstr_u64 world(int *Own, int *All) {
  *Own = Rank;
  *All = Size;
  return 1;
}

static gpuinstr_u64 group(gpuinstr_u64 In, int IsRemote, int *Own, int *All) {
  return IsRemote ? 0 : In * world(Own, All);
}

static void freeGroup(gpuinstr_u64 Group) { (void)Group; }

static gpuinstr_u64 readStatus(void *Status, int Doubtful, int *Source,
                               int *Tag) {
  (void)Doubtful;
  *Source = *(int *)Status;
  *Tag = 0;
  return Bytes;
}

static const struct gpuinstr_mpi Ring = {
    sizeof Ring, 8,         sizeof(int), -1,         0,    world,
    group,       freeGroup, NULL,        readStatus, NULL, NULL};

static void call(const char *Site, int Sends, int Peer) {
  int *Status = &Peer;
  struct gpuinstr_message Call = {0};
  Call.size = sizeof Call;
  Call.flags =
      GPUINSTR_COUNTS_BYTES | (Sends ? GPUINSTR_SENDS : GPUINSTR_RECEIVES);
  Call.site = Site;
  Call.frame = __builtin_frame_address(0);
  Call.mpi = &Ring;
  Call.communicator = Call.completed = 1;
  Call.bytes = Sends ? Bytes : 0;
  Call.peer = Peer;
  Call.statuses_argument = Sends ? NULL : (void *)&Status;
  gpuinstr_message_begin(&Call);
  gpuinstr_message_end(&Call);
}

int main(int Count, char **Words) {
  static char Sites[Lines][64];
  if (Count != 4)
    return 2;
  Rank = atoi(Words[1]);
  Size = atoi(Words[2]);
  for (int Line = 0; Line < Lines; ++Line)
    // NOLINTNEXTLINE(clang-analyzer-security.insecureAPI.*): it is bounded
    snprintf(Sites[Line], sizeof *Sites, "%016d%cA%s%cL%d%cFring.c", Line, 0,
             Line % 2 ? "MPI_Recv" : "MPI_Send", 0, Line + 1, 0);
  for (int Made = 0; Made < atoi(Words[3]); ++Made) {
    const int Forward = Made % 4 == 0 || Made % 4 == 3;
    call(Sites[Made % Lines], Made % 2 == 0,
         (Rank + (Forward ? 1 : Size - 1)) % Size);
  }
  return 0;
}
