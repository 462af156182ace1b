#include "rewriter/LineMap.h"

#include "support/Invariant.h"

#include "support/VendorNames.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"

namespace gpuinstr {
namespace {

bool isOctal(char C) { return C >= '0' && C <= '7'; }

std::string unquoted(llvm::StringRef Literal) {
  std::string Text;
  for (llvm::StringRef Rest = Literal.drop_front().drop_back();
       !Rest.empty();) {
    const bool Escaped = Rest.size() > 1 && Rest.consume_front("\\");
    const llvm::StringRef Digits = Rest.take_front(3).take_while(isOctal);
    unsigned Byte = 0;
    if (Escaped && !Digits.getAsInteger(8, Byte)) {
      Text += static_cast<char>(Byte);
      Rest = Rest.drop_front(Digits.size());
      continue;
    }
    const char C = Rest.front();
    Text += Escaped && C == 'n' ? '\n' : Escaped && C == 't' ? '\t' : C;
    Rest = Rest.drop_front();
  }
  return Text;
}

} // namespace

bool SourceFile::isVendorHeader() const {
  // The name is not enough: users have a cuda.h or a cl.h of their own.
  const auto Decide = [this] {
    const llvm::StringRef Name = llvm::sys::path::filename(Path);
    const llvm::StringRef Folder = llvm::sys::path::parent_path(Path);
    const auto Beside = [&](llvm::StringRef Other) {
      return llvm::sys::fs::exists((Folder.empty() ? "." : Folder) + "/" +
                                   Other);
    };
    if (!Name.ends_with(".h"))
      return false;
    if (isKhronosHeader(Name))
      return Beside("cl_platform.h");
    if (llvm::sys::path::filename(Folder) == "crt")
      return Beside("host_runtime.h");
    if (Name == "mpi.h" || Name == "mpi_proto.h" || Name == "mpicxx.h")
      if (Beside("mpi_portable_platform.h") || Beside("mpio.h"))
        return true;
    if (Name == "nccl.h")
      return llvm::sys::path::filename(Folder) == "include";
    // Open MPI's C++ bindings, which every C++ unit gets whether it uses them
    // or not.
    if (Name.starts_with("__clang_cuda") || Folder.ends_with("/ompi/mpi/cxx"))
      return true;
    return (Name == "cuda.h" || Name.starts_with("cuda_runtime") ||
            Name == "cuda_profiler_api.h" || Name == "cudaProfiler.h" ||
            Name == "cuda_device_runtime_api.h" ||
            Name.ends_with("_types.h")) &&
           Beside("driver_types.h");
  };
  if (!KnownAsVendorHeader)
    KnownAsVendorHeader = Decide();
  return *KnownAsVendorHeader;
}

std::string Place::marker() const {
  return "# " + std::to_string(Line) + " " + File->Quoted.str() +
         (InSystemHeader ? " 3" : "") + (InExternC ? " 4" : "") + "\n";
}

void LineMap::start(llvm::StringRef Whole, llvm::StringRef UnnamedPath) {
  Text = Whole;
  addDirective("# 1 " + quoted(UnnamedPath), 0);
}

void LineMap::addDirective(llvm::StringRef Directive, size_t Next) {
  llvm::StringRef Rest = Directive.drop_front().ltrim();
  Rest.consume_front("line ");
  Place Start = Markers.empty() ? Place{} : Markers.back().Start;
  if (Rest.consumeInteger(10, Start.Line))
    return;
  Rest = Rest.trim();
  if (Rest.starts_with("\"") && Rest.rfind('"') > 0) {
    const llvm::StringRef Name = Rest.take_front(Rest.rfind('"') + 1);
    const auto [Entry, IsNew] = Files.try_emplace(Name);
    if (IsNew)
      Entry->second = {unquoted(Name), Entry->first(), true, {}};
    const llvm::StringRef Flags = Rest.drop_front(Name.size());
    Entry->second.IsSystemHeader &= Flags.contains('3');
    Start = {&Entry->second, Start.Line, Flags.contains('3'),
             Flags.contains('4')};
  }
  Markers.push_back({Next, Start});
}

void LineMap::renumber(size_t Offset, unsigned Line) {
  Place Start = Markers.back().Start;
  Start.Line = Line;
  Markers.push_back({Offset, Start});
}

const SourceFile &LineMap::fileLike(llvm::StringRef Path) {
  const SourceFile *&Known = FilesByOtherPath[Path];
  if (Known)
    return *Known;
  const auto PartsInCommon = [&](const SourceFile &File) {
    namespace path = llvm::sys::path;
    auto Own = path::rbegin(File.Path);
    int Count = 0;
    for (auto Other = path::rbegin(Path);
         Own != path::rend(File.Path) && Other != path::rend(Path) &&
         *Own == *Other;
         ++Own, ++Other)
      Count += 2;
    // Of two that end alike, the one that has nothing left over.
    return Count + (Count && Own == path::rend(File.Path));
  };
  int Most = 0;
  for (const Marker &Next : Markers)
    if (const int Count = PartsInCommon(*Next.Start.File); Count > Most) {
      Most = Count;
      Known = Next.Start.File;
    }
  if (!Known) {
    auto &Entry = *Files.try_emplace(quoted(Path)).first;
    Entry.second = {Path.str(), Entry.first(), false, {}};
    Known = &Entry.second;
  }
  return *Known;
}

Place LineMap::placeOf(size_t Offset) const {
  invariant(!Markers.empty() && Markers.front().Offset <= Offset,
            "the text starts with a known line");
  Marker From = *std::prev(llvm::partition_point(
      Markers, [&](const Marker &M) { return M.Offset <= Offset; }));
  if (LastAsked.Offset > From.Offset && LastAsked.Offset <= Offset)
    From = LastAsked;
  From.Start.Line += Text.slice(From.Offset, Offset).count('\n');
  LastAsked = {Offset, From.Start};
  return From.Start;
}

std::string quoted(llvm::StringRef Text) {
  std::string Literal = "\"";
  for (size_t I = 0; I < Text.size(); ++I) {
    const auto Byte = static_cast<unsigned char>(Text[I]);
    if (Byte == 0 && !(I + 1 < Text.size() && isOctal(Text[I + 1])))
      Literal += "\\0";
    else if (!llvm::isPrint(Text[I]) ||
             llvm::StringRef("\"\\?").contains(Text[I]))
      Literal += {'\\', static_cast<char>('0' + (Byte >> 6)),
                  static_cast<char>('0' + (Byte >> 3 & 7)),
                  static_cast<char>('0' + (Byte & 7))};
    else
      Literal += Text[I];
  }
  return Literal + '"';
}

} // namespace gpuinstr
