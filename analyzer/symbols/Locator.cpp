#include "symbols/Locator.h"

#include "contract/SiteText.h"
#include "support/VendorNames.h"
#include "symbols/Names.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/Path.h"

namespace gpuinstr {
namespace {

namespace path = llvm::sys::path;

bool isHeader(llvm::StringRef Path) {
  return llvm::is_contained(
      {"", ".h", ".hh", ".hpp", ".hxx", ".cuh", ".inl", ".ipp", ".tcc", ".inc"},
      path::extension(Path));
}

/// Whether the frame is in code that the rewriter or nvcc generated.
bool isGenerated(const Frame &Place) {
  const llvm::StringRef Function = Place.Function;
  return llvm::StringRef(Place.Source).ends_with(site::AddedCodeFile) ||
         llvm::StringRef(Place.Source).contains(".cudafe1.") ||
         llvm::StringRef(Place.Source).ends_with("/gpuinstr_wrapped.h") ||
         Function.starts_with("__gpuinstr") ||
         Function.contains("__device_stub_");
}

/// Whether the frame is internal to CUDA or gpuinstr and has no line. Such a
/// frame adds nothing to the API function's name.
bool isVendorOrProbeFrame(const Frame &Place) {
  const auto StartsWithAny = [](llvm::StringRef Text,
                                std::initializer_list<const char *> Prefixes) {
    return llvm::any_of(Prefixes,
                        [&](const char *P) { return Text.starts_with(P); });
  };
  return !Place.Line &&
         (StartsWithAny(Place.Module, {"libgpuinstr.so", "libcupti.so",
                                       "libcuda.so", "libcudart.so"}) ||
          StartsWithAny(Place.Function,
                        {"libcudart_static_", "__cuda", "cudaLaunch", "cudaMem",
                         "cudaGraphLaunch", "gpuinstr::"}));
}

/// Whether the module is an MPI, NCCL, OpenMP or OpenACC library. These may
/// ship with line tables, as NCCL does, but their lines are not the user's.
bool isRuntimeLibrary(llvm::StringRef Module) {
  return llvm::any_of(
      std::array{"libnccl", "libmpi.", "libmpi_", "libmpich", "libopen-pal",
                 "mca_", "libucp.", "libuct", "libucc", "libfabric.", "libgomp",
                 "libomp", "libacc", "libnvomp"},
      [&](const char *Start) { return Module.starts_with(Start); });
}

bool isMessageProbe(const Frame &Place) {
  const llvm::StringRef Function = Place.Function;
  return Function.starts_with("__gpuinstr_MPI_") ||
         Function.starts_with("__gpuinstr_nccl");
}

void forgetLine(Frame &Place) {
  Place.Source.clear();
  Place.Line = 0;
}

/// Makes the probe's site the innermost frame. The site's line is exact,
/// whereas the line table may be missing or approximate.
void startAtSite(std::vector<Frame> &Frames, const record::Site &Probe) {
  if (Frames.empty() || Probe.IsTailCall)
    Frames.insert(Frames.begin(),
                  {Probe.File, Probe.Line, "",
                   Frames.empty() ? "" : Frames.front().Module});
  // Skip the API's C++ overloads in cuda_runtime.h, so that the call is shown
  // at the line that the user wrote.
  const auto IsOverload = [](llvm::StringRef Source) {
    return path::filename(Source) == "cuda_runtime.h";
  };
  const auto Caller = llvm::find_if(
      Frames, [&](const Frame &F) { return !IsOverload(F.Source); });
  if (Caller != Frames.begin() && Caller != Frames.end() && Caller->Line) {
    Frames.erase(Frames.begin(), Caller);
    if (IsOverload(Probe.File))
      return;
  }
  Frames.front() = {normalizedPath(Probe.Directory, Probe.File), Probe.Line,
                    Probe.Function.empty() ? Frames.front().Function
                                           : Probe.Function,
                    Frames.front().Module};
}

/// The length of the longest of Folders, each ending in '/', that holds Path.
size_t enclosingFolder(llvm::StringRef Path, const Locator::Folders &Folders) {
  for (size_t Slash = Path.rfind('/'); Slash != llvm::StringRef::npos;
       Slash = Path.rfind('/', Slash))
    if (Folders.count(std::string_view(Path.take_front(Slash + 1))))
      return Slash + 1;
  return 0;
}

} // namespace

bool isWellKnownHeader(llvm::StringRef Path) {
  const llvm::StringRef Name = path::filename(Path);
  const llvm::StringRef Folder = path::filename(path::parent_path(Path));
  const auto Holds = [&](const char *Part) { return Path.contains(Part); };
  return isHeader(Path) &&
         (Path.starts_with("/usr/include/") || Path.starts_with("/usr/lib/") ||
          Path.starts_with("/usr/local/include/") ||
          (Folder == "CL" && isKhronosHeader(Name)) ||
          Name == "cuda_runtime.h" || Name == "opencl.hpp" ||
          Name == "cl.hpp" || Name == "cl2.hpp" ||
          llvm::any_of(std::array{"/include/c++/", "-linux/include/",
                                  "/include/crt/", "/include/cccl/",
                                  "/include/thrust/", "/thrust/detail/",
                                  "/thrust/system/", "/thrust/thrust/",
                                  "/include/cub/", "/cub/cub/", "/cub/device/",
                                  "/cub/detail/", "/boost/compute/", "/nvtx3/"},
                       Holds));
}

Locator::Locator(const std::vector<Recording> &Recordings, Symbols &Lines)
    : Lines(Lines) {
  for (const Recording &Source : Recordings)
    for (const auto &[Id, Probe] : Source.Sites) {
      const std::string Path = normalizedPath(Probe.Directory, Probe.File);
      Spellings.try_emplace(Path, Probe.File);
      if (!Probe.Directory.empty())
        BuildFolders.insert(Probe.Directory + "/");
      if (!Probe.LibraryFolder)
        continue;
      LibraryHeaders.insert(Path);
      if (!Probe.LibraryFolder->empty())
        LibraryFolders.insert(
            normalizedPath(Probe.Directory, *Probe.LibraryFolder) + "/");
    }
}

bool Locator::isUsers(const Frame &Place) const {
  const llvm::StringRef Source = Place.Source;
  return Place.Line && !Source.empty() && !isWellKnownHeader(Source) &&
         !(isHeader(Source) && (LibraryHeaders.count(Place.Source) ||
                                enclosingFolder(Source, LibraryFolders)));
}

Location Locator::withSpelling(const Frame &Place) const {
  if (const auto Known = Spellings.find(Place.Source); Known != Spellings.end())
    return {Place, Known->second};
  return {Place,
          Place.Source.substr(enclosingFolder(Place.Source, BuildFolders))};
}

std::vector<Frame> Locator::framesOf(const Recording &Source, uint32_t Path,
                                     llvm::StringRef Kernel) {
  // Skip the kernel's host stub, because its line is that of the kernel's
  // definition and not that of the launch.
  const std::string HostFunction = withoutSignature(Kernel);
  std::vector<Frame> Frames;
  for (const record::ReturnAddress Return : Source.Paths.get(Path))
    for (Frame &Place : Lines.resolve(Source, Return)) {
      if (isRuntimeLibrary(Place.Module))
        forgetLine(Place);
      // A statically linked MPI or NCCL has no module name to be recognised by.
      // Its frames are the ones inside the probe's wrapper, so drop their
      // lines.
      if (isMessageProbe(Place))
        llvm::for_each(Frames, forgetLine);
      if (isGenerated(Place) || isVendorOrProbeFrame(Place) ||
          (!Kernel.empty() && Place.Function == HostFunction))
        continue;
      // Of consecutive frames without lines in one library, keep only the
      // outermost, which is the function that the program called.
      if (!Place.Line && !Frames.empty() && !Frames.back().Line &&
          Frames.back().Module == Place.Module &&
          Place.Module.rfind("lib", 0) == 0)
        Frames.pop_back();
      Frames.push_back(std::move(Place));
    }
  // Drop the outermost frames that have no line. They are the C library's code
  // that calls main or a thread's function.
  if (llvm::any_of(Frames, [](const Frame &F) { return F.Line != 0; }))
    while (!Frames.back().Line)
      Frames.pop_back();
  return Frames;
}

Origin Locator::locate(const Recording &Source,
                       const record::Operation &Operation,
                       llvm::StringRef Kernel) {
  const record::Site &Probe = Source.Sites.get(Operation.Site);
  std::vector<Frame> Frames =
      framesOf(Source, Operation.Path, Probe.Line ? "" : Kernel);
  if (Probe.Line)
    startAtSite(Frames, Probe);
  auto Best = llvm::find_if(Frames, [&](const Frame &F) { return isUsers(F); });
  Origin Result;
  Result.IsInLibrary = Best == Frames.end() && Probe.Line;
  Result.IsProbed = Probe.Line != 0;
  Result.IsDirect = Result.IsProbed && Best == Frames.begin();
  Result.IsByRuntime =
      !Result.IsProbed && std::any_of(Frames.begin(), Best, [](const Frame &F) {
        return isRuntimeLibrary(F.Module);
      });
  Result.LostToRebuild =
      Best == Frames.end() &&
      llvm::any_of(
          Source.Paths.get(Operation.Path), [&](record::ReturnAddress Return) {
            return Lines.changedModules().count(
                Source.Strings.get(Source.Modules.get(Return.Module).Path));
          });
  if (Best == Frames.end())
    Best = llvm::find_if(
        Frames, [](const Frame &F) { return F.Line || !F.Function.empty(); });
  if (!Frames.empty())
    Result.Where = withSpelling(Best == Frames.end() ? Frames.front() : *Best);
  for (const Frame &Place : llvm::reverse(Frames))
    Result.Path.push_back(withSpelling(Place));
  return Result;
}

Location Locator::locate(const Recording &Source, uint32_t DeviceLine) const {
  constexpr unsigned MostInlined = 256;
  Frame Place;
  for (unsigned Depth = 0; DeviceLine && Depth < MostInlined && !isUsers(Place);
       ++Depth) {
    const record::DeviceLine &Record = Source.DeviceLines.get(DeviceLine);
    Place.Source = normalizedPath(
        "", Source.Strings.get(Source.DeviceSources.get(Record.Source)));
    Place.Line = Record.Line;
    DeviceLine = Record.Caller;
  }
  return withSpelling(Place);
}

} // namespace gpuinstr
