#include "fortran/Bindings.h"

#include "fortran/Adapter.h"
#include "fortran/Hooks.h"

#include <algorithm>
#include <map>

namespace gpuinstr::fortran {
namespace {

/// Only MPI's own bindings define these. A program's stubs, or another tool's
/// layer, define just the names without the p.
constexpr std::array<std::string_view, 2> BindingMarks = {"pmpi_init_",
                                                          "pmpi_init_f08_"};
/// A static link takes only the functions that the program calls.
constexpr std::array<std::string_view, 6> StaticMarks = {
    "pmpi_init_",    "pmpi_init_thread_",    "pmpi_comm_rank_",
    "mpi_init_f08_", "mpi_init_thread_f08_", "mpi_comm_rank_f08_"};

bool isBinding(const os::ModuleTables &Module) {
  return !Module.path().empty() &&
         std::any_of(
             BindingMarks.begin(), BindingMarks.end(),
             [&](std::string_view Mark) { return Module.definition(Mark); });
}

/// Open MPI's mpi_f08 library calls its mpif.h library, which calls C.
bool reachesCThroughImports(const os::ModuleTables &Binding) {
  return Binding.imports("PMPI_Barrier") || Binding.imports("MPI_Barrier") ||
         Binding.imports("ompi_barrier_f");
}

/// A C program may be linked with the bindings and never use them.
bool someModuleCallsFortranMpi() {
  bool Calls = false;
  os::forEachModule([&](const os::ModuleTables &Module) {
    for (const char *Function :
         {"mpi_init", "mpi_init_thread", "mpi_comm_rank", "mpi_comm_size",
          "mpi_barrier", "mpi_allreduce", "mpi_send", "mpi_isend", "mpi_bcast"})
      for (const char *Ending : {"_", "_f08_", "_f08ts_"})
        Calls = Calls || Module.imports(Function + std::string(Ending));
  });
  return Calls;
}

/// This reads the program's whole symbol table, so it first rules out a process
/// that is in no job, or that has a shared MPI and no Fortran library.
bool hasStaticBindings() {
  if (!currentRun().Job)
    return false;
  bool HasSharedMpi = false;
  bool HasFortran = false;
  os::forEachModule([&](const os::ModuleTables &Module) {
    HasSharedMpi |= !Module.path().empty() && Module.definition("PMPI_Init");
    for (const std::string_view Start :
         {"libgfortran", "libifcore", "libnvf", "libflang"})
      HasFortran |= Module.name().substr(0, Start.size()) == Start;
  });
  bool Found = false;
  if (HasFortran || !HasSharedMpi)
    os::forEachFunctionIn("", [&](std::string_view Name) {
      Found |= std::count(StaticMarks.begin(), StaticMarks.end(), Name) != 0;
    });
  return Found;
}

void addFortranGap(Process *Owner, const std::string &Why) {
  if (Owner)
    Owner->names().gap(format::GapCause::UnseenWork,
                       "MPI calls from Fortran are missing, because " + Why);
}

/// The hooks by the name of the import. A hook is null if none was left.
using HooksByImport = std::map<std::string, void *>;

void addHooks(const Row &Of, const std::vector<std::string> &Bindings,
              HooksByImport &Into) {
  for (const char *Prefix : {"", "P"})
    for (const bool HasLargeCounts : {false, true}) {
      const std::string Name =
          Prefix + std::string(Of.Name) + (HasLargeCounts ? "_c" : "");
      // For MPI_, this may be a profiling layer of the program's own.
      void *Real = os::firstDefinition(Name);
      bool IsImported = false;
      os::forEachModule([&](const os::ModuleTables &Module) {
        IsImported |=
            Real &&
            std::count(Bindings.begin(), Bindings.end(), Module.path()) &&
            Module.imports(Name);
      });
      if (IsImported)
        Into[Name] = newHook(Of, HasLargeCounts, Real);
    }
}

bool SawBindingsAtStart = false;

} // namespace

void hookBindings() {
  // The runtime then arrives in mid-run, and would count only the later calls.
  if (currentRun().WasInjected)
    return;
  std::vector<std::string> Paths;
  std::vector<std::string> Names;
  std::string Opaque;
  os::forEachModule([&](const os::ModuleTables &Module) {
    if (!isBinding(Module))
      return;
    SawBindingsAtStart = true;
    if (reachesCThroughImports(Module)) {
      Paths.emplace_back(Module.path());
      Names.emplace_back(Module.name());
    } else {
      Opaque = Module.name();
    }
  });
  if (!Opaque.empty() && someModuleCallsFortranMpi())
    addFortranGap(Process::get(),
                  Opaque + " does not import MPI's C functions");
  if (!SawBindingsAtStart && hasStaticBindings())
    addFortranGap(Process::get(), "MPI's Fortran library is linked statically");
  if (Paths.empty())
    return;
  findAdapter();
  HooksByImport Hooks;
  forEachRow([&](const Row &Next) { addHooks(Next, Paths, Hooks); });
  std::vector<os::Redirection> Redirections;
  for (const auto &[Import, Hook] : Hooks)
    if (Hook)
      Redirections.push_back({Import.c_str(), Hook});
    else
      addFortranGap(Process::get(), "there were too many functions to hook");
  for (const std::string &Name : Names)
    os::redirectImports(Redirections, Name);
}

void noteLateBindings(Process &Owner) {
  if (SawBindingsAtStart)
    return;
  std::string Late;
  os::forEachModule([&](const os::ModuleTables &Module) {
    if (isBinding(Module))
      Late = Module.name();
  });
  if (Late.empty() || !someModuleCallsFortranMpi())
    return;
  if (currentRun().WasInjected)
    Owner.names().note("MPI calls from Fortran are in no figure, because the "
                       "program was not linked by gpuinstr-cc");
  else
    addFortranGap(&Owner, Late + " was loaded after the program had started; "
                                 "link the program with it");
}

} // namespace gpuinstr::fortran
