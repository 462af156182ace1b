#include "opencl/twins/Helpers.h"

#include "core/Injection.h"
#include "support/Split.h"

namespace gpuinstr::opencl {

// A runtime that is linked into the program has only PATH to go by.
std::optional<std::string> runCommand(std::vector<std::string> Words,
                                      std::string_view Input,
                                      const std::string &Driver) {
  const std::string Runtime = injectablePath();
  const char *Path = std::getenv("PATH");
  const std::string Beside =
      Runtime.substr(0, Runtime.rfind('/')) + "/../../bin";
  std::vector<std::string_view> Folders = splitList(Path ? Path : "", ":");
  if (!Runtime.empty())
    Folders.insert(Folders.begin(), Beside);
  std::vector<std::string> Variables = {"GPUINSTR_MODE=off"};
  // Khronos's loader has cut this process's own list at its first colon.
  if (!Driver.empty())
    Variables.push_back("OCL_ICD_FILENAMES=" + Driver);
  for (const std::string_view Folder : Folders)
    if (std::string File = std::string(Folder) + '/' + Words.front();
        !os::hasRaisedPrivileges() && os::mayOpenFiles() &&
        os::fileVersion(File).Size) {
      Words.front() = std::move(File);
      return os::outputOfHelper(std::move(Words), std::move(Variables), Input);
    }
  return std::nullopt;
}

} // namespace gpuinstr::opencl
