#include "symbols/KernelSources.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/xxhash.h"

namespace gpuinstr {

// The working folder may be a whole home folder, so the search has limits.
constexpr size_t MostEntriesSearched = 20'000;
constexpr size_t MostBytesSearched = 32 << 20;
constexpr unsigned DeepestSearch = 4;

void KernelSources::readFile(const std::string &Path) {
  // PoCL leaves copies of whole programs in its cache, which would match better
  // than the files that they were put together from.
  if (llvm::sys::path::filename(Path).starts_with("tempfile_"))
    return;
  const llvm::StringRef Ending = llvm::sys::path::extension(Path);
  const bool IsOpenCL = llvm::is_contained<llvm::StringRef>(
      {".cl", ".clh", ".clc", ".ocl", ".opencl"}, Ending);
  uint64_t Size = 0;
  if ((!IsOpenCL && !llvm::is_contained<llvm::StringRef>(
                        {".c", ".cc", ".cpp", ".cxx", ".h", ".hh", ".hpp",
                         ".inc", ".py", ".rs", ".go", ".jl", ".java"},
                        Ending)) ||
      !llvm::sys::fs::is_regular_file(Path) ||
      llvm::sys::fs::file_size(Path, Size) ||
      Bytes + Size > MostBytesSearched || !Visited.insert(Path).second)
    return;
  Bytes += Size;
  const auto Buffer = llvm::MemoryBuffer::getFile(Path);
  if (const llvm::StringRef Text = Buffer ? (*Buffer)->getBuffer() : "";
      IsOpenCL || Text.contains("kernel"))
    Files.push_back({Path, Text.str(), BareText(Text)});
}

void KernelSources::readFolders(
    std::deque<std::pair<std::string, unsigned>> Ahead) {
  for (; !Ahead.empty(); Ahead.pop_front()) {
    const auto [Folder, Depth] = Ahead.front();
    if (Folder.empty() || !Visited.insert(Folder).second)
      continue;
    std::map<std::string, llvm::sys::fs::file_type> Sorted;
    std::error_code Error;
    for (llvm::sys::fs::directory_iterator Next(Folder, Error, false), End;
         !Error && Next != End && ++Entries < MostEntriesSearched;
         Next.increment(Error))
      Sorted.emplace(Next->path(), Next->type());
    for (const auto &[Path, Type] : Sorted)
      if (Type != llvm::sys::fs::file_type::directory_file)
        readFile(Path);
      else if (Depth < DeepestSearch &&
               !llvm::sys::path::filename(Path).starts_with("."))
        Ahead.emplace_back(Path, Depth + 1);
  }
}

// Of several files with this function, the one with most of the rest is taken.
KernelSources::Match KernelSources::find(llvm::StringRef Part,
                                         const Saved &Of) const {
  Match Best;
  size_t MostShared = 0;
  for (const File &Next : Files) {
    const llvm::StringRef Text = Next.Bare.text();
    const size_t Offset = Text.find(Part);
    if (Offset == llvm::StringRef::npos)
      continue;
    if (const size_t Whole = Text.find(Of.Bare.text());
        Whole != llvm::StringRef::npos)
      return {&Next, Whole + (Part.begin() - Of.Bare.text().begin())};
    size_t Shared = 0;
    for (const llvm::StringRef Other : Of.Parts)
      Shared += Text.contains(Other) ? Other.size() : 0;
    if (Shared > MostShared)
      std::tie(Best, MostShared) = std::pair(Match{&Next, Offset}, Shared);
  }
  return Best;
}

Frame KernelSources::place(const Recording &Source,
                           const record::DeviceLine &Line,
                           HostFiles ListHostFiles) {
  const record::DeviceSource &Origin = Source.DeviceSources.get(Line.Source);
  const std::string &Text = Source.SourceTexts.get(Origin.Text);
  // A program may write a header anew for each build.
  if (const std::string &Path = Source.Strings.get(Origin.Path);
      !Path.empty() && Texts.try_emplace(Path, Text).first->second == Text)
    return {Path, Line.Line, "", ""};
  if (Searched.insert(&Source).second) {
    std::deque<std::pair<std::string, unsigned>> Folders;
    for (const std::string &Path : ListHostFiles()) {
      readFile(Path);
      Folders.emplace_back(llvm::sys::path::parent_path(Path), 0);
    }
    Folders.emplace_back(normalizedPath("", Source.Strings.get(Origin.Folder)),
                         0);
    if (const llvm::StringRef Program =
            Source.Strings.get(Source.Header.Program);
        !Program.starts_with("/usr/"))
      Folders.emplace_back(llvm::sys::path::parent_path(Program), 0);
    readFolders(Folders);
    // A program often runs in a folder for builds, beside its sources.
    for (auto &[Folder, Depth] : Folders)
      std::tie(Folder, Depth) =
          std::pair(llvm::sys::path::parent_path(Folder).rtrim('/').str(),
                    DeepestSearch - 1);
    readFolders(std::move(Folders));
  }
  Saved &Own = Known.try_emplace(Text, Text).first->second;
  const char *At =
      Own.Bare.text().data() + Own.Bare.offsetOf(Line.Line, Line.Column);
  const auto Part = llvm::partition_point(
      Own.Parts, [&](llvm::StringRef Next) { return Next.end() <= At; });
  if (Part != Own.Parts.end() && Part->begin() <= At) {
    const auto [Found, IsNew] =
        Own.Matches.try_emplace(Part - Own.Parts.begin());
    if (IsNew)
      Found->second = find(*Part, Own);
    if (const auto [In, Offset] = Found->second; In) {
      // A recording from someone else must not reveal code that it does not
      // have itself. The ends may be those of a raw string.
      if (!Texts.count(In->Path) &&
          Own.Bare.text().contains(
              In->Bare.text().slice(2, In->Bare.text().size() - 1)))
        Texts.emplace(In->Path, In->Text);
      return {In->Path, In->Bare.lineAt(Offset + (At - Part->begin())), "", ""};
    }
  }
  const std::string Name =
      "generated-" + llvm::utohexstr(llvm::xxh3_64bits(Text) >> 32, true, 8) +
      ".cl";
  Texts.try_emplace(Name, Text);
  return {Name, Line.Line, "", ""};
}

} // namespace gpuinstr
