#include "driver/KernelProbes.h"

#include "driver/DeviceTools.h"
#include "driver/Messages.h"
#include "driver/Scratch.h"
#include "support/Installation.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Program.h"

namespace gpuinstr {
namespace {

using llvm::StringRef;
namespace fs = llvm::sys::fs;

constexpr const char *AppendVariable = "NVCC_APPEND_FLAGS";

/// What nvcc says that it would do.
struct Plan {
  /// Those that its nvcc.profile sets, in order.
  std::vector<std::pair<std::string, std::string>> Variables;
  bool MakesDeviceCode = false;
  bool HasLineTables = false;
  /// It has -arch=native, and so sets PATH before it reads its profile.
  bool AsksForDevice = false;
};

Plan planOf(const Command &Nvcc, Scratch &Files) {
  const std::string Appended = variable(AppendVariable);
  setVariable(AppendVariable, Appended + " -dryrun");
  runAndWait(Nvcc, {NullDevice, NullDevice, Files.path("plan")});
  setVariable(AppendVariable, Appended);
  const std::string Text = readFile(Files.path("plan"));
  Plan Read;
  for (StringRef Line : llvm::split(Text, '\n')) {
    if (!Line.consume_front("#$ "))
      continue;
    if (const auto [Name, Value] = Line.split('=');
        !Name.contains(' ') && Name != Line)
      Read.Variables.emplace_back(Name, Value);
    Read.MakesDeviceCode |=
        Line.starts_with("ptxas ") ||
        (Line.starts_with("fatbinary ") && !Line.contains(" -link "));
    Read.HasLineTables |=
        Line.split(' ').first.contains("cicc") &&
        (Line.contains(" -generate-line-info ") || Line.contains(" -g "));
  }
  Read.AsksForDevice =
      !Read.Variables.empty() && Read.Variables.front().first == "PATH";
  return Read;
}

/// To ask for the device, nvcc puts the folder that it was started from first
/// on PATH. Returns a link to it in Folder, or Program if that is a script.
std::string startFrom(const std::string &Folder, const std::string &Home,
                      const std::string &Program) {
  const auto Found = llvm::sys::findProgramByName(Program);
  llvm::SmallString<256> Real;
  if (!Found || fs::real_path(Home, Real) ||
      !fs::equivalent(*Found, Real + "/nvcc"))
    return Program;
  for (const char *Name : {"/nvcc", "/crt"})
    if (fs::create_link(Real + Name, Folder + Name))
      return Program;
  return Folder + "/nvcc";
}

} // namespace

// nvcc's profile puts its own folder first on PATH. So the profile's variables
// are set here instead, and nvcc is told to leave it unread.
Outcome runWithKernelProbes(const Command &Nvcc, const Redirects &Streams,
                            bool Strict) {
  Scratch Files;
  if (llvm::Error Failure = Files.create())
    return fail(llvm::toString(std::move(Failure)));
  const Plan Steps = planOf(Nvcc, Files);
  if (!Steps.MakesDeviceCode)
    return runAndWait(Nvcc, Streams);
  const std::string Folder = Files.path("tools");
  std::ignore = fs::create_directory(Folder);
  for (const char *Name : device_tools::Names)
    std::ignore = fs::create_link(installation::wrapper(), Folder + "/" + Name);
  std::string Flags = variable(AppendVariable);
  Command Words = Nvcc;
  for (const auto &[Name, Value] : Steps.Variables) {
    setVariable(Name.c_str(), Value);
    if (Name == "_HERE_" && Steps.AsksForDevice)
      Words.front() = startFrom(Folder, Value, Nvcc.front());
    // A link, because the flags have no way to quote a space.
    if (Name == "NVVMIR_LIBRARY_DIR" &&
        !fs::create_link(Value, Files.path("libdevice")))
      Flags += " -noprof -ldir " + Files.path("libdevice");
  }
  if (!Steps.HasLineTables) {
    Flags += " -Xcicc -generate-line-info";
    setVariable(device_tools::OwnLinesVariable, "1");
  }
  setVariable(AppendVariable, Flags);
  setVariable("PATH", Folder + ":" + variable("PATH"));
  setVariable(device_tools::FolderVariable, Folder);
  const Outcome Result = runAndWait(Words, Streams);
  if (!Result.succeeded() || fs::exists(Folder + "/" + device_tools::Witness))
    return Result;
  Shortfall{"", "kernels get no probes, because " + Nvcc.front() +
                    " does not take ptxas from PATH; through a script, name "
                    "the architecture instead of -arch=native"}
      .print(Strict);
  return {Strict};
}

} // namespace gpuinstr
