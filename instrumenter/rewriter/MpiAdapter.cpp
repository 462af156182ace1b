#include "rewriter/MpiAdapter.h"

#include "rewriter/Prelude.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/raw_ostream.h"

namespace gpuinstr {
namespace {

/// Preprocessed text has lost mpi.h's macros, but their values are part of each
/// family's ABI.
struct Family {
  /// A name that only its mpi.h declares.
  llvm::StringRef Mark;
  llvm::StringRef World;
  llvm::StringRef NoCommunicator;
  /// Of a status. MPI_Get_count would be a tenth of a probe's cost.
  llvm::StringRef Bytes;
  llvm::StringRef InPlace;
  /// MPI_PROC_NULL and MPI_STATUS_IGNORE.
  llvm::StringRef Constants;
};

constexpr Family Families[] = {
    {"ompi_mpi_comm_world", "PMPI_Comm_f2c(0)", "PMPI_Comm_f2c(2)",
     "status->_ucount", "1", "-2, 0"},
    // MPICH, MVAPICH, Cray MPICH and Intel MPI.
    {"count_hi_and_cancelled", "0x44000000", "0x04000000",
     "(gpuinstr_u64)((unsigned)status->count_hi_and_cancelled >> 1) << 32 | "
     "(unsigned)status->count_lo",
     "-1", "-1, 1"}};

// PMPI, so that another tool's layer does not take these for the program's.
constexpr llvm::StringLiteral Known = R"(
$ gpuinstr_u64 __gpuinstr_mpi_bytes(gpuinstr_u64 count, gpuinstr_u64 type) {
  MPI_Count size = 0;
  if (count && __gpuinstr_mpi()) PMPI_Type_size_x((MPI_Datatype)type, &size);
  return size > 0 ? count * (gpuinstr_u64)size : 0;
}
$ int __gpuinstr_mpi_rank(gpuinstr_u64 in) {
  int rank = 0;
  PMPI_Comm_rank((MPI_Comm)in, &rank);
  return rank;
}
$ gpuinstr_u64 __gpuinstr_mpi_peers(gpuinstr_u64 in) {
  int inter = 0, size = 0;
  if (!__gpuinstr_mpi()) return 0;
  PMPI_Comm_test_inter((MPI_Comm)in, &inter);
  if (inter) PMPI_Comm_remote_size((MPI_Comm)in, &size);
  else PMPI_Comm_size((MPI_Comm)in, &size);
  return (gpuinstr_u64)size;
}
$ int __gpuinstr_mpi_in_place(const void *buffer) {
  return buffer == (const void *)(long)<in place>;
}
$ gpuinstr_u64 __gpuinstr_mpi_world(int *rank, int *size) {
  int started = 0, ended = 0;
  PMPI_Initialized(&started);
  PMPI_Finalized(&ended);
  if (!started || ended) return 0;
  PMPI_Comm_rank((MPI_Comm)<world>, rank);
  PMPI_Comm_size((MPI_Comm)<world>, size);
  return (gpuinstr_u64)(MPI_Comm)<world>;
}
$ gpuinstr_u64 __gpuinstr_mpi_group(gpuinstr_u64 in, int remote, int *rank, int *size) {
  MPI_Group group;
  int inter = 0;
  if ((MPI_Comm)in == (MPI_Comm)<none>) return 0;
  PMPI_Comm_test_inter((MPI_Comm)in, &inter);
  if (remote && !inter) return 0;
  if (remote) PMPI_Comm_remote_group((MPI_Comm)in, &group);
  else PMPI_Comm_group((MPI_Comm)in, &group);
  PMPI_Group_rank(group, rank);
  PMPI_Group_size(group, size);
  return (gpuinstr_u64)group;
}
$ void __gpuinstr_mpi_free_group(gpuinstr_u64 handle) {
  MPI_Group group = (MPI_Group)handle;
  PMPI_Group_free(&group);
}
$ int __gpuinstr_mpi_world_rank(gpuinstr_u64 group, int rank) {
  MPI_Group world;
  int found = -1;
  PMPI_Comm_group((MPI_Comm)<world>, &world);
  PMPI_Group_translate_ranks((MPI_Group)group, 1, &rank, world, &found);
  PMPI_Group_free(&world);
  return found;
}
$ gpuinstr_u64 __gpuinstr_mpi_status_bytes(void *given) {
  MPI_Status *status = (MPI_Status *)given;
  return <bytes>;
}
$ gpuinstr_u64 __gpuinstr_mpi_read_status(void *given, int doubtful, int *source, int *tag) {
  MPI_Status *status = (MPI_Status *)given;
  int cancelled = 0;
  if (doubtful) PMPI_Test_cancelled(status, &cancelled);
  *source = cancelled ? -1 : status->MPI_SOURCE;
  *tag = status->MPI_TAG;
  return *source < 0 ? 0 : __gpuinstr_mpi_status_bytes(given);
}
$ const struct gpuinstr_mpi *__gpuinstr_mpi(void) {
  static const struct gpuinstr_mpi mpi = {
      sizeof(struct gpuinstr_mpi), sizeof(MPI_Request), sizeof(MPI_Status), <constants>,
      __gpuinstr_mpi_world, __gpuinstr_mpi_group, __gpuinstr_mpi_free_group,
      __gpuinstr_mpi_world_rank, __gpuinstr_mpi_read_status,
      __gpuinstr_mpi_bytes, __gpuinstr_mpi_status_bytes};
  static int linked;
  if (!__atomic_load_n(&linked, 0)) __atomic_store_n(&linked, <linked> ? 1 : -1, 0);
  return __atomic_load_n(&linked, 0) > 0 ? &mpi : 0;
}
)";

/// Any other MPI's calls are only counted and timed.
constexpr llvm::StringLiteral Unknown = R"(
$ gpuinstr_u64 __gpuinstr_mpi_bytes(gpuinstr_u64 count, gpuinstr_u64 type) { return 0; }
$ int __gpuinstr_mpi_rank(gpuinstr_u64 in) { return 0; }
$ gpuinstr_u64 __gpuinstr_mpi_peers(gpuinstr_u64 in) { return 0; }
$ int __gpuinstr_mpi_in_place(const void *buffer) { return 0; }
$ const struct gpuinstr_mpi *__gpuinstr_mpi(void) { return 0; }
)";

std::string filledIn(llvm::StringRef Pattern, const Family &Own = {}) {
  std::string Code = Pattern.str();
  const std::string Linkage =
      "static __inline__ __attribute__((__unused__)) " + Unobserved.str();
  for (const auto &[Name, Value] :
       {std::pair<llvm::StringRef, llvm::StringRef>{"$", Linkage},
        {"<world>", Own.World},
        {"<none>", Own.NoCommunicator},
        {"<bytes>", Own.Bytes},
        {"<in place>", Own.InPlace},
        {"<constants>", Own.Constants}})
    for (size_t At = 0; (At = Code.find(Name, At)) != std::string::npos;)
      Code.replace(At, Name.size(), Value);
  return Code;
}

constexpr llvm::StringLiteral Prototypes = R"(
PMPI_Comm_group(MPI_Comm, MPI_Group *)
PMPI_Comm_rank(MPI_Comm, int *)
PMPI_Comm_remote_group(MPI_Comm, MPI_Group *)
PMPI_Comm_remote_size(MPI_Comm, int *)
PMPI_Comm_size(MPI_Comm, int *)
PMPI_Comm_test_inter(MPI_Comm, int *)
PMPI_Finalized(int *)
PMPI_Group_free(MPI_Group *)
PMPI_Group_rank(MPI_Group, int *)
PMPI_Group_size(MPI_Group, int *)
PMPI_Group_translate_ranks(MPI_Group, int, const int *, MPI_Group, int *)
PMPI_Initialized(int *)
PMPI_Test_cancelled(const MPI_Status *, int *)
PMPI_Type_size_x(MPI_Datatype, MPI_Count *)
PMPI_Comm_f2c(int)
)";

/// The program may be linked with stubs that have only what it calls itself.
std::string withWeakCalls(std::string Code) {
  const std::string Prefix = "__gpuinstr_";
  for (size_t At = 0; (At = Code.find("PMPI_", At)) != std::string::npos;
       At += Prefix.size() + 1)
    Code.insert(At, Prefix);
  std::string Declarations;
  std::string Linked = "1";
  for (const llvm::StringRef Prototype : llvm::split(Prototypes.trim(), '\n')) {
    const llvm::StringRef Name = Prototype.split('(').first;
    if (!llvm::StringRef(Code).contains(Name))
      continue;
    llvm::raw_string_ostream(Declarations)
        << "static " << (Name.ends_with("f2c") ? "MPI_Comm " : "int ") << Prefix
        << Prototype << " __attribute__((__weakref__(\"" << Name << "\")));\n";
    llvm::raw_string_ostream(Linked) << " && " << Prefix << Name;
  }
  const llvm::StringRef Mark = "<linked>";
  return Declarations + Code.replace(Code.find(Mark), Mark.size(), Linked);
}

} // namespace

std::string mpiAdapterDeclarations() {
  std::string Declarations;
  for (const llvm::StringRef Line : llvm::split(Unknown.trim(), '\n'))
    Declarations += Line.split(" {").first.str() + ";\n";
  return filledIn(Declarations);
}

std::string mpiAdapter(const Unit &Parsed) {
  const llvm::StringRef Code = Parsed.Code;
  // Our calls must be declared at file scope, as they are from MPI 3 on.
  const bool IsUsable =
      Code.contains("PMPI_Type_size_x") &&
      llvm::all_of(Parsed.Declarations, [](const auto &Entry) {
        return Entry.second.Row->Backend != "MPI" || Entry.second.Scope == "::";
      });
  for (const Family &Next : Families)
    if (IsUsable && Code.contains(Next.Mark))
      return withWeakCalls(filledIn(Known, Next));
  return filledIn(Unknown);
}

} // namespace gpuinstr
