#include "driver/Options.h"

#include "support/BuildVariables.h"

namespace gpuinstr {
namespace {

constexpr const char *TaskVariable = "GPUINSTR_CC_TASK";

std::string takeFront(Command &Words) {
  std::string First = std::move(Words.front());
  Words.erase(Words.begin());
  return First;
}

} // namespace

llvm::Error Options::parse(Command &Arguments) {
  const bool Builds = Goal == Task::Build;
  while (!Arguments.empty() && Arguments.front().rfind('-', 0) == 0) {
    const std::string Word = takeFront(Arguments);
    if (Word == "--")
      break;
    if (Word == "--help" || Word == "-h")
      Help = true;
    else if (Word == "--version")
      Version = true;
    else if (Builds && Word == "--strict")
      Strict = true;
    else if (Builds && Word == "--kernel-probes")
      KernelProbes = true;
    else if (Builds && Word == "--static-runtime")
      StaticRuntime = true;
    else if (Word == "--select" && Arguments.empty())
      return llvm::createStringError("--select needs a file's name");
    else if (Word == "--select")
      SelectFile = takeFront(Arguments);
    else if (!Builds && Word == "--list")
      Goal = Task::List;
    else
      return llvm::createStringError(
          "unknown option '" + Word +
          "'; the compiler's name comes before its options (see --help)");
  }
  return llvm::Error::success();
}

void Options::exportToEnvironment() const {
  setVariable(TaskVariable, std::to_string(static_cast<int>(Goal)));
  setVariable(build::StrictVariable, Strict ? "1" : "0");
  setVariable(build::KernelProbesVariable, KernelProbes ? "1" : "0");
  setVariable(build::StaticVariable, StaticRuntime ? "1" : "0");
  setVariable(build::SelectVariable, SelectFile);
}

Options Options::fromEnvironment() {
  Options Inherited;
  Inherited.Goal = taskFrom(variable(TaskVariable));
  Inherited.Strict = variable(build::StrictVariable) == "1";
  Inherited.KernelProbes = variable(build::KernelProbesVariable) == "1";
  Inherited.StaticRuntime = variable(build::StaticVariable) == "1";
  Inherited.SelectFile = variable(build::SelectVariable);
  return Inherited;
}

} // namespace gpuinstr
