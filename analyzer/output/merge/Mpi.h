// The MPI that the job has, loaded as it runs, so that gpuinstr needs none to
// be built. Open MPI and MPICH's kin each keep one ABI.
#ifndef GPUINSTR_ANALYZER_OUTPUT_MERGE_MPI_H
#define GPUINSTR_ANALYZER_OUTPUT_MERGE_MPI_H

#include "llvm/Support/DynamicLibrary.h"
#include "llvm/Support/Error.h"

namespace gpuinstr {

/// MPI ends the job at any error of its own.
class Mpi {
public:
  /// With no Library, it looks for the launcher's.
  static llvm::Expected<Mpi> start(const std::string &Library);
  void finish() const;

  int rank() const { return ask("MPI_Comm_rank"); }
  int size() const { return ask("MPI_Comm_size"); }

  /// By rank.
  std::vector<uint64_t> gatherToAll(uint64_t Own) const;
  void send(llvm::StringRef Bytes, int To) const;
  std::string receive(int From) const;

private:
  explicit Mpi(llvm::sys::DynamicLibrary Library);

  /// A handle is a pointer or an int, and either is passed as this is.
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
