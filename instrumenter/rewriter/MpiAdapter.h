// The code through which probes ask the unit's own MPI for sizes and ranks.
#ifndef GPUINSTR_INSTRUMENTER_REWRITER_MPIADAPTER_H
#define GPUINSTR_INSTRUMENTER_REWRITER_MPIADAPTER_H

#include "rewriter/Unit.h"

#include "llvm/ADT/STLExtras.h"

namespace gpuinstr {

/// All that the adapter needs of mpi.h.
constexpr const char *MpiTypes[] = {"MPI_Comm",  "MPI_Count",   "MPI_Datatype",
                                    "MPI_Group", "MPI_Request", "MPI_Status"};

template <typename Range> bool callsMpi(const Range &Names) {
  return llvm::any_of(
      Names, [](llvm::StringRef Name) { return Name.starts_with("MPI"); });
}

/// For the start of the unit. A wrapper stands in the middle of mpi.h, ahead of
/// the functions that these need.
std::string mpiAdapterDeclarations();
/// For its end.
std::string mpiAdapter(const Unit &Parsed);

} // namespace gpuinstr

#endif
