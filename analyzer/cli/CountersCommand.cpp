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
      for (const MetricFacts &Next : Found)
        Json.object([&] {
          writeFields(Json, {{"name", textValue(Next.Name)},
                             {"kind", Next.Kind},
                             {"unit", textValue(Next.Unit)},
                             {"passes", Next.Passes},
                             {"description", textValue(Next.Description)},
                             {"stands_for", textValue(Next.StandsFor)}});
        });
    });
  });
  llvm::outs() << '\n';
}

void printMetricsText(const std::string &Chip,
                      const std::vector<MetricFacts> &Found) {
  llvm::outs() << "Metrics of " << Chip << ". Each pass takes one launch.\n\n";
  for (const MetricFacts &Next : Found) {
    const std::string Kind =
        Next.Kind == llvm::StringRef("set") ? "a set" : Next.Unit;
    llvm::outs() << printable(Next.Name) << " ("
                 << (Kind.empty() ? "" : Kind + ", ")
                 << countOf(Next.Passes, "pass", "passes") << ")\n";
    printWrapped(llvm::outs(), "    ", Next.Description);
    if (!Next.StandsFor.empty())
      printWrapped(llvm::outs(), "    = ",
                   llvm::join(llvm::split(Next.StandsFor, ','), ", "));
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
