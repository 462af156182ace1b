#include "Coverage.h"

#include <algorithm>

namespace gpuinstr {
namespace {

bool startsWithAny(std::string_view Name,
                   std::initializer_list<std::string_view> Starts) {
  return std::any_of(Starts.begin(), Starts.end(), [&](std::string_view Start) {
    return Name.substr(0, Start.size()) == Start;
  });
}

} // namespace

void noteUnseenLibraries(Process &Owner) {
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
  if (Owner.file().mode() == format::Mode::Light &&
      Owner.hasBackend(GPUINSTR_BACKEND_CUDA))
    Note({"libcublas", "libcudnn", "libcufft", "libcurand", "libcusolver",
          "libcusparse", "libcutensor", "libnccl", "libnpp", "libnvinfer",
          "libtorch_cuda"},
         "light mode sees only the CUDA calls that have a probe");
}

} // namespace gpuinstr
