// Each function adds one subcommand, with its options and help text.
#ifndef GPUINSTR_ANALYZER_CLI_OPTIONS_H
#define GPUINSTR_ANALYZER_CLI_OPTIONS_H

#include "cli/Commands.h"

#include <CLI/CLI.hpp>

namespace gpuinstr {

CLI::App *addAdvise(CLI::App &Tool, AdviseOptions &Options);
CLI::App *addWhatIf(CLI::App &Tool, WhatIfOptions &Options);
CLI::App *addAnnotate(CLI::App &Tool, AnnotateOptions &Options);
CLI::App *addCounters(CLI::App &Tool, CountersOptions &Options);
CLI::App *addDiff(CLI::App &Tool, DiffOptions &Options);
CLI::App *addDoctor(CLI::App &Tool);
CLI::App *addPeaks(CLI::App &Tool, bool &IsForRuntime);
CLI::App *addExport(CLI::App &Tool, ExportOptions &Options);
CLI::App *addHtml(CLI::App &Tool, HtmlOptions &Options);
CLI::App *addMerge(CLI::App &Tool, MergeOptions &Options);
CLI::App *addReport(CLI::App &Tool, ReportOptions &Options, std::string &Path);
CLI::App *addRun(CLI::App &Tool, RunOptions &Options, ReportOptions &Report);
CLI::App *addStart(CLI::App &Tool, StartStopOptions &Options);
CLI::App *addStop(CLI::App &Tool, StartStopOptions &Options);
CLI::App *addTop(CLI::App &Tool, TopOptions &Options);
CLI::App *addBuild(CLI::App &Tool, BuildOptions &Options);

/// Adds the options of `gpuinstr run` that stand for GPUINSTR_* variables.
void addSettings(CLI::App &Run, RunOptions &Options);

} // namespace gpuinstr

#endif
