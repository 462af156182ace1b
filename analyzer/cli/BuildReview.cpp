#include "cli/BuildReview.h"

#include "object/ApiUses.h"
#include "support/BuildVariables.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/BinaryFormat/Magic.h"
#include "llvm/Object/Archive.h"
#include "llvm/Object/ELFObjectFile.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"

#include <set>

namespace gpuinstr {
namespace {

namespace fs = llvm::sys::fs;

bool objectCallsApi(llvm::StringRef Bytes) {
  if (isLinkTimeCode(Bytes))
    return mentionsApi(Bytes);
  const auto Object = llvm::expectedToOptional(ElfObject::read(Bytes));
  return Object && llvm::any_of(findApiUses(*Object), [](const ApiUse &Use) {
           return Use.Is != ApiUse::Form::Address;
         });
}

bool archiveCallsApi(llvm::StringRef Bytes) {
  const auto Archive =
      llvm::expectedToOptional(llvm::object::Archive::create({Bytes, ""}));
  bool Calls = false;
  llvm::Error Failure = llvm::Error::success();
  if (Archive)
    for (const auto &Member : (*Archive)->children(Failure)) {
      const llvm::StringRef Object =
          llvm::expectedToOptional(Member.getBuffer()).value_or("");
      Calls |= !hasProbes(Object) && objectCallsApi(Object.str());
    }
  llvm::consumeError(std::move(Failure));
  return Calls;
}

/// Whether a linked program imports a GPU API function or has device code.
/// CUDA's runtime is usually linked statically, and then there is no import to
/// find.
bool programCallsApi(llvm::StringRef Bytes) {
  const auto File = llvm::expectedToOptional(
      llvm::object::ObjectFile::createELFObjectFile({Bytes, ""}));
  if (!File)
    return false;
  const auto &Program = llvm::cast<llvm::object::ELFObjectFileBase>(**File);
  const auto NameOf = [](const auto &Named) {
    return llvm::expectedToOptional(Named.getName()).value_or("");
  };
  return llvm::any_of(
             Program.getDynamicSymbolIterators(),
             [&](const auto &Symbol) {
               return findApi(NameOf(Symbol)) &&
                      (llvm::expectedToOptional(Symbol.getFlags()).value_or(0) &
                       llvm::object::SymbolRef::SF_Undefined);
             }) ||
         llvm::any_of(Program.sections(), [&](const auto &Section) {
           return NameOf(Section) == ".nv_fatbin";
         });
}

class Search {
public:
  Search(const std::set<std::string> &Wrapped, llvm::sys::TimePoint<> Start)
      : Wrapped(Wrapped), Start(Start) {}

  void lookUnder(const llvm::Twine &Folder) {
    llvm::SmallString<256> Real;
    if (fs::real_path(Folder, Real) || !fs::is_directory(Real))
      return;
    std::error_code Error;
    for (fs::recursive_directory_iterator Entry(Real, Error, false), End;
         Entry != End; Entry.increment(Error)) {
      const llvm::StringRef Name = llvm::sys::path::filename(Entry->path());
      if (Entry->type() == fs::file_type::regular_file)
        lookAt(*Entry);
      else if (Name == ".git" || Name.starts_with("CompilerId") ||
               Name == "meson-private" || !Visited.insert(Entry->path()).second)
        Entry.no_push();
    }
  }

  /// Returns the object files that have GPU calls without probes. If there are
  /// none, returns the programs and libraries that have such calls.
  const std::set<std::string> &unprobed() const {
    return Objects.empty() ? Programs : Objects;
  }

  bool sawProbes() const { return SawProbes; }

private:
  void lookAt(const fs::directory_entry &File) {
    using Magic = llvm::file_magic;
    const auto Status = File.status();
    Magic Kind;
    if (!Status || Status->getLastModificationTime() < Start ||
        Wrapped.count(File.path()) || llvm::identify_magic(File.path(), Kind))
      return;
    // Require an object file's usual suffix, because compiler caches keep
    // uninstrumented objects under other names.
    const llvm::StringRef Suffix = llvm::sys::path::extension(File.path());
    const bool IsObject =
        (Kind == Magic::elf_relocatable || Kind == Magic::bitcode) &&
        (Suffix == ".o" || Suffix == ".obj" || Suffix == ".os");
    const bool IsProgram =
        (Kind == Magic::elf_executable || Kind == Magic::elf_shared_object) &&
        !llvm::StringRef(File.path()).contains("CMakeDetermineCompilerABI");
    if (!IsObject && !IsProgram && Kind != Magic::archive)
      return;
    const auto Contents = llvm::MemoryBuffer::getFile(File.path());
    const llvm::StringRef Bytes = Contents ? (*Contents)->getBuffer() : "";
    const bool IsProbed = hasProbes(Bytes);
    SawProbes |= IsProbed;
    if (Kind == Magic::archive
            ? archiveCallsApi(Bytes)
            : !IsProbed && (IsObject ? objectCallsApi : programCallsApi)(Bytes))
      (IsObject ? Objects : Programs).insert(File.path());
  }

  bool SawProbes = false;
  const std::set<std::string> &Wrapped;
  const llvm::sys::TimePoint<> Start;
  std::set<std::string> Visited;
  std::set<std::string> Objects;
  std::set<std::string> Programs;
};

void printList(const llvm::Twine &Heading, const std::set<std::string> &Lines,
               bool Strict) {
  if (Lines.empty())
    return;
  llvm::errs() << "gpuinstr: " << (Strict ? "error: " : "warning: ") << Heading
               << "\n";
  for (const std::string &Line : Lines)
    llvm::errs() << "  " << Line << "\n";
}

} // namespace

bool reviewBuild(const std::string &Log, const Command &Build,
                 llvm::sys::TimePoint<> Start, bool Strict) {
  const auto File = llvm::MemoryBuffer::getFile(Log);
  const llvm::StringRef Lines = File ? (*File)->getBuffer() : "";
  std::set<std::string> Wrapped;
  std::set<std::string> Missed;
  for (llvm::StringRef Line : llvm::split(Lines, '\n'))
    if (Line.consume_front(build::MadeMark))
      Wrapped.insert(Line.str());
    else if (Line.consume_front(build::MissedMark))
      Missed.insert(Line.str());
  Search Others(Wrapped, Start);
  Others.lookUnder(".");
  for (const std::string &Word : llvm::drop_begin(Build))
    if (llvm::StringRef(Word).trim('/').contains('/') ||
        !llvm::sys::path::is_absolute(Word))
      Others.lookUnder(Word);
  if (Lines.empty() && !Others.sawProbes())
    llvm::errs()
        << "gpuinstr: warning: nothing was wrapped: the build was up to "
           "date, only configured, or calls its compilers by full path\n";
  printList("the build has GPU calls without a probe, or without a sure line:",
            Missed, Strict);
  printList("these have GPU calls without probes, because their compiler was "
            "called by its full path or not from PATH; give the build "
            "CC='gpuinstr-cc /path/to/gcc', NVCC='gpuinstr-cc /path/to/nvcc', "
            "or the like:",
            Others.unprobed(), Strict);
  return Missed.empty() && Others.unprobed().empty();
}

} // namespace gpuinstr
