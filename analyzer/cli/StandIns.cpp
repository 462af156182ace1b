#include "cli/StandIns.h"

#include "support/Installation.h"
#include "support/Subprocess.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Regex.h"
#include "llvm/Support/xxhash.h"

namespace gpuinstr {
namespace {

namespace fs = llvm::sys::fs;
namespace path = llvm::sys::path;

template <typename Action>
void forEachEntry(const llvm::Twine &Folder, const Action &Visit) {
  std::error_code Error;
  for (fs::directory_iterator Entry(Folder, Error), End; !Error && Entry != End;
       Entry.increment(Error))
    Visit(Entry->path());
}

bool isCompilerName(llvm::StringRef Name) {
  static const llvm::Regex Pattern(
      "^(([a-z0-9_]+-)+linux[a-z_-]*-)?(cc|c\\+\\+|"
      "gfortran|gcc|g\\+\\+|clang|clang\\+\\+)(-[0-9.]+)?$|"
      "^(nvcc|s?ccache|nvfortran|f77|f95|ftn|CC|icx|icpx)$|^mpi(cc|cxx|c\\+\\+|"
      "CC|f77|f90|"
      "fort)(\\.[a-z]+)?$");
  return Pattern.match(Name);
}

/// Maps each compiler's name to its path. The first one on PATH wins.
std::map<std::string, std::string> compilersOnPath() {
  std::map<std::string, std::string> Found;
  const std::string Search = variable("PATH");
  for (const llvm::StringRef Folder : llvm::split(Search, ':'))
    if (path::is_absolute(Folder) && !fs::exists(Folder + "/.gpuinstr"))
      forEachEntry(Folder, [&](const std::string &Program) {
        if (isCompilerName(path::filename(Program)) && fs::can_execute(Program))
          Found.try_emplace(path::filename(Program).str(), Program);
      });
  return Found;
}

/// Whether the program in a variable such as CC is a compiler named by its full
/// path, as conda, Spack and environment modules set it. A launcher or a
/// project's own script is left alone, because it will find the stand-ins on
/// PATH.
bool needsStandIn(llvm::StringRef Program) {
  return path::is_absolute(Program) &&
         isCompilerName(path::filename(Program)) && fs::can_execute(Program) &&
         !fs::exists(path::parent_path(Program) + "/.gpuinstr");
}

std::string shellWord(llvm::StringRef Text) {
  std::string Word = "'";
  for (const char C : Text)
    Word += C == '\'' ? "'\\''" : std::string{C};
  return Word + "'";
}

llvm::Error writeFile(const std::string &Path, const std::string &Text) {
  if (llvm::Error Failure =
          llvm::writeToOutput(Path, [&](llvm::raw_ostream &Out) {
            Out << Text;
            return llvm::Error::success();
          }))
    return Failure;
  return llvm::errorCodeToError(
      fs::setPermissions(Path, fs::owner_all | fs::all_read | fs::all_exe));
}

/// Links the CUDA toolkit's files into the stand-ins' folder. Makefiles find
/// the toolkit relative to `which nvcc`, which now gives the stand-in.
void mirrorToolkit(llvm::StringRef Nvcc, const std::string &Folder) {
  llvm::SmallString<256> Real;
  if (fs::real_path(Nvcc, Real))
    return;
  const llvm::StringRef Programs = path::parent_path(Real);
  const auto LinkInto = [](const std::string &Target) {
    return [Target](const std::string &Entry) {
      std::ignore =
          fs::create_link(Entry, Target + "/" + path::filename(Entry));
    };
  };
  forEachEntry(path::parent_path(Programs), LinkInto(Folder));
  // Link nvcc's sibling programs too, unless a distribution has put nvcc in
  // /usr/bin, which is recognised by its having `env`.
  if (fs::exists(Programs + "/nvcc.profile") && !fs::exists(Programs + "/env"))
    forEachEntry(Programs, LinkInto(Folder + "/bin"));
}

llvm::Error populate(const std::string &Folder,
                     const std::map<std::string, std::string> &Scripts) {
  for (const auto &[Name, Script] : Scripts) {
    const std::string Path = Folder + "/" + Name;
    if (const std::error_code Error =
            fs::create_directories(path::parent_path(Path)))
      return llvm::createFileError(Folder, Error);
    if (llvm::Error Failure = writeFile(Path, Script))
      return Failure;
  }
  return llvm::Error::success();
}

} // namespace

llvm::Expected<StandIns> makeStandIns(const Command &Wrapper) {
  std::string Start = "#!/bin/sh\nexec ";
  for (const std::string &Word : Wrapper)
    Start += shellWord(Word) + " ";
  const std::map<std::string, std::string> Compilers = compilersOnPath();
  std::map<std::string, std::string> Scripts = {{"bin/.gpuinstr", ""}};
  std::string All;
  for (const auto &[Name, Program] : Compilers)
    All += Scripts["bin/" + Name] = Start + shellWord(Program) + " \"$@\"\n";
  // Each value is the stand-in's path within the folder, followed by any
  // options that the variable had.
  std::map<std::string, std::string> Variables;
  for (const char *Name :
       {"CC", "CXX", "FC", "F77", "F90", "CUDACXX", "NVCC"}) {
    const std::string Value = variable(Name);
    const llvm::StringRef Program = llvm::StringRef(Value).split(' ').first;
    if (!needsStandIn(Program))
      continue;
    const std::string Script =
        std::string("named/") + Name + "/bin/" + path::filename(Program).str();
    All += Scripts[Script] = Start + shellWord(Program) + " \"$@\"\n";
    Scripts[(path::parent_path(Script) + "/.gpuinstr").str()] = "";
    Variables[Name] = Script + Value.substr(Program.size());
  }
  llvm::SmallString<256> Cache;
  path::cache_directory(Cache);
  std::string Folder = (Cache + "/gpuinstr/compilers/" +
                        llvm::utohexstr(llvm::xxh3_64bits(All), true))
                           .str();
  // If the user's cache folder cannot be written, fall back to a temporary
  // folder, which may last only until the next reboot.
  if (Cache.empty() || llvm::errorToBool(populate(Folder, Scripts))) {
    if (const std::error_code Error =
            fs::createUniqueDirectory("gpuinstr", Cache))
      return llvm::createFileError("a temporary folder", Error);
    Folder = Cache.str();
    if (llvm::Error Failure = populate(Folder, Scripts))
      return Failure;
  }
  if (const auto Nvcc = Compilers.find("nvcc"); Nvcc != Compilers.end())
    mirrorToolkit(Nvcc->second, Folder);
  for (auto &[Name, Value] : Variables) {
    if (const std::string Program =
            llvm::StringRef(variable(Name.c_str())).split(' ').first.str();
        path::filename(Program) == "nvcc")
      mirrorToolkit(Program, Folder + "/named/" + Name);
    Value = Folder + "/" + Value;
  }
  return StandIns{Folder, Variables};
}

} // namespace gpuinstr
