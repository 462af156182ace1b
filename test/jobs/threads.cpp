// Threads complete each other's receives, in a C++ program.
// REQUIRES: mpi
// RUN: %enter && %mpicxx -O2 %s -pthread && %mpirun -n 2 ./a.out
// RUN: %job calls bytes | FileCheck %s
// RUN: gpuinstr export --format chrome -o - | grep '"ph":"f"' | count 320
// RUN: %if readers %{ %readers %tools/read_exports.py gpuinstr.out/job-* tau-trace | grep 'and 320 messages' %}
#include <mpi.h>

#include <array>
#include <thread>
#include <vector>

// NOLINTBEGIN(clang-analyzer-optin.mpi.*): it cannot follow a request to a
// thread
constexpr int Each = 40;

static void exchange(int Peer, int Tag) {
  std::array<int, Each> In{};
  std::array<MPI_Request, Each> Pending{};
  // CHECK: [[@LINE+2]]: MPI_Irecv calls=320 bytes=1280 received=0:160:640 received=1:160:640
  for (int I = 0; I < Each; ++I)
    MPI_Irecv(&In[I], 1, MPI_INT, Peer, Tag, MPI_COMM_WORLD, &Pending[I]);
  std::thread Other([&] {
    for (int I = Each; I-- > 0;)
      MPI_Wait(&Pending[I], MPI_STATUS_IGNORE);
  });
  // CHECK: [[@LINE+2]]: MPI_Send calls=320 bytes=1280 sent=0:160:640 sent=1:160:640
  for (int I = 0; I < Each; ++I)
    MPI_Send(&I, 1, MPI_INT, Peer, Tag, MPI_COMM_WORLD);
  Other.join();
}
// NOLINTEND(clang-analyzer-optin.mpi.*)

int main() {
  int Provided = 0;
  int Rank = 0;
  MPI_Init_thread(nullptr, nullptr, MPI_THREAD_MULTIPLE, &Provided);
  MPI_Comm_rank(MPI_COMM_WORLD, &Rank);
  std::vector<std::thread> Threads(4);
  for (int Tag = 0; Tag < 4; ++Tag)
    Threads[Tag] = std::thread(exchange, 1 - Rank, Tag);
  for (std::thread &Next : Threads)
    Next.join();
  return MPI_Finalize();
}
// CHECK-NOT: note
