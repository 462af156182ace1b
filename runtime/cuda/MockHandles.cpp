#include "cuda/MockHandles.h"

#include "core/Process.h"

#include <cstdlib>

namespace gpuinstr::cuda {
namespace {

struct ProbedFunction {
  const char *Name;
  gpuinstr_kind Kind;
};
constexpr ProbedFunction ProbedFunctions[] = {
#define CUDA(Name, Kind, Facts) {#Name, GPUINSTR_KIND_##Kind},
#define OPENCL(Name, Kind, Facts)
#define MPI(Name, Parameters, Facts)
#define NCCL(Name, Facts)
#include "contract/Apis.def"
#undef CUDA
#undef OPENCL
#undef MPI
#undef NCCL
};

bool handlesReachDriver(gpuinstr_kind Kind) {
  return Kind == GPUINSTR_KIND_KERNEL || Kind == GPUINSTR_KIND_COPY ||
         Kind == GPUINSTR_KIND_MEMSET || Kind == GPUINSTR_KIND_STREAM;
}

bool isDefinedByProgram(const std::string &Function) {
  const void *Code = os::findSymbol(nullptr, Function.c_str());
  if (!Code)
    return false;
  const std::optional<std::string> Path = os::libraryHolding(Code);
  if (!Path)
    return true;
  const std::string File = Path->substr(Path->rfind('/') + 1);
  const std::string Stem = File.substr(0, File.find_first_of(".-"));
  // A preloaded library is a tool, which passes the calls on.
  const char *Preloaded = std::getenv("LD_PRELOAD");
  return Stem != "libcuda" && Stem != "libcudart" &&
         !(Preloaded && std::string_view(Preloaded).find(Stem) != Stem.npos);
}

} // namespace

void MockHandles::findMocks() {
  for (const auto &[Name, Kind] : ProbedFunctions)
    for (const char *Ending : {"", "_v2", "_ptsz", "_v2_ptsz"})
      if (handlesReachDriver(Kind) &&
          isDefinedByProgram(Name + std::string(Ending))) {
        Mocked = Name;
        return;
      }
}

bool MockHandles::mayBeOnHeap(uint64_t Handle) {
  const ThreadLog *Thread = Process::threadIfAny();
  const os::AddressRange Stack = Thread ? Thread->stack() : ThreadStack();
  // Only its top, since the heap may grow into an unlimited stack's room.
  constexpr uint64_t StackTop = 128 << 20;
  const bool IsOnStack = Stack.Begin <= Handle && Handle < Stack.End &&
                         Stack.End - Handle < StackTop;
  return !IsOnStack && os::mayBeOnHeap(Handle);
}

std::string MockHandles::consequence() const {
  return "some CUDA calls may lack a device time or their kernel's name: " +
         (Mocked.empty()
              ? "their handles cannot be the driver's"
              : "the program defines " + Mocked +
                    " itself, so its handles may not be the driver's");
}

} // namespace gpuinstr::cuda
