// MPI's file calls are counted, and a read counts only the bytes that it got.
// REQUIRES: mpi
// RUN: %enter && mpicc%mpi_suffix %s -o plain
// RUN: %mpicc -O2 -Wall -Wextra -Werror %s
// RUN: %same %mpirun -n 2 ./plain ::: %mpirun -n 2 ./a.out | grep 'status 0'
// RUN: %job calls bytes failed | FileCheck %s
#include <mpi.h>
#include <stdio.h>

// NOLINTBEGIN(clang-analyzer-optin.mpi.*): it knows none of these calls
#define IGNORE MPI_STATUS_IGNORE

int main(void) {
  int Rank;
  int Data[100] = {1, 2, 3};
  int Count;
  MPI_File File;
  MPI_Status Got;
  MPI_Request Pending;
  MPI_Init(NULL, NULL);
  MPI_Comm_rank(MPI_COMM_WORLD, &Rank);
  const int Mode = MPI_MODE_CREATE | MPI_MODE_RDWR | MPI_MODE_DELETE_ON_CLOSE;
  const MPI_Offset Own = Rank * (MPI_Offset)40;
  // CHECK: [[@LINE+1]]: MPI_File_open calls=2 bytes=None failed=2
  MPI_File_open(MPI_COMM_WORLD, "none", MPI_MODE_RDONLY, MPI_INFO_NULL, &File);
  // CHECK: [[@LINE+1]]: MPI_File_open calls=2 bytes=None failed=0
  MPI_File_open(MPI_COMM_WORLD, "data", Mode, MPI_INFO_NULL, &File);
  // CHECK: [[@LINE+1]]: MPI_File_write_at_all calls=2 bytes=80
  MPI_File_write_at_all(File, Own, Data, 10, MPI_INT, IGNORE);
  // CHECK: [[@LINE+1]]: MPI_File_iwrite_at calls=2 bytes=24
  MPI_File_iwrite_at(File, Own, Data, 3, MPI_INT, &Pending);
  MPI_Wait(&Pending, IGNORE);
  // CHECK: [[@LINE+1]]: MPI_File_sync calls=2
  MPI_File_sync(File);
  MPI_Barrier(MPI_COMM_WORLD);
  // The file has 80 bytes, so rank 0 gets all of them and rank 1 half.
  // CHECK: [[@LINE+1]]: MPI_File_read_at calls=2 bytes=120
  MPI_File_read_at(File, Own, Data, 100, MPI_INT, IGNORE);
  // CHECK: [[@LINE+1]]: MPI_File_read calls=2 bytes=16
  MPI_File_read(File, Data, 2, MPI_INT, &Got);
  MPI_Get_count(&Got, MPI_INT, &Count);
  // CHECK: [[@LINE+1]]: MPI_File_iread_at calls=2 bytes=40
  MPI_File_iread_at(File, Own, Data, 5, MPI_INT, &Pending);
  MPI_Wait(&Pending, IGNORE);
  // CHECK: [[@LINE+1]]: MPI_File_read_all_begin calls=2 bytes=32
  MPI_File_read_all_begin(File, Data, 4, MPI_INT);
  // CHECK: [[@LINE+1]]: MPI_File_read_all_end calls=2 bytes=None
  MPI_File_read_all_end(File, Data, IGNORE);
  // CHECK: [[@LINE+1]]: MPI_File_close calls=2
  MPI_File_close(&File);
  if (Rank == 0)
    printf("%d %d\n", Count, Data[0]);
  // What MPI does inside these calls is neither a call nor a message.
  // CHECK-NEXT: [[@LINE+2]]: MPI_Finalize
  // CHECK-NEXT: end
  return MPI_Finalize();
}
// NOLINTEND(clang-analyzer-optin.mpi.*)
