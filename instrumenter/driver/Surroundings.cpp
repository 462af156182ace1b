#include "driver/Surroundings.h"

#include "support/BuildVariables.h"
#include "support/Installation.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"

#include <fstream>

namespace gpuinstr {

bool isConfigureCheck(const Command &Arguments) {
  const auto IsCheckFolder = [](llvm::StringRef Path) {
    return llvm::any_of(std::array{"CMakeFiles/CMakeTmp",
                                   "CMakeFiles/CMakeScratch", "/CompilerIdC",
                                   "meson-private"},
                        [&](const char *Part) { return Path.contains(Part); });
  };
  llvm::SmallString<256> Here;
  return (!llvm::sys::fs::current_path(Here) && IsCheckFolder(Here)) ||
         llvm::any_of(Arguments, [&](llvm::StringRef Word) {
           return !Word.starts_with("-") &&
                  (IsCheckFolder(Word) ||
                   llvm::sys::path::stem(Word) == "conftest" ||
                   // Go reads this trial link for the libraries that it needs.
                   llvm::sys::path::filename(Word) == "_cgo_.o");
         });
}

bool isCacheLookup(const Command &Arguments) {
  return llvm::is_contained(Arguments, "-E") && parentProgramName() == "ccache";
}

void hideStandIns() {
  const std::string StandIns = variable(build::StandInsVariable);
  if (StandIns.empty())
    return;
  const std::string Search = variable("PATH");
  std::vector<llvm::StringRef> Kept;
  for (const llvm::StringRef Folder : llvm::split(Search, ':'))
    if (!Folder.starts_with(StandIns))
      Kept.push_back(Folder);
  setVariable("PATH", llvm::join(Kept, ":"));
}

void reportToBuild(const Command &Outputs, llvm::ArrayRef<Shortfall> Missed) {
  const std::string Path = variable(build::LogVariable);
  if (Path.empty() || !llvm::sys::fs::exists(Path))
    return;
  std::string Lines = "\n";
  for (const std::string &Output : Outputs)
    if (llvm::SmallString<256> Real; !llvm::sys::fs::real_path(Output, Real))
      Lines += (build::MadeMark + Real + "\n").str();
  for (const Shortfall &Next : Missed)
    if (!Next.Place.empty())
      Lines += build::MissedMark + Next.Place + ": " + Next.Message + "\n";
  // One write, so that parallel compiles do not mix their lines.
  std::ofstream(Path, std::ios::app) << Lines;
}

void offerUserHeader() {
  const std::string Folder = installation::runtimeFolder() + "/include";
  for (const char *Name : {"C_INCLUDE_PATH", "CPLUS_INCLUDE_PATH"})
    if (const std::string Old = variable(Name);
        Old.find(Folder) == std::string::npos)
      setVariable(Name, Old.empty() ? Folder : Old + ":" + Folder);
}

} // namespace gpuinstr
