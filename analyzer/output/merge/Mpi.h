// Loads the job's MPI library at run time, so that gpuinstr can be built
// without MPI. Two ABIs are supported: Open MPI's, and that of MPICH and its
// derivatives.
#ifndef GPUINSTR_ANALYZER_OUTPUT_MERGE_MPI_H
#define GPUINSTR_ANALYZER_OUTPUT_MERGE_MPI_H

#include "llvm/Support/DynamicLibrary.h"
#include "llvm/Support/Error.h"

namespace gpuinstr {

/// The methods return no MPI errors, because MPI's default error handler aborts
/// the job.
class Mpi {
public:
  /// Loads and initializes MPI. If Library is empty, looks for the library that
  /// belongs to the job's launcher.
  static llvm::Expected<Mpi> start(const std::string &Library);
  void finish() const;

  int rank() const { return ask("MPI_Comm_rank"); }
  int size() const { return ask("MPI_Comm_size"); }

  /// Returns every rank's value, indexed by rank.
  std::vector<uint64_t> gatherToAll(uint64_t Own) const;
  void send(llvm::StringRef Bytes, int To) const;
  std::string receive(int From) const;

private:
  explicit Mpi(llvm::sys::DynamicLibrary Library);

  /// An MPI handle is a pointer in Open MPI and an int in MPICH. Both are
  /// passed to functions in the same way as a uintptr_t.
  using Handle = uintptr_t;

  template <typename... Arguments>
  void call(const char *Name, Arguments... Given) const {
    reinterpret_cast<int (*)(Arguments...)>(Library.getAddressOfSymbol(Name))(
        Given...);
  }
  int ask(const char *Question) const;

  mutable llvm::sys::DynamicLibrary Library;
  Handle World = 0x44000000;
  Handle Byte = 0x4c00010d;
};

} // namespace gpuinstr

#endif
