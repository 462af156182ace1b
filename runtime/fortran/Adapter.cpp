#include "fortran/Adapter.h"

#include "messages/MpiFunction.h"

#include <cstring>

namespace gpuinstr::fortran {
namespace {

using messages::MpiFunction;
using Handle = gpuinstr_u64;

struct OpenMpiStatus {
  int Source;
  int Tag;
  int Error;
  int IsCancelled;
  size_t Bytes;

  uint64_t bytes() const { return Bytes; }
};

struct MpichStatus {
  unsigned LowBytes;
  unsigned HighBytesAndCancelled;
  int Source;
  int Tag;
  int Error;

  uint64_t bytes() const {
    return uint64_t{HighBytesAndCancelled >> 1} << 32 | LowBytes;
  }
};

/// The PMPI names keep another tool from taking these calls for the program's.
struct Queries {
  bool IsOpenMpi = os::firstDefinition("ompi_mpi_comm_world");
  /// MVAPICH, Cray MPICH and Intel MPI have this function too.
  bool IsMpich = !IsOpenMpi && os::firstDefinition("MPIR_Dup_fn");
  MpiFunction Initialized{"PMPI_Initialized"};
  MpiFunction Finalized{"PMPI_Finalized"};
  MpiFunction FromFortran{"PMPI_Comm_f2c"};
  MpiFunction Rank{"PMPI_Comm_rank"};
  MpiFunction Size{"PMPI_Comm_size"};
  MpiFunction RemoteSize{"PMPI_Comm_remote_size"};
  MpiFunction TestInter{"PMPI_Comm_test_inter"};
  MpiFunction Group{"PMPI_Comm_group"};
  MpiFunction RemoteGroup{"PMPI_Comm_remote_group"};
  MpiFunction GroupRank{"PMPI_Group_rank"};
  MpiFunction GroupSize{"PMPI_Group_size"};
  MpiFunction FreeGroup{"PMPI_Group_free"};
  MpiFunction TranslateRanks{"PMPI_Group_translate_ranks"};
  MpiFunction TestCancelled{"PMPI_Test_cancelled"};
  MpiFunction TypeSize{"PMPI_Type_size_x"};

  bool areAllThere() const {
    return (IsMpich || (IsOpenMpi && FromFortran)) && Initialized &&
           Finalized && Rank && Size && RemoteSize && TestInter && Group &&
           RemoteGroup && GroupRank && GroupSize && FreeGroup &&
           TranslateRanks && TestCancelled && TypeSize;
  }
  Handle world() const {
    return IsOpenMpi ? FromFortran.call<Handle>(0) : 0x44000000;
  }
  Handle noCommunicator() const {
    return IsOpenMpi ? FromFortran.call<Handle>(2) : 0x04000000;
  }
};

const Queries *Ask = nullptr;
const gpuinstr_mpi *FoundAdapter = nullptr;

int answerOf(const MpiFunction &Query, Handle About) {
  int Answer = 0;
  Query.call(About, &Answer);
  return Answer;
}

Handle groupFrom(const MpiFunction &Query, Handle Communicator) {
  Handle Group = 0;
  Query.call(Communicator, &Group);
  return handleAt(&Group);
}

Handle worldOf(int *Rank, int *Size) {
  int HasStarted = 0;
  int HasEnded = 0;
  Ask->Initialized.call(&HasStarted);
  Ask->Finalized.call(&HasEnded);
  if (!HasStarted || HasEnded)
    return 0;
  *Rank = rankIn(Ask->world());
  *Size = answerOf(Ask->Size, Ask->world());
  return Ask->world();
}

Handle groupOf(Handle Communicator, int IsRemote, int *Rank, int *Size) {
  if (Communicator == Ask->noCommunicator() ||
      (IsRemote && !answerOf(Ask->TestInter, Communicator)))
    return 0;
  const Handle Group =
      groupFrom(IsRemote ? Ask->RemoteGroup : Ask->Group, Communicator);
  *Rank = answerOf(Ask->GroupRank, Group);
  *Size = answerOf(Ask->GroupSize, Group);
  return Group;
}

void freeGroup(Handle Group) { Ask->FreeGroup.call(&Group); }

int worldRankOf(Handle Group, int Rank) {
  const Handle World = groupFrom(Ask->Group, Ask->world());
  int InWorld = -1;
  Ask->TranslateRanks.call(Group, 1, &Rank, World, &InWorld);
  freeGroup(World);
  return InWorld;
}

/// A Fortran program's status may be aligned only as an integer is.
template <typename Status> Status copyOf(const void *Given) {
  Status Copy;
  std::memcpy(&Copy, Given, sizeof Copy);
  return Copy;
}

template <typename Status> gpuinstr_u64 statusBytes(void *Given) {
  return copyOf<Status>(Given).bytes();
}

template <typename Status>
gpuinstr_u64 readStatus(void *Given, int MayBeCancelled, int *Source,
                        int *Tag) {
  int IsCancelled = 0;
  if (MayBeCancelled)
    Ask->TestCancelled.call(Given, &IsCancelled);
  const auto Got = copyOf<Status>(Given);
  *Source = IsCancelled ? -1 : Got.Source;
  *Tag = Got.Tag;
  return *Source < 0 ? 0 : Got.bytes();
}

template <typename Status>
const gpuinstr_mpi *adapterWith(int NoProcess, gpuinstr_u64 IgnoreStatus) {
  return new gpuinstr_mpi{sizeof(gpuinstr_mpi),
                          handleSize(),
                          sizeof(Status),
                          NoProcess,
                          IgnoreStatus,
                          worldOf,
                          groupOf,
                          freeGroup,
                          worldRankOf,
                          readStatus<Status>,
                          bytesOf,
                          statusBytes<Status>};
}

} // namespace

void findAdapter() {
  Ask = new Queries;
  if (Ask->areAllThere())
    FoundAdapter = Ask->IsOpenMpi ? adapterWith<OpenMpiStatus>(-2, 0)
                                  : adapterWith<MpichStatus>(-1, 1);
}

const gpuinstr_mpi *adapter() { return FoundAdapter; }

unsigned handleSize() { return Ask->IsOpenMpi ? sizeof(void *) : sizeof(int); }

gpuinstr_u64 handleIn(gpuinstr_u64 Register) {
  return Ask->IsOpenMpi ? Register : static_cast<int>(Register);
}

gpuinstr_u64 handleAt(const void *Address) {
  Handle Stored = 0;
  std::memcpy(&Stored, Address, handleSize());
  return handleIn(Stored);
}

gpuinstr_u64 bytesOf(gpuinstr_u64 Count, gpuinstr_u64 Type) {
  int64_t Size = 0;
  if (Count && FoundAdapter)
    Ask->TypeSize.call(Type, &Size);
  return Size > 0 ? Count * Size : 0;
}

gpuinstr_u64 peersIn(gpuinstr_u64 Communicator) {
  if (!FoundAdapter)
    return 0;
  return answerOf(answerOf(Ask->TestInter, Communicator) ? Ask->RemoteSize
                                                         : Ask->Size,
                  Communicator);
}

bool isInPlace(const void *Buffer) {
  return FoundAdapter &&
         reinterpret_cast<intptr_t>(Buffer) == (Ask->IsOpenMpi ? 1 : -1);
}

int rankIn(gpuinstr_u64 Communicator) {
  return answerOf(Ask->Rank, Communicator);
}

} // namespace gpuinstr::fortran
