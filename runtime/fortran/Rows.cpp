#include "fortran/Rows.h"

#include "fortran/Adapter.h"

namespace gpuinstr::fortran {
namespace {

gpuinstr_u64 countIn(const HookedCall &Call, Argument Count) {
  return Call.HasLargeCounts ? Count.Word : static_cast<int>(Count.Word);
}

gpuinstr_u64 countAt(const HookedCall &Call, const void *Counts, int Index) {
  return Call.HasLargeCounts ? static_cast<const int64_t *>(Counts)[Index]
                             : static_cast<const int *>(Counts)[Index];
}

} // namespace

// The names in a row are the table's, and so is the code's style.
// NOLINTBEGIN
// clang-format off
#define BEFORE(...) if (!IsDone) { __VA_ARGS__ }
#define AFTER(...) if (IsDone) { __VA_ARGS__ }
#define MEANS(Trait)
#include "contract/ApiFacts.def"

#undef AS_COUNT
#undef AS_HANDLE
#undef COUNT_AT
#undef HANDLE_AT
#undef COUNT_SIZE
#undef HANDLE_SIZE
#define AS_COUNT(Count) countIn(Call, Count)
#define AS_HANDLE(Handle) handleIn(Handle.Word)
#define COUNT_AT(Counts, Index) countAt(Call, Counts, Index)
#define HANDLE_AT(Pointer) handleAt(Pointer)
#define COUNT_SIZE(Counts) (Call.HasLargeCounts ? sizeof(int64_t) : sizeof(int))
#define HANDLE_SIZE(Handles) handleSize()

#define __gpuinstr_mpi_bytes bytesOf
#define __gpuinstr_mpi_rank rankIn
#define __gpuinstr_mpi_peers peersIn
#define __gpuinstr_mpi_in_place isInPlace
#define a0 Call.Given[0]
#define a1 Call.Given[1]
#define a2 Call.Given[2]
#define a3 Call.Given[3]
#define a4 Call.Given[4]
#define a5 Call.Given[5]
#define a6 Call.Given[6]
#define a7 Call.Given[7]
#define a8 Call.Given[8]
#define a9 Call.Given[9]
#define a10 Call.Given[10]
#define z1 Call.Given[Count - 1]
#define z2 Call.Given[Count - 2]

#define CUDA(...)
#define OPENCL(...)
#define NCCL(...)
#define MPI(Function, Parameters, Facts)                                       \
  Visit({#Function, []([[maybe_unused]] gpuinstr_message &p,                   \
                       [[maybe_unused]] HookedCall &Call,                      \
                       [[maybe_unused]] bool IsDone) {                         \
    constexpr size_t Count = Parameters;                                       \
    static_assert(Count <= MostParameters);                                    \
    Facts                                                                      \
  }});

void forEachRow(LambdaRef<const Row &> Visit) {
#include "contract/Apis.def"
}
// clang-format on
// NOLINTEND

} // namespace gpuinstr::fortran
