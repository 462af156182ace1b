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

/// Code that the rewriter or nvcc has written.
bool isGenerated(const Frame &Place) {
  const llvm::StringRef Function = Place.Function;
  return llvm::StringRef(Place.Source).ends_with(site::AddedCodeFile) ||
         llvm::StringRef(Place.Source).contains(".cudafe1.") ||
         llvm::StringRef(Place.Source).ends_with("/gpuinstr_wrapped.h") ||
         Function.starts_with("__gpuinstr") ||
         Function.contains("__device_stub_");
}

/// A frame with no line, which says nothing that the API's name does not.
bool isPlumbing(const Frame &Place) {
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

/// Such a library may come with line tables, as NCCL does.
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

/// The site is exact where the line table may be missing or approximate.
void startAtSite(std::vector<Frame> &Frames, const record::Site &Probe) {
  if (Frames.empty() || Probe.IsTailCall)
    Frames.insert(Frames.begin(),
                  {Probe.File, Probe.Line, "",
                   Frames.empty() ? "" : Frames.front().Module});
  // A C++ overload of the API is part of the call that the user wrote.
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
  // A kernel's host function bears the line of the kernel's definition.
  const std::string HostFunction = withoutSignature(Kernel);
  std::vector<Frame> Frames;
  for (const record::ReturnAddress Return : Source.Paths.get(Path))
    for (Frame &Next : Lines.resolve(Source, Return)) {
      if (isRuntimeLibrary(Next.Module))
        forgetLine(Next);
      // One that is linked statically is known by the probe around it.
      if (isMessageProbe(Next))
        llvm::for_each(Frames, forgetLine);
      if (isGenerated(Next) || isPlumbing(Next) ||
          (!Kernel.empty() && Next.Function == HostFunction))
        continue;
      // Of a library's run of frames, the outermost is the one that was called.
      if (!Next.Line && !Frames.empty() && !Frames.back().Line &&
          Frames.back().Module == Next.Module &&
          Next.Module.rfind("lib", 0) == 0)
        Frames.pop_back();
      Frames.push_back(std::move(Next));
    }
  // Beyond main, or a thread's function, there is only the C library.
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
  for (const Frame &Next : llvm::reverse(Frames))
    Result.Path.push_back(withSpelling(Next));
  return Result;
}

Location Locator::locate(const Recording &Source, uint32_t DeviceLine) const {
  constexpr unsigned MostInlined = 256;
  Frame Place;
  for (unsigned Depth = 0; DeviceLine && Depth < MostInlined && !isUsers(Place);
       ++Depth) {
    const record::DeviceLine &Next = Source.DeviceLines.get(DeviceLine);
    Place.Source = normalizedPath(
        "", Source.Strings.get(Source.DeviceSources.get(Next.Source)));
    Place.Line = Next.Line;
    DeviceLine = Next.Caller;
  }
  return withSpelling(Place);
}

} // namespace gpuinstr
