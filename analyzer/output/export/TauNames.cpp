#include "output/export/TauNames.h"

#include "output/Text.h"
#include "symbols/Names.h"

#include <cstring>

namespace gpuinstr::tau {
namespace {

std::string directionText(const Subject &Copy) {
  static const std::map<unsigned, const char *> TausNames = {
      {GPUINSTR_DIRECTION_HTOH, "Host to Host"},
      {GPUINSTR_DIRECTION_HTOD, "Host to Device"},
      {GPUINSTR_DIRECTION_DTOH, "Device to Host"},
      {GPUINSTR_DIRECTION_DTOD, "Device to Device"},
      {GPUINSTR_DIRECTION_PTOP, "Device to Device"}};
  const auto Known = TausNames.find(Copy.Means.Direction);
  return Known == TausNames.end() ? Copy.Name : Known->second;
}

/// TAU's word for a collective, or null for any other function. The words are
/// irregular, and TAU has none for MPI_Exscan and MPI_Alltoallw.
const char *collectiveWord(llvm::StringRef Function) {
  static const std::map<llvm::StringRef, const char *> Words = {
      {"MPI_Allgather", "all-gather"},
      {"MPI_Allgatherv", "all-gather"},
      {"MPI_Allreduce", "all-reduce"},
      {"MPI_Alltoall", "all-to-all"},
      {"MPI_Alltoallv", "all-to-all"},
      {"MPI_Alltoallw", "all-to-all"},
      {"MPI_Bcast", "broadcast"},
      {"MPI_Exscan", "exscan"},
      {"MPI_Gather", "gather"},
      {"MPI_Gatherv", "gatherv"},
      {"MPI_Reduce", "reduce"},
      {"MPI_Reduce_scatter", "reduce-scatter"},
      {"MPI_Reduce_scatter_block", "reduce-scatter-block"},
      {"MPI_Scan", "scan"},
      {"MPI_Scatter", "scatter"},
      {"MPI_Scatterv", "scatterv"},
      {"MPI_Iallgather", "iall-gather"},
      {"MPI_Iallgatherv", "iall-gatherv"},
      {"MPI_Iallreduce", "iall-reduce"},
      {"MPI_Ialltoall", "iall-to-all"},
      {"MPI_Ialltoallv", "iall-to-allv"},
      {"MPI_Ialltoallw", "iall-to-allw"},
      {"MPI_Ibcast", "ibroadcast"},
      {"MPI_Iexscan", "iexscan"},
      {"MPI_Igather", "igather"},
      {"MPI_Igatherv", "igatherv"},
      {"MPI_Ireduce", "ireduce"},
      {"MPI_Ireduce_scatter", "ireduce-scatter"},
      {"MPI_Ireduce_scatter_block", "ireduce-scatter-block"},
      {"MPI_Iscan", "iscan"},
      {"MPI_Iscatter", "iscatter"},
      {"MPI_Iscatterv", "iscatterv"},
      {"MPI_Neighbor_allgather", "neighbor-all-gather"},
      {"MPI_Neighbor_allgatherv", "neighbor-all-gatherv"},
      {"MPI_Neighbor_alltoall", "neighbor-all-to-all"},
      {"MPI_Neighbor_alltoallv", "neighbor-all-to-allv"},
      {"MPI_Neighbor_alltoallw", "neighbor-all-to-allw"},
      {"MPI_Ineighbor_allgather", "ineighbor-all-gather"},
      {"MPI_Ineighbor_allgatherv", "ineighbor-all-gatherv"},
      {"MPI_Ineighbor_alltoall", "ineighbor-all-to-all"},
      {"MPI_Ineighbor_alltoallv", "ineighbor-all-to-allv"},
      {"MPI_Ineighbor_alltoallw", "ineighbor-all-to-allw"}};
  const auto Known = Words.find(Function);
  return Known == Words.end() ? nullptr : Known->second;
}

} // namespace

std::string asName(const std::string &Text) {
  // A call path of 66 names must fit in the 64 KiB that TAU's pprof allows for
  // a line.
  constexpr size_t LongestName = 600;
  std::string Safe = truncated(printable(Text), LongestName);
  for (const auto &[Old, New] : {std::pair("=>", "=_"),
                                 {" C ", " C_"},
                                 {"[@]", "(@)"},
                                 {"{", "("},
                                 {"}", ")"},
                                 {"\"", "'"}})
    for (size_t At = 0; (At = Safe.find(Old, At)) != Safe.npos;)
      Safe.replace(At, std::strlen(Old), New);
  return llvm::StringRef(Safe).ends_with(" C") ? Safe + "_" : Safe;
}

std::string timerName(const std::string &Name, const Location &At) {
  if (!At.Line)
    return asName(Name);
  std::string File = asName(At.File);
  std::replace(File.begin(), File.end(), ' ', '_');
  return asName(Name) + " [{" + File + "} {" + std::to_string(At.Line) + ",1}]";
}

llvm::StringRef groupsOf(const Subject &Of, bool OnDevice) {
  if (OnDevice)
    return Of.Kind == GPUINSTR_KIND_KERNEL ? "TAU_GPU_KERNEL"
                                           : "TAU_GPU_MEMORY_COPY";
  if (Of.Kind == GPUINSTR_KIND_RANGE)
    return "TAU_USER";
  const bool IsOpenAcc = Of.Means.Family == ApiFamily::OpenAcc;
  if (Of.Kind == GPUINSTR_KIND_SYNC)
    return IsOpenAcc ? "TAU_OPENACC|TAU_GPU_SYNCHRONIZATION"
                     : "TAU_GPU_SYNCHRONIZATION";
  // Users' scripts select all other calls by TAU_GPU_API, so it comes after any
  // group that TAU itself would give.
  if (IsOpenAcc)
    return "TAU_OPENACC|TAU_GPU_API";
  if (Of.Means.Family == ApiFamily::Mpi)
    return "MPI|TAU_GPU_API";
  return Of.Kind == GPUINSTR_KIND_COPY ? "TAU_GPU_MEMORY_COPY|TAU_GPU_API"
                                       : "TAU_GPU_API";
}

std::string sizeEventOf(const Subject &Of) {
  if (Of.Kind == GPUINSTR_KIND_COPY)
    return "Bytes copied from " + asName(directionText(Of));
  if (Of.Means.Family != ApiFamily::Mpi)
    return "";
  // MPI 4's large-count forms share the events of the plain ones.
  llvm::StringRef Function = Of.Api;
  Function.consume_back("_c");
  if (const char *Word = collectiveWord(Function))
    return std::string("Message size for ") + Word;
  if (!Function.consume_front("MPI_File_"))
    return "";
  Function.consume_front("i");
  return Function.starts_with("read")    ? "MPI-IO Bytes Read"
         : Function.starts_with("write") ? "MPI-IO Bytes Written"
                                         : "";
}

const char *messageEvent(bool IsSent) {
  return IsSent ? "Message size sent to all nodes"
                : "Message size received from all nodes";
}

} // namespace gpuinstr::tau
