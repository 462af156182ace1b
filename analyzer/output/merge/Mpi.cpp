#include "output/merge/Mpi.h"

#include "support/Subprocess.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/Program.h"

namespace gpuinstr {
namespace {

std::vector<std::string> likelyNames() {
  const std::string OpenMpi = "libmpi.so.40";
  if (!variable("OMPI_COMM_WORLD_RANK").empty())
    return {OpenMpi};
  std::vector<std::string> Names = {"libmpi_cray.so.12", "libmpi.so.12",
                                    "libmpich.so.12"};
  Names.insert(variable("PMIX_RANK").empty() ? Names.end() : Names.begin(),
               OpenMpi);
  return Names;
}

/// Returns the MPI libraries to try. Those installed beside the launcher come
/// first, because the dynamic loader may find only the system's MPI.
std::vector<std::string> likelyLibraries() {
  namespace path = llvm::sys::path;
  const auto OnPath = llvm::sys::findProgramByName("mpirun");
  std::vector<std::string> Paths;
  for (const std::string &Launcher :
       {"/proc/" + std::to_string(getppid()) + "/exe", OnPath ? *OnPath : ""})
    if (llvm::SmallString<256> Real; !llvm::sys::fs::real_path(Launcher, Real))
      for (const char *Folder : {"/lib/", "/lib64/"})
        for (const std::string &Name : likelyNames())
          if (const std::string Path =
                  (path::parent_path(path::parent_path(Real)) + Folder + Name)
                      .str();
              llvm::sys::fs::exists(Path))
            Paths.push_back(Path);
  llvm::append_range(Paths, likelyNames());
  return Paths;
}

} // namespace

Mpi::Mpi(llvm::sys::DynamicLibrary Loaded) : Library(Loaded) {
  if (const void *Own = Library.getAddressOfSymbol("ompi_mpi_comm_world")) {
    World = reinterpret_cast<Handle>(Own);
    Byte =
        reinterpret_cast<Handle>(Library.getAddressOfSymbol("ompi_mpi_byte"));
  }
}

llvm::Expected<Mpi> Mpi::start(const std::string &Library) {
  const std::vector<std::string> Names =
      Library.empty() ? likelyLibraries() : std::vector{Library};
  for (const std::string &Name : Names) {
    auto Loaded = llvm::sys::DynamicLibrary::getPermanentLibrary(Name.c_str());
    if (!Loaded.isValid() || !Loaded.getAddressOfSymbol("MPI_Init") ||
        !(Loaded.getAddressOfSymbol("ompi_mpi_byte") ||
          Loaded.getAddressOfSymbol("MPIR_Dup_fn")))
      continue;
    Mpi Started(Loaded);
    Started.call("MPI_Init", nullptr, nullptr);
    return Started;
  }
  return llvm::createStringError(
      "cannot load Open MPI, MPICH or its kin as " + llvm::join(Names, " or ") +
      "; name the job's library with --mpi, or use --alone");
}

void Mpi::finish() const { call("MPI_Finalize"); }

int Mpi::ask(const char *Question) const {
  int Answer = 0;
  call(Question, World, &Answer);
  return Answer;
}

std::vector<uint64_t> Mpi::gatherToAll(uint64_t Own) const {
  std::vector<uint64_t> All(size());
  constexpr int Size = sizeof Own;
  call("MPI_Allgather", &Own, Size, Byte, All.data(), Size, Byte, World);
  return All;
}

void Mpi::send(llvm::StringRef Bytes, int To) const {
  const int Size = static_cast<int>(Bytes.size());
  call("MPI_Send", &Size, int{sizeof Size}, Byte, To, 0, World);
  call("MPI_Send", Bytes.begin(), Size, Byte, To, 0, World);
}

std::string Mpi::receive(int From) const {
  std::array<uint64_t, 8> Status{};
  int Size = 0;
  call("MPI_Recv", &Size, int{sizeof Size}, Byte, From, 0, World, &Status);
  std::string Bytes(Size, '\0');
  call("MPI_Recv", Bytes.data(), Size, Byte, From, 0, World, &Status);
  return Bytes;
}

} // namespace gpuinstr
