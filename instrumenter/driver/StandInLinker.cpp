#include "driver/StandInLinker.h"

#include "driver/HostCommand.h"
#include "support/Installation.h"

#include "llvm/ADT/STLExtras.h"

#include <fstream>

namespace gpuinstr {
namespace {

namespace fs = llvm::sys::fs;
namespace path = llvm::sys::path;

constexpr const char *FolderVariable = "GPUINSTR_CC_LINKER_FOLDER";
/// GCC starts the first, and Clang whichever of the others -fuse-ld names.
constexpr const char *LinkerNames[] = {"collect2", "ld",     "ld.bfd",
                                       "ld.gold",  "ld.lld", "ld.mold"};

} // namespace

StandInLinker::StandInLinker(Scratch &Files)
    : Folder(Files.newPath("linker")), OldTemporaryFolder(variable("TMPDIR")) {
  std::ignore = fs::create_directories(Folder + "/tmp");
  for (const char *Name : LinkerNames)
    std::ignore = fs::create_link(installation::wrapper(), Folder + "/" + Name);
  setVariable(FolderVariable, Folder);
  setVariable("TMPDIR", Folder + "/tmp");
}

StandInLinker::~StandInLinker() {
  unsetVariable(FolderVariable);
  OldTemporaryFolder.empty() ? unsetVariable("TMPDIR")
                             : setVariable("TMPDIR", OldTemporaryFolder);
}

Command StandInLinker::aheadOf(Command Arguments) const {
  llvm::consumeError(
      replaceFile(Folder + "/arguments", responseFileFor(Arguments)));
  Arguments.insert(Arguments.begin(), "-B" + Folder + "/");
  return Arguments;
}

std::optional<Command> StandInLinker::takeObjects() const {
  const std::string List = Folder + "/objects";
  if (!fs::exists(List))
    return std::nullopt;
  Command Objects = expandResponseFiles({"@" + List});
  std::ignore = fs::remove(List);
  return Objects;
}

std::optional<Outcome> actAsLinker(llvm::StringRef Name,
                                   const Command &Arguments) {
  const std::string Folder = variable(FolderVariable);
  if (Folder.empty() || !llvm::is_contained(LinkerNames, path::filename(Name)))
    return std::nullopt;
  const Command Named = expandResponseFiles({"@" + Folder + "/arguments"});
  // -save-temps leaves them elsewhere, where their age tells them.
  const auto IsJustCompiled = [&](const std::string &Object) {
    return fs::equivalent(path::parent_path(Object), Folder + "/tmp") ||
           (!llvm::is_contained(Named, Object) &&
            changeTime(Object) >= changeTime(Folder + "/arguments"));
  };
  Command Kept;
  for (const std::string &Word : expandResponseFiles(Arguments)) {
    const std::string Copy = Folder + "/" + std::to_string(Kept.size()) + ".o";
    if (path::extension(Word) == ".o" && IsJustCompiled(Word) &&
        !fs::copy_file(Word, Copy))
      Kept.push_back(Copy);
  }
  std::ofstream(Folder + "/objects") << responseFileFor(Kept);
  return Outcome{};
}

} // namespace gpuinstr
