#include "cli/Options.h"

#include "contract/OpenCLPeaks.h"
namespace gpuinstr {
namespace {

void addReportOptions(CLI::App &To, ReportOptions &Options) {
  To.add_option("--by", Options.By, "What a row stands for")
      ->check(CLI::IsMember(groupingChoices()))
      ->capture_default_str();
  To.add_option("--tree", Options.Tree,
                "Show functions as a tree, each with the time of all it calls")
      ->check(CLI::IsMember({"top-down", "bottom-up"}));
  To.add_flag("--spread", Options.Spread,
              "Show each row's first call, median and 95th percentile");
  To.add_flag("--critical-path", Options.CriticalPath,
              "Divide the wall time among the lines that the run waited for");
  To.add_option("--format", Options.Format, "The report's format")
      ->check(CLI::IsMember({"text", "json", "csv"}))
      ->capture_default_str();
  To.add_flag("--events", Options.Events,
              "List every kernel, copy and memset, in order of time");
  To.add_flag("--calls", Options.Calls,
              "List every call on the host, in order of time");
  To.add_option("--top", Options.Top, "Rows in each text table; 0 shows all")
      ->check(CLI::Range(0, 1'000'000'000).description(""))
      ->capture_default_str();
}

using TypedValues = std::vector<std::pair<std::string, std::string>>;

/// Adds an option that may be repeated, and keeps the order of its values.
CLI::Option *addRepeatable(CLI::App &To, TypedValues &Into, const char *Name,
                           const char *Value, const char *Help) {
  return To
      .add_option_function<std::string>(
          Name,
          [&Into, Name](const std::string &Text) {
            Into.emplace_back(Name, Text);
          },
          Help)
      ->type_name(Value)
      ->trigger_on_parse()
      ->check([](const std::string &Text) {
        return Text.empty() ? "the value is empty" : "";
      });
}

void addOwners(CLI::App &To, ReadingOptions &Options) {
  addRepeatable(To, Options.Owners, "--framework", "CODE",
                "Look through this namespace, folder or file, to its callers");
  addRepeatable(To, Options.Owners, "--user-code", "CODE",
                "Treat this framework, namespace, folder or file as your own");
}

void addReading(CLI::App &To, ReadingOptions &Options) {
  addOwners(To, Options);
  const auto Add = [&](const char *Name, const char *Value, const char *Help) {
    return addRepeatable(To, Options.Filters, Name, Value, Help)
        ->group("Filters");
  };
  const auto CheckMoment = [](const std::string &Text) {
    return parseMoment(Text)
               ? ""
               : "'" + Text + "' is not a time, such as 250ms or 1.5s";
  };
  Add("--kernel", "NAME",
      "Only kernels with this name or label, or a part of it");
  Add("--file", "FILE[:LINE]",
      "Only calls made in or through this file or folder");
  Add("--range", "NAME", "Only calls inside this range");
  Add("--rank", "LIST", "Only these ranks, as in 0,4-7");
  Add("--device", "DEVICE", "Only work on the device with this number or name");
  Add("--from", "TIME", "Only calls from this time on, as in 250ms or 1.5s")
      ->check(CheckMoment);
  Add("--to", "TIME", "Only calls before this time")->check(CheckMoment);
  Add("--warm-up", "N",
      "Leave out the first N calls of each call path, or N instances of "
      "--range")
      ->check(CLI::Range(0, 1'000'000'000).description(""));
}

void addPath(CLI::App &To, std::string &Path) {
  To.add_option("PATH", Path,
                "A run's folder, one recording, or the id of a running process "
                "(default: the newest run)");
}

} // namespace

CLI::App *addAdvise(CLI::App &Tool, AdviseOptions &Options) {
  CLI::App *Advise = Tool.add_subcommand(
      "advise", "Say what to change, at which line, and what it would save");
  Advise->add_option("--format", Options.Format, "The findings' format")
      ->check(CLI::IsMember({"text", "json", "sarif"}))
      ->capture_default_str();
  addReading(*Advise, Options.Reading);
  addPath(*Advise, Options.Path);
  Advise->footer(
      "Examples:\n  gpuinstr advise\n  gpuinstr run --metrics advice "
      "-- ./a.out && gpuinstr advise\n"
      "  gpuinstr advise --format sarif > advice.sarif");
  return Advise;
}

CLI::App *addWhatIf(CLI::App &Tool, WhatIfOptions &Options) {
  CLI::App *WhatIf = Tool.add_subcommand(
      "whatif", "Predict the wall time after a change, by replaying the run");
  const auto Add = [&](const char *Name, const char *Value, const char *Help) {
    addRepeatable(*WhatIf, Options.Changes, Name, Value, Help)
        ->group("Changes");
  };
  Add("--faster", "LINE=N",
      "This line's work, or else its call, is N times as fast");
  Add("--faster-host", "LINE=N",
      "The host code after this line is N times as fast");
  Add("--remove", "LINE", "This line's work, call or wait is gone");
  Add("--pin", "LINE", "This line's copies use pinned memory");
  Add("--overlap", "LINE[=PIECES]",
      "This line's copies go in pieces (4 by default), beside the kernels");
  Add("--graph", "LINE", "These lines' calls are one launch of a graph");
  WhatIf->add_option("--format", Options.Format, "The result's format")
      ->check(CLI::IsMember({"text", "json"}))
      ->capture_default_str();
  addOwners(*WhatIf, Options.Reading);
  addPath(*WhatIf, Options.Path);
  WhatIf->footer("A LINE is FILE:NUMBER, or FILE:FIRST-LAST.\n\nExamples:\n"
                 "  gpuinstr whatif --faster a.cu:49=2\n"
                 "  gpuinstr whatif --remove a.cu:51 --graph a.cu:45-50");
  return WhatIf;
}

CLI::App *addAnnotate(CLI::App &Tool, AnnotateOptions &Options) {
  CLI::App *Annotate = Tool.add_subcommand(
      "annotate", "Print the source, with its figures in the margin");
  Annotate
      ->add_option("-C,--context", Options.Context,
                   "Show only N lines around those with figures")
      ->check(CLI::Range(0, 1'000'000'000).description(""))
      ->type_name("N");
  Annotate
      ->add_option("--format", Options.Format,
                   "pprof is for editors and viewers that read it")
      ->check(CLI::IsMember({"text", "pprof"}))
      ->capture_default_str();
  Annotate->add_option("-o,--output", Options.Output, "The file, for pprof")
      ->type_name("OUT");
  Annotate->add_option(
      "FILE", Options.File,
      "A source file, or a copy of it (default: all that have figures)");
  addReading(*Annotate, Options.Reading);
  addPath(*Annotate, Options.Path);
  Annotate->footer("Examples:\n  gpuinstr annotate solver.cu\n  gpuinstr "
                   "annotate -C 2 results/run1");
  return Annotate;
}

CLI::App *addCounters(CLI::App &Tool, CountersOptions &Options) {
  CLI::App *Counters = Tool.add_subcommand(
      "counters", "List and search the metrics that --metrics takes");
  Counters
      ->add_option("--chip", Options.Chip, "As GH100; then no GPU is needed")
      ->type_name("CHIP");
  Counters->add_flag("--all", Options.All, "List Nsight Compute's metrics too");
  Counters->add_option("--format", Options.Format, "The list's format")
      ->check(CLI::IsMember({"text", "json"}))
      ->capture_default_str();
  Counters->add_option("WORDS", Options.Words,
                       "Each must be in a metric's name or description");
  Counters->footer("Examples:\n  gpuinstr counters\n  gpuinstr counters --chip "
                   "GH100 dram read");
  return Counters;
}

CLI::App *addDiff(CLI::App &Tool, DiffOptions &Options) {
  CLI::App *Diff = Tool.add_subcommand(
      "diff", "Show what got slower or faster, and fail on a regression");
  Diff->add_option("PATHS", Options.Before,
                   "Two sides; a folder of runs counts as all of them")
      ->required();
  Diff->add_option("--against", Options.After,
                   "The second side, if each has several paths")
      ->type_name("PATH");
  Diff->add_option_function<std::string>(
          "--fail-above",
          [&](const std::string &Text) { Options.FailAbove = Text; },
          "Exit with 1 if a line's GPU time, or the total, grew by more")
      ->type_name("N%");
  Diff->add_flag("--with-host", Options.WithHost,
                 "Fail on host times and wall time too");
  Diff->add_option("--format", Options.Format, "The comparison's format")
      ->check(CLI::IsMember({"text", "json", "markdown"}))
      ->capture_default_str();
  Diff->add_option("--top", Options.Top, "Lines to show; 0 shows all")
      ->check(CLI::Range(0, 1'000'000'000).description(""))
      ->capture_default_str();
  addReading(*Diff, Options.Reading);
  Diff->footer(
      "Any error gives status 2.\n\nExamples:\n  gpuinstr diff before after\n"
      "  gpuinstr diff --fail-above 10% main/* --against branch/*");
  return Diff;
}

CLI::App *addDoctor(CLI::App &Tool) {
  return Tool
      .add_subcommand("doctor", "Say what works here, and how to mend the rest")
      ->footer("Exits with 1 if neither CUDA nor OpenCL can be profiled.");
}

CLI::App *addPeaks(CLI::App &Tool, bool &IsForRuntime) {
  CLI::App *Peaks = Tool.add_subcommand(
      "peaks", "Measure the OpenCL devices' peak rates, and remember them");
  Peaks->add_flag(opencl::PeaksOption, IsForRuntime)->group("");
  return Peaks;
}

CLI::App *addExport(CLI::App &Tool, ExportOptions &Options) {
  CLI::App *Export =
      Tool.add_subcommand("export", "Write a run in another tool's format");
  Export->add_option("--format", Options.Format, "The format")
      ->check(CLI::IsMember(exportChoices()))
      ->required();
  Export
      ->add_option("-o,--output", Options.Output,
                   "A file, or for otf2, tau and tau-trace a folder; - is "
                   "standard output")
      ->type_name("OUT")
      ->required();
  addReading(*Export, Options.Reading);
  addPath(*Export, Options.Path);
  Export->footer(
      "Examples:\n  gpuinstr export --format perfetto -o run.pftrace\n"
      "  gpuinstr export --format tau -o profiles && paraprof profiles\n"
      "  gpuinstr export --format folded -o - | flamegraph.pl > flame.svg");
  return Export;
}

CLI::App *addHtml(CLI::App &Tool, HtmlOptions &Options) {
  CLI::App *Html = Tool.add_subcommand(
      "html", "Write one page with a timeline, tables and source");
  Html->add_option("-o,--output", Options.Output,
                   "The page; - is standard output")
      ->type_name("FILE")
      ->required();
  Html->add_flag("--no-source", Options.NoSource,
                 "Leave the text of the sources out");
  Html->add_option("--max-events", Options.MostEvents,
                   "Past this many, short events are shown in groups")
      ->check(CLI::Range(100, 20'000'000).description(""))
      ->type_name("N")
      ->capture_default_str();
  Html->add_option_function<std::pair<double, double>>(
          "--between",
          [&](const std::pair<double, double> &Times) {
            Options.Between = Times;
          },
          "Put only this part on the timeline, in ms from the start")
      ->type_name("FROM TO");
  addReading(*Html, Options.Reading);
  addPath(*Html, Options.Path);
  Html->footer("Examples:\n  gpuinstr html -o run.html\n"
               "  gpuinstr html --no-source --between 500 750 -o part.html "
               "results/run1");
  return Html;
}

CLI::App *addMerge(CLI::App &Tool, MergeOptions &Options) {
  CLI::App *Merge = Tool.add_subcommand(
      "merge", "Make one file of a run, which every command reads");
  Merge->add_option("-o,--output", Options.Output, "The merged file")
      ->type_name("FILE")
      ->required();
  Merge->add_flag("--no-events", Options.NoEvents, "Keep the totals only");
  Merge->add_flag("--alone", Options.Alone,
                  "Start no MPI, although a launcher has started this");
  Merge
      ->add_option("--mpi", Options.MpiLibrary,
                   "Under mpirun, the MPI library, if it is not found")
      ->type_name("LIBRARY");
  Merge->add_option(
      "PATHS", Options.Paths,
      "Runs' folders, recordings and merged files (default: the newest run)");
  Merge->footer("Under mpirun or srun the ranks share the work.\n\nExamples:\n "
                " gpuinstr merge -o job.gpuinstr\n"
                "  mpirun -n 64 gpuinstr merge -o job.gpuinstr results/run1");
  return Merge;
}

CLI::App *addReport(CLI::App &Tool, ReportOptions &Options, std::string &Path) {
  CLI::App *Report = Tool.add_subcommand(
      "report", "Show time, bytes and counts by source line");
  addReportOptions(*Report, Options);
  Report->add_flag("--list-figures", Options.ListFigures,
                   "Explain every field of JSON and CSV, and read no run");
  addReading(*Report, Options.Reading);
  addPath(*Report, Path);
  Report->footer("Examples:\n"
                 "  gpuinstr report\n"
                 "  gpuinstr report --tree top-down\n"
                 "  gpuinstr report --range step --warm-up 2 --spread\n"
                 "  gpuinstr report --format json results/run1 > run1.json");
  return Report;
}

CLI::App *addRun(CLI::App &Tool, RunOptions &Options, ReportOptions &Report) {
  CLI::App *Run = Tool.add_subcommand(
      "run", "Run a program, then print its report on standard error");
  Run->add_option("-o,--output", Options.Output, "The run's folder")
      ->type_name("FOLDER");
  addSettings(*Run, Options);
  Run->add_flag_callback(
      "--print-gpu-trace", [&Report] { Report.Events = true; }, "As --events");
  Run->add_flag_callback(
      "--print-api-trace", [&Report] { Report.Calls = true; }, "As --calls");
  Run->add_flag_callback(
      "--csv", [&Report] { Report.Format = "csv"; }, "As --format csv");
  Run->add_option("--log-file", Options.LogFile,
                  "Write the report here; - is standard output. It may have "
                  "%p, %h and %q{VARIABLE}")
      ->type_name("FILE");
  addReportOptions(*Run, Report);
  addOwners(*Run, Report.Reading);
  Run->footer(
      "The program and its arguments follow the options. gpuinstr exits "
      "as the program did.\n\nExamples:\n"
      "  gpuinstr run -- ./a.out input.dat\n"
      "  gpuinstr run --metrics memory,ipc --kernels solve -- ./a.out\n"
      "  gpuinstr run --format csv --log-file times.csv -- ./a.out");
  return Run;
}

CLI::App *addStart(CLI::App &Tool, StartStopOptions &Options) {
  CLI::App *Start =
      Tool.add_subcommand("start", "Start to record a running program");
  Start
      ->add_option_function<std::string>(
          "--duration",
          [&](const std::string &Text) { Options.Duration = Text; },
          "Stop again after this long")
      ->type_name("SECONDS");
  addPath(*Start, Options.Target);
  Start->footer("Example:\n  gpuinstr run --wait -- ./a.out &\n"
                "  gpuinstr start --duration 10 $!");
  return Start;
}

CLI::App *addStop(CLI::App &Tool, StartStopOptions &Options) {
  CLI::App *Stop = Tool.add_subcommand(
      "stop", "Stop recording a running program, and let it run on");
  addPath(*Stop, Options.Target);
  Stop->footer("Example:\n  gpuinstr stop 4711 && gpuinstr report 4711");
  return Stop;
}

CLI::App *addTop(CLI::App &Tool, TopOptions &Options) {
  CLI::App *Top = Tool.add_subcommand(
      "top", "Watch a running program's lines, and its GPUs' clocks and power");
  Top->add_option("--interval", Options.Seconds, "The seconds between readings")
      ->check([](const std::string &Text) {
        return CLI::Range(0.05, 86400.0)(Text).empty()
                   ? ""
                   : "it takes 0.05 to 86400 seconds, and not " + Text;
      })
      ->type_name("SECONDS")
      ->capture_default_str();
  Top->add_option("-n,--count", Options.Count, "End after this many readings")
      ->check(CLI::Range(1, 1'000'000'000).description(""))
      ->type_name("N");
  Top->add_option("--format", Options.Format, "The readings' format")
      ->check(CLI::IsMember({"text", "prometheus"}))
      ->capture_default_str();
  Top->add_option("-o,--output", Options.Output,
                  "Replace this file with each reading")
      ->type_name("FILE");
  Top->add_option("--top", Options.Top, "Lines in the table; 0 shows all")
      ->check(CLI::Range(0, 1'000'000'000).description(""))
      ->capture_default_str();
  addOwners(*Top, Options.Reading);
  addPath(*Top, Options.Target);
  Top->footer(
      "Examples:\n  gpuinstr top 4711\n"
      "  gpuinstr top --format prometheus --interval 15 -o textfiles/job.prom");
  return Top;
}

CLI::App *addBuild(CLI::App &Tool, BuildOptions &Options) {
  CLI::App *Build = Tool.add_subcommand(
      "build", "Run a build with the compilers on PATH wrapped by gpuinstr-cc");
  Build->add_flag("--strict", Options.Strict, "As for gpuinstr-cc");
  Build->add_flag("--kernel-probes", Options.KernelProbes,
                  "As for gpuinstr-cc");
  Build->add_flag("--static-runtime", Options.StaticRuntime,
                  "As for gpuinstr-cc");
  Build->add_option("--select", Options.SelectFile, "As for gpuinstr-cc")
      ->type_name("FILE");
  Build->footer("The build's command follows the options.\n\nExamples:\n"
                "  gpuinstr build -- make -j8\n"
                "  gpuinstr build -- sh -c './configure && make'");
  return Build;
}

} // namespace gpuinstr
