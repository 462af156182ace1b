#include "rewriter/Sites.h"

#include "contract/SiteText.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/xxhash.h"

#include <set>

namespace gpuinstr {
namespace {

bool isInside(llvm::StringRef Path, llvm::StringRef Folder) {
  return !Folder.empty() && Path.consume_front(Folder.rtrim('/')) &&
         Path.starts_with("/");
}

std::optional<uint64_t> contentHash(const SourceFile &File) {
  // A #line directive can name anything, a pipe or a device too.
  if (llvm::sys::fs::is_regular_file(File.Path))
    if (const auto Source = llvm::MemoryBuffer::getFile(File.Path))
      return llvm::xxh3_64bits((*Source)->getBuffer());
  return std::nullopt;
}

} // namespace

llvm::StringRef apiNameOf(const Candidate &Site) {
  return Site.Row ? Site.Row->Name : "<<<>>>";
}

bool isMissedThroughPointer(const Api &Row) {
  const bool IsSeenByCupti = llvm::is_contained({"cudaMalloc",
                                                 "cudaMallocManaged",
                                                 "cudaMallocAsync",
                                                 "cudaMallocFromPoolAsync",
                                                 "cudaFree",
                                                 "cudaFreeAsync",
                                                 "cuMemAlloc",
                                                 "cuMemAllocManaged",
                                                 "cuMemAllocAsync",
                                                 "cuMemAllocFromPoolAsync",
                                                 "cuMemFree",
                                                 "cuMemFreeAsync",
                                                 "cudaMallocPitch",
                                                 "cuMemAllocPitch",
                                                 "cudaMallocHost",
                                                 "cudaHostAlloc",
                                                 "cudaFreeHost",
                                                 "cuMemAllocHost",
                                                 "cuMemHostAlloc",
                                                 "cuMemFreeHost",
                                                 "cudaDeviceSynchronize",
                                                 "cudaStreamSynchronize",
                                                 "cudaEventSynchronize",
                                                 "cuCtxSynchronize",
                                                 "cuStreamSynchronize",
                                                 "cuEventSynchronize"},
                                                Row.Name);
  return Row.Name.starts_with("clEnqueue") ||
         (llvm::is_contained({"ALLOC", "FREE", "SYNC"}, Row.Kind) &&
          !IsSeenByCupti);
}

llvm::StringRef cudaToolkitOf(const Unit &Parsed) {
  for (const auto &[Spelling, Function] : Parsed.Declarations)
    if (Function.Row->Backend == "CUDA" && !Function.Toolkit.empty())
      return Function.Toolkit;
  return {};
}

// nvcc passes its headers with -I, so their markers lack the system flag.
SiteWriter::SiteWriter(const Unit &Parsed, const UnitRequest &Request)
    : PrefixMaps(Request.PrefixMaps), Toolkit(cudaToolkitOf(Parsed)),
      LibraryFolders(Request.SystemFolders) {
  LibraryFolders.insert(LibraryFolders.begin(), Toolkit);
  llvm::SmallString<256> Here;
  std::ignore = llvm::sys::fs::current_path(Here);
  Directory = mapped(Here);
}

void SiteWriter::noteAddressTaken(const Candidate &Use) {
  // Thrust names functions in aliases that few programs use.
  if (UnseenCalls.empty() && isMissedThroughPointer(*Use.Row) &&
      !(Use.Row->Backend == "CUDA" && isLibrary(Use.Where)))
    UnseenCalls = site::field(site::Tag::AddressTaken,
                              Use.Row->Name.str() + " at " +
                                  mapped(Use.Where.File->Path) + ":" +
                                  std::to_string(Use.OwnLine));
}

bool SiteWriter::isLibrary(const Place &Where) const {
  return Where.File->IsSystemHeader || isInside(Where.File->Path, Toolkit) ||
         Where.File->isVendorHeader();
}

std::string SiteWriter::mapped(llvm::StringRef Path) const {
  for (const llvm::StringRef Map : llvm::reverse(PrefixMaps))
    if (const auto [Old, New] = Map.rsplit('='); Path.consume_front(Old))
      return (New + Path).str();
  return Path.str();
}

llvm::StringRef SiteWriter::libraryFolder(const SourceFile &File) const {
  for (const std::string &Folder : LibraryFolders)
    if (isInside(File.Path, Folder))
      return Folder;
  return {};
}

const std::string &SiteWriter::fileFields(const SourceFile &File) {
  std::string &Fields = FieldsByFile[&File];
  if (!Fields.empty())
    return Fields;
  const std::string Path = mapped(File.Path);
  Fields = site::field(site::Tag::File, Path);
  if (llvm::sys::path::is_relative(Path))
    Fields += site::field(site::Tag::Directory, Directory);
  if (const std::optional<uint64_t> Hash = contentHash(File))
    Fields += site::field(site::Tag::SourceHash, llvm::utohexstr(*Hash, true));
  return Fields;
}

std::string SiteWriter::sourceTable(const Unit &Parsed) const {
  // Our own temporary files, and nvcc's, have new names in every compile.
  std::set<const SourceFile *> Seen = {
      Parsed.Lines.markers().front().Start.File};
  if (const auto [Begin, End] = Parsed.LanguageMark; Begin != End)
    Seen.insert(Parsed.Lines.placeOf(Begin).File);
  std::string Text =
      ".pushsection " + std::string(site::SourcesSection) + ", \"\"\n";
  for (const auto &[Offset, Start] : Parsed.Lines.markers()) {
    if (!Seen.insert(Start.File).second || isLibrary(Start) ||
        llvm::StringRef(Start.File->Path).contains("tmpxft_"))
      continue;
    const std::string Named = mapped(Start.File->Path);
    llvm::SmallString<256> Path(llvm::sys::path::is_relative(Named) ? Directory
                                                                    : "");
    llvm::sys::path::append(Path, Named);
    llvm::sys::path::remove_dots(Path, true);
    if (const std::optional<uint64_t> Hash = contentHash(*Start.File))
      Text += ".quad 0x" + llvm::utohexstr(llvm::xxh3_64bits(Path)) + ", 0x" +
              llvm::utohexstr(*Hash) + "\n";
  }
  return "__asm__(" + quoted(Text + ".popsection") + ");\n";
}

std::string SiteWriter::text(const Candidate &Site, bool IsTailCall) {
  std::string Fields =
      site::field(site::Tag::Api, apiNameOf(Site)) +
      site::field(site::Tag::Line, std::to_string(Site.OwnLine)) +
      site::field(site::Tag::Function, Site.Function) +
      fileFields(*Site.Where.File);
  if (isLibrary(Site.Where))
    Fields += site::field(site::Tag::LibraryFolder,
                          mapped(libraryFolder(*Site.Where.File)));
  if (IsTailCall)
    Fields += site::field(site::Tag::TailCall, "");
  Fields += UnseenCalls;
  std::string Text = site::make(llvm::xxh3_64bits(Fields), Fields);
  if (Site.Excluded)
    Text.front() = site::ExcludedMark;
  return Text;
}

} // namespace gpuinstr
