// The subcommands of gpuinstr. Each returns its exit status.
#ifndef GPUINSTR_ANALYZER_CLI_COMMANDS_H
#define GPUINSTR_ANALYZER_CLI_COMMANDS_H

#include "cli/Reading.h"
#include "support/Subprocess.h"

#include "llvm/ADT/STLFunctionalExtras.h"
#include "llvm/Support/raw_ostream.h"

#include <map>
#include <optional>

namespace gpuinstr {

constexpr int Failure = 1;
constexpr int UsageError = 2;

/// Prints one line on standard error, and returns Status.
int fail(const std::string &Message, int Status = Failure);

/// Flushes Out, and fails if any of it could not be written.
int checkOutput(llvm::raw_fd_ostream &Out);

/// Prints the caveats on standard error, for output formats that have no place
/// for them.
void printCaveats(const Profile &Run, const std::vector<std::string> &Caveats);

struct ReportOptions {
  std::string By = "line";
  std::string Format = "text";
  bool Events = false;
  bool Calls = false;
  size_t Top = 20;
  bool ListFigures = false;
  /// "top-down", "bottom-up" or empty.
  std::string Tree;
  bool Spread = false;
  bool CriticalPath = false;
  ReadingOptions Reading;
};

std::optional<std::string> whyRefused(const ReportOptions &Options);

int printReport(const RunFiles &Run, const ReportOptions &Options,
                llvm::raw_fd_ostream &Out);
int reportCommand(const std::string &Path, const ReportOptions &Options);

struct RunOptions {
  std::string Output;
  /// The GPUINSTR_* variables that options stand for.
  std::map<std::string, std::string> Variables;
  std::string LogFile;
  Command Program;
};
Outcome failToStart(const Command &Program, const Outcome &Result);

Outcome runCommand(const RunOptions &Options, const ReportOptions &Report);

struct BuildOptions {
  bool Strict = false;
  bool KernelProbes = false;
  bool StaticRuntime = false;
  std::string SelectFile;
  Command Build;
};
Outcome buildCommand(const BuildOptions &Options);

struct AdviseOptions {
  std::string Format = "text";
  std::string Path;
  ReadingOptions Reading;
};
int adviseCommand(const AdviseOptions &Options);

struct WhatIfOptions {
  /// Each option that names a change, with a value of it, as they were typed.
  std::vector<std::pair<std::string, std::string>> Changes;
  std::string Format = "text";
  std::string Path;
  ReadingOptions Reading;
};
int whatIfCommand(const WhatIfOptions &Options);

struct AnnotateOptions {
  std::string File;
  std::string Path;
  /// The number of lines to show around each line with figures. A negative
  /// number shows every line.
  int Context = -1;
  std::string Format = "text";
  std::string Output;
  ReadingOptions Reading;
};
int annotateCommand(AnnotateOptions Options);

struct CountersOptions {
  std::string Chip;
  std::string Format = "text";
  std::vector<std::string> Words;
  bool All = false;
};
int countersCommand(const CountersOptions &Options);

struct DiffOptions {
  std::vector<std::string> Before;
  std::vector<std::string> After;
  std::optional<std::string> FailAbove;
  bool WithHost = false;
  std::string Format = "text";
  size_t Top = 20;
  ReadingOptions Reading;
};
int diffCommand(DiffOptions Options);

struct ExportOptions {
  std::string Format;
  std::string Output;
  std::string Path;
  ReadingOptions Reading;
};
int exportCommand(const ExportOptions &Options);
/// The values that `gpuinstr export --format` takes.
std::vector<std::string> exportChoices();

struct HtmlOptions {
  std::string Output;
  std::string Path;
  bool NoSource = false;
  size_t MostEvents = 1'500'000;
  /// The start and end of the timeline, in milliseconds from the start of the
  /// run.
  std::optional<std::pair<double, double>> Between;
  ReadingOptions Reading;
};
int htmlCommand(const HtmlOptions &Options);

struct MergeOptions {
  std::string Output;
  std::vector<std::string> Paths;
  bool NoEvents = false;
  bool Alone = false;
  std::string MpiLibrary;
};
int mergeCommand(const MergeOptions &Options);

struct StartStopOptions {
  /// A process id, or a path as for a report.
  std::string Target;
  std::optional<std::string> Duration;
};
int startOrStopCommand(bool Starts, const StartStopOptions &Options);

struct TopOptions {
  std::string Target;
  std::string Format = "text";
  std::string Output;
  double Seconds = 2;
  /// How many readings to show; 0 goes on until the run ends.
  uint64_t Count = 0;
  size_t Top = 15;
  ReadingOptions Reading;
};
int topCommand(const TopOptions &Options);

int doctorCommand();
int peaksCommand(bool IsForRuntime);

/// The values that --by takes.
std::vector<std::string> groupingChoices();

} // namespace gpuinstr

#endif
