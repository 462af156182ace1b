#include "output/Labels.h"

#include "symbols/Names.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/Path.h"

namespace gpuinstr {
namespace {

size_t commonLength(llvm::StringRef A, llvm::StringRef B) {
  return std::mismatch(A.begin(), A.end(), B.begin(), B.end()).first -
         A.begin();
}

} // namespace

Labels::Labels(const Profile &Run)
    : Run(Run), IsOneHost(llvm::all_of(Run.Processes, [&](const Process &P) {
        return P.Host == Run.Processes.front().Host;
      })) {
  std::set<llvm::StringRef> Sources;
  for (const Origin &CallOrigin : Run.Origins)
    for (const Location &Place : CallOrigin.Path)
      Sources.insert(Place.Source);
  for (const auto &[Key, Place] : Run.DeviceLines)
    Sources.insert(Place.Source);
  // Sorting the reversed paths puts each path next to those that share the
  // longest suffix with it.
  std::vector<std::string> Backwards;
  Backwards.reserve(Sources.size());
  for (const std::string_view Source : Sources)
    Backwards.emplace_back(Source.rbegin(), Source.rend());
  llvm::sort(Backwards);
  for (size_t I = 0; I < Backwards.size(); ++I) {
    const std::string_view Own = Backwards[I];
    const size_t Shared = std::max(
        I ? commonLength(Own, Backwards[I - 1]) : 0,
        I + 1 < Backwards.size() ? commonLength(Own, Backwards[I + 1]) : 0);
    const std::string_view Kept = Own.substr(0, Own.find('/', Shared));
    ShortPaths[{Own.rbegin(), Own.rend()}] = {Kept.rbegin(), Kept.rend()};
  }
}

std::string Labels::place(const Location &Where) const {
  constexpr size_t LongestFunction = 28;
  if (Where.Line)
    return ShortPaths.at(Where.Source) + ":" + std::to_string(Where.Line);
  if (!Where.Function.empty())
    return shortened(Where.Function, LongestFunction) + "()";
  return Where.Module.empty() ? "unknown" : Where.Module;
}

std::string Labels::place(const Subject &Of) const {
  return Of.From ? place(Of.From->Where) : "several";
}

std::string Labels::stream(const Stream *Which) const {
  if (!Which)
    return "none";
  if (Run.Processes.size() == 1)
    return Which->name();
  const Process &Owner = *Which->Owner;
  return (Owner.Rank ? "rank " + std::to_string(*Owner.Rank)
                     : std::to_string(Owner.Pid)) +
         "/" + Which->name();
}

std::string Labels::deviceNumber(const Device &Which, bool WithHost) const {
  return (IsOneHost || !WithHost ? "" : Which.Host + " ") +
         (Which.Family == ApiFamily::Cuda ? "CUDA " : "OpenCL ") +
         std::to_string(Which.Ordinal);
}

std::string Labels::device(const Device *Which, bool WithHost) const {
  if (!Which)
    return "no one device";
  // A renumbered device also gets the start of its UUID, in the form that
  // `nvidia-smi -L` prints.
  return deviceNumber(*Which, WithHost) +
         (Which->IsRenumbered && !Which->Uuid.empty()
              ? " (GPU-" + Which->Uuid.substr(0, 8) + ")"
              : "") +
         ": " + Which->Name;
}

std::string Labels::what(const Subject &Of) {
  if (Of.Kind == GPUINSTR_KIND_COPY)
    return Of.Name.empty() ? "copy (direction unknown)" : "copy " + Of.Name;
  if (Of.Name.empty())
    return Of.Api.empty() ? kindName(Of.Kind.value_or(0)).str() : Of.Api;
  return Of.Name;
}

std::string Labels::node(const CallTree::Node &TreeNode) const {
  if (!TreeNode.Rows.empty())
    return what(TreeNode.Rows.front()->Of);
  return TreeNode.At.Function.empty() ? place(TreeNode.At)
                                      : withoutSignature(TreeNode.At.Function);
}

std::string Labels::call(const Subject &Of) {
  if (Of.Kind == GPUINSTR_KIND_RANGE || Of.Api.empty())
    return what(Of);
  if (Of.Kind != GPUINSTR_KIND_KERNEL || Of.Name.empty())
    return Of.Api;
  return "launch " + withoutSignature(Of.Name);
}

std::string Labels::process(const Process &Which) const {
  return (Which.Rank ? "rank " + std::to_string(*Which.Rank) + ", " : "") +
         llvm::sys::path::filename(Which.Program).str() + " " +
         std::to_string(Which.Pid) + (IsOneHost ? "" : " on " + Which.Host);
}

std::string errorText(const Subject &Of, int64_t Status) {
  return Of.Kind == GPUINSTR_KIND_MPI ? "error " + std::to_string(Status)
                                      : errorText(Status);
}

std::string errorText(int64_t Status) {
  // CUDA's error codes are positive and OpenCL's are negative, so they can
  // share one table.
  static const std::map<int64_t, const char *> Meanings = {
      {1, "invalid value"},
      {2, "out of memory"},
      {3, "CUDA is not initialised"},
      {4, "CUDA is shutting down"},
      {9, "invalid launch configuration"},
      {34, "the driver is a stub library"},
      {35, "no driver, or one too old"},
      {98, "invalid device function"},
      {100, "no CUDA device"},
      {101, "invalid device"},
      {209, "no kernel image for this GPU"},
      {226, "a fault that the GPU contained"},
      {400, "invalid handle"},
      {700, "illegal address"},
      {701, "too many resources for a launch"},
      {702, "a kernel ran past the time limit"},
      {710, "device-side assert"},
      {714, "device stack error"},
      {715, "illegal instruction"},
      {716, "misaligned address"},
      {717, "invalid address space"},
      {718, "invalid program counter"},
      {719, "launch failure"},
      {721, "a kernel left tensor memory allocated"},
      {810, "MPS ended this client"},
      {911, "a fault in an external device"},
      {-4, "CL_MEM_OBJECT_ALLOCATION_FAILURE"},
      {-5, "CL_OUT_OF_RESOURCES"},
      {-11, "CL_BUILD_PROGRAM_FAILURE"},
      {-30, "CL_INVALID_VALUE"},
      {-34, "CL_INVALID_CONTEXT"},
      {-36, "CL_INVALID_COMMAND_QUEUE"},
      {-38, "CL_INVALID_MEM_OBJECT"},
      {-48, "CL_INVALID_KERNEL"},
      {-52, "CL_INVALID_KERNEL_ARGS"},
      {-54, "CL_INVALID_WORK_GROUP_SIZE"},
      {-61, "CL_INVALID_BUFFER_SIZE"},
  };
  const auto Known = Meanings.find(Status);
  return "error " + std::to_string(Status) +
         (Known == Meanings.end() ? ""
                                  : " (" + std::string(Known->second) + ")");
}

} // namespace gpuinstr
