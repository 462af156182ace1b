#include "driver/Options.h"

namespace gpuinstr {
namespace {

constexpr const char *TaskVariable = "GPUINSTR_CC_TASK";
constexpr const char *StrictVariable = "GPUINSTR_CC_STRICT";
constexpr const char *StaticVariable = "GPUINSTR_CC_STATIC_RUNTIME";

} // namespace

llvm::Error Options::parse(Command &Arguments) {
  const bool Builds = Goal == Task::Build;
  while (!Arguments.empty() && Arguments.front().rfind('-', 0) == 0) {
    const std::string Word = Arguments.front();
    Arguments.erase(Arguments.begin());
    if (Word == "--")
      break;
    if (Word == "--help" || Word == "-h")
      Help = true;
    else if (Word == "--version")
      Version = true;
    else if (Builds && Word == "--strict")
      Strict = true;
    else if (Builds && Word == "--static-runtime")
      StaticRuntime = true;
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
  setVariable(StrictVariable, Strict ? "1" : "0");
  setVariable(StaticVariable, StaticRuntime ? "1" : "0");
}

Options Options::fromEnvironment() {
  Options Inherited;
  Inherited.Goal = taskFrom(variable(TaskVariable));
  Inherited.Strict = variable(StrictVariable) == "1";
  Inherited.StaticRuntime = variable(StaticVariable) == "1";
  return Inherited;
}

} // namespace gpuinstr
