#include "Coverage.h"

#include "opencl/Loaders.h"

#include <algorithm>

namespace gpuinstr {
namespace {

bool startsWithAny(std::string_view Name,
                   std::initializer_list<std::string_view> Starts) {
  return std::any_of(Starts.begin(), Starts.end(), [&](std::string_view Start) {
    return Name.substr(0, Start.size()) == Start;
  });
}

/// Only probes see calls of MPI's C functions.
void noteUnprobedMpi(Process &Owner) {
  std::string Caller;
  os::forEachModule([&](const os::ModuleTables &Module) {
    const bool IsProgram = Module.path().empty();
    const bool HasProbes = Module.imports("gpuinstr_message_begin") ||
                           (IsProgram && !currentRun().WasInjected);
    // MPI's own parts call it too.
    if (HasProbes ||
        startsWithAny(Module.name(),
                      {"libmpi", "libfmpi", "libmca", "libompi", "mca_"}))
      return;
    for (const char *Function : {"MPI_Allreduce", "MPI_Barrier", "MPI_Bcast",
                                 "MPI_File_open", "MPI_Isend", "MPI_Send"})
      if (Caller.empty() && Module.imports(Function))
        Caller = IsProgram ? "the program" : Module.name();
  });
  if (!Caller.empty())
    Owner.names().note(
        "the MPI calls of " + Caller +
        " are in no figure, because it was not built with gpuinstr-cc");
}

} // namespace

std::string loadedCudaLibrary() {
  std::string Found;
  os::forEachModule([&](const os::ModuleTables &Module) {
    if (Found.empty() &&
        startsWithAny(Module.name(),
                      {"libcublas", "libcudnn", "libcufft", "libcurand",
                       "libcusolver", "libcusparse", "libcutensor", "libnccl",
                       "libnpp", "libnvinfer", "libtorch_cuda", "libacccuda",
                       "libcudafor", "libgomp-plugin-nvptx",
                       "libomptarget.rtl.cuda"}))
      Found = Module.name();
  });
  return Found;
}

void noteUnseenLibraries(Process &Owner) {
  noteUnprobedMpi(Owner);
  opencl::noteUnhookedLoaders(Owner);
  std::vector<std::string> Names;
  os::forEachModule([&](const os::ModuleTables &Module) {
    Names.emplace_back(Module.name());
  });
  const auto Note = [&](std::initializer_list<std::string_view> Starts,
                        const char *Why) {
    for (const std::string &Name : Names)
      if (startsWithAny(Name, Starts)) {
        Owner.names().gap(format::GapCause::UnseenWork,
                          "the program loaded " + Name +
                              ", whose work is in no figure: " + Why);
        return;
      }
  };
  Note({"libamdhip64."}, "gpuinstr does not record HIP");
  Note({"libur_adapter_level_zero.", "libpi_level_zero."},
       "gpuinstr does not record Level Zero");
  if (Owner.file().mode() != format::Mode::Light ||
      !Owner.hasBackend(GPUINSTR_BACKEND_CUDA) || Owner.bursts().isActive())
    return;
  if (const std::string Library = loadedCudaLibrary(); !Library.empty())
    Note(
        {Library},
        "without CUPTI, light mode sees only the CUDA calls that have a probe");
}

} // namespace gpuinstr
