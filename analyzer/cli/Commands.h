// The subcommands of gpuinstr. Each returns its exit status.
#ifndef GPUINSTR_ANALYZER_CLI_COMMANDS_H
#define GPUINSTR_ANALYZER_CLI_COMMANDS_H

#include "gpuinstr/Subprocess.h"

#include "llvm/Support/raw_ostream.h"

namespace gpuinstr {

constexpr int Failure = 1;
constexpr int UsageError = 2;

/// Prints one line on standard error, and returns Status.
int fail(const std::string &Message, int Status = Failure);

struct ReportOptions {
  std::string By = "line";
  std::string Format = "text";
  bool Events = false;
  size_t Top = 20;
};

struct RunFiles;
int printReport(const RunFiles &Run, const ReportOptions &Options,
                llvm::raw_fd_ostream &Out);
int reportCommand(const std::string &Path, const ReportOptions &Options);

struct RunOptions {
  std::string Output;
  std::string Mode;
  std::string LogFile;
  Command Program;
};
Outcome failToStart(const Command &Program, const Outcome &Result);

Outcome runCommand(const RunOptions &Options, const ReportOptions &Report);

struct BuildOptions {
  bool Strict = false;
  bool StaticRuntime = false;
  std::string SelectFile;
  Command Build;
};
Outcome buildCommand(const BuildOptions &Options);

int doctorCommand();

/// The values that --by takes.
std::vector<std::string> groupingChoices();

} // namespace gpuinstr

#endif
