#include "cli/doctor/Checks.h"
#include "contract/Settings.h"
#include "support/Installation.h"

#include "llvm/Support/FileUtilities.h"
#include "llvm/Support/MemoryBuffer.h"

namespace gpuinstr {

std::optional<std::string> outputOf(const Command &Words) {
  llvm::SmallString<128> Path;
  if (llvm::sys::fs::createTemporaryFile("gpuinstr", "txt", Path))
    return std::nullopt;
  const llvm::FileRemover Remover(Path);
  if (!runAndWait(Words, {NullDevice, Path.str().str(), NullDevice})
           .succeeded())
    return std::nullopt;
  const auto Text = llvm::MemoryBuffer::getFile(Path);
  return Text ? (*Text)->getBuffer().str() : "";
}

CheckResults checkInstallation() {
  CheckResults List;
  const char *Reinstall = "install gpuinstr again, and move it only as a whole";
  for (const std::string &Tool :
       {installation::wrapper(), installation::rewriter()})
    if (!outputOf({Tool, "--version"}))
      List.push_back({false, "gpuinstr", Tool + " does not run", Reinstall});
  if (!llvm::sys::fs::exists(installation::sharedRuntime()))
    List.push_back({false, "gpuinstr",
                    installation::sharedRuntime() + " is not there",
                    Reinstall});
  if (List.empty())
    List.push_back(
        {true, "gpuinstr", GPUINSTR_VERSION " in " + installation::prefix()});
  for (const SettingProblem &Problem : readSettings(environ).Problems)
    List.push_back({false, "setting", Problem.Message, "correct or unset it"});
  return List;
}

CheckResults checkHostCompilers() {
  CheckResults List;
  for (const std::string Name : {"gcc", "g++", "clang", "clang++"}) {
    if (const auto Version = outputOf({Name, "--version"}))
      List.push_back({true, Name, Version->substr(0, Version->find('\n'))});
    else
      List.push_back(
          {false, Name, "not on PATH; needed only to build with it"});
  }
  return List;
}

} // namespace gpuinstr
