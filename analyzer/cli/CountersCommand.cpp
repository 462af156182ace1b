#include "cli/Commands.h"
#include "cli/Metrics.h"
#include "cli/doctor/Checks.h"
#include "output/Fields.h"
#include "output/Text.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Format.h"

namespace gpuinstr {
namespace {

void printMetricsJson(const std::string &Chip,
                      const std::vector<MetricFacts> &Found) {
  llvm::json::OStream Json(llvm::outs(), 2);
  Json.object([&] {
    Json.attribute("format_version", 1);
    Json.attribute("chip", Chip);
    Json.attributeArray("metrics", [&] {
      for (const MetricFacts &Metric : Found)
        Json.object([&] {
          writeFields(Json, {{"name", textValue(Metric.Name)},
                             {"kind", Metric.Kind},
                             {"unit", textValue(Metric.Unit)},
                             {"passes", Metric.Passes},
                             {"description", textValue(Metric.Description)},
                             {"stands_for", textValue(Metric.StandsFor)}});
        });
    });
  });
  llvm::outs() << '\n';
}

void printMetricsText(const std::string &Chip,
                      const std::vector<MetricFacts> &Found) {
  llvm::outs() << "Metrics of " << Chip << ". Each pass takes one launch.\n\n";
  for (const MetricFacts &Metric : Found) {
    const std::string Kind =
        Metric.Kind == llvm::StringRef("set") ? "a set" : Metric.Unit;
    llvm::outs() << printable(Metric.Name) << " ("
                 << (Kind.empty() ? "" : Kind + ", ")
                 << countOf(Metric.Passes, "pass", "passes") << ")\n";
    printWrapped(llvm::outs(), "    ", Metric.Description);
    if (!Metric.StandsFor.empty())
      printWrapped(llvm::outs(), "    = ",
                   llvm::join(llvm::split(Metric.StandsFor, ','), ", "));
  }
}

} // namespace

int countersCommand(const CountersOptions &Options) {
  MetricSearch Search{Options.Chip, Options.Words,
                      Options.All || !Options.Words.empty()};
  llvm::Expected<std::vector<MetricFacts>> Found = searchMetrics(Search);
  if (!Found)
    return fail(llvm::toString(Found.takeError()));
  if (Found->empty())
    return fail(Search.Chip + " has no metric with '" +
                llvm::join(Options.Words, "' and '") +
                "' in its name or description");
  if (const std::string Caveat = findCupti().Fit.Caveat; !Caveat.empty())
    llvm::errs() << "gpuinstr: warning: " << Caveat << '\n';
  if (Options.Format == "json")
    printMetricsJson(Search.Chip, *Found);
  else
    printMetricsText(Search.Chip, *Found);
  if (Options.Format == "text" && !Search.WithBaseNames)
    llvm::outs() << "\nNsight Compute's thousands of metrics work too: search "
                    "them with a word, or list them with --all.\n";
  return checkOutput(llvm::outs());
}

} // namespace gpuinstr
