// Advice as our own JSON, and as SARIF 2.1.0.
#include "output/Fields.h"
#include "output/Text.h"
#include "output/advice/AdviceReport.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"

namespace gpuinstr {
namespace {

using llvm::json::Array;
using llvm::json::Object;
using llvm::json::Value;

std::string uriOf(llvm::StringRef Path) {
  std::string Uri = Path.starts_with("/") ? "file://" : "";
  for (const char C : Path)
    Uri += llvm::isAlnum(C) || llvm::StringRef("/-._~").contains(C)
               ? std::string(1, C)
               : "%" + llvm::toHex(llvm::StringRef(&C, 1));
  return Uri;
}

/// In SARIF's plain text, brackets make a link and braces a placeholder.
Object messageOf(const std::string &Text) {
  std::string Escaped;
  for (const char C : validUtf8(Text)) {
    if (C == '[' || C == ']' || C == '\\')
      Escaped += '\\';
    Escaped.append(C == '{' || C == '}' ? 2 : 1, C);
  }
  return Object{{"text", Escaped}};
}

/// Sites such as GitHub need paths relative to the project's root. The working
/// folder is assumed to be that root.
Array locationsOf(llvm::StringRef Path, unsigned Line,
                  const std::string &Folder) {
  Object Artifact;
  if (Path.consume_front(Folder))
    Artifact["uriBaseId"] = "SRCROOT";
  Artifact["uri"] = uriOf(Path);
  Array List;
  List.push_back(Object{
      {"physicalLocation", Object{{"artifactLocation", std::move(Artifact)},
                                  {"region", Object{{"startLine", Line}}}}}});
  return List;
}

bool hasLine(const Location *Where) {
  return Where && Where->Line && !Where->Source.empty();
}

/// Always returns a location, because GitHub rejects the whole SARIF file if
/// any result has none.
Array primaryLocations(const Finding &Found, const std::string &Folder) {
  const Location &Own = Found.where();
  std::vector<const Location *> Choices = {&Own};
  for (const Location &Caller : llvm::reverse(Found.Of.From->Path))
    Choices.push_back(&Caller);
  Choices.push_back(Found.Related);
  if (const auto Best = llvm::find_if(Choices, hasLine); Best != Choices.end())
    return locationsOf((*Best)->Source, (*Best)->Line, Folder);
  const std::string &File = Own.Source.empty() ? Own.Module : Own.Source;
  return locationsOf(File.empty() ? "unknown" : File, 1, Folder);
}

const char *levelOf(const Rule &Which) {
  return Which.IsFault ? "warning" : "note";
}

Object resultOf(const WordedFinding &Found, const std::string &Folder) {
  std::string Text = Found.Summary + ". " + Found.Evidence + " " + Found.Change;
  if (Found.SavingNs)
    Text += " That would save about " + durationText(Found.SavingNs) + ".";
  const Location *Related =
      Found.Instead ? &Found.Of.From->Where : Found.Related;
  return Object{{"ruleId", Found.rule().Name},
                {"ruleIndex", Found.Facts.index()},
                {"level", levelOf(Found.rule())},
                {"message", messageOf(Text)},
                {"locations", primaryLocations(Found, Folder)},
                {"relatedLocations",
                 hasLine(Related)
                     ? locationsOf(Related->Source, Related->Line, Folder)
                     : Array()},
                {"properties", Object{{"at_stake_ns", Found.AtStakeNs},
                                      {"saving_ns", Found.SavingNs}}}};
}

} // namespace

void printAdviceJson(const WordedVerdict &Said, llvm::raw_ostream &Out) {
  llvm::json::OStream Json(Out, 2);
  Json.object([&] {
    Json.attribute("format_version", 1);
    Json.attributeArray("findings", [&] {
      for (const WordedFinding &Found : Said.Findings)
        Json.object([&] {
          const Location *Related =
              Found.Instead ? &Found.Of.From->Where : Found.Related;
          writeFields(Json, {{"rule", Found.rule().Name},
                             {"severity",
                              Found.rule().IsFault ? "warning" : "advice"}});
          writeFields(Json, fieldsOf(Found.where()));
          writeFields(
              Json,
              {{"api", textValue(Found.Of.Api)},
               {"name", textValue(Found.Of.Name)},
               {"summary", textValue(Found.Summary)},
               {"evidence", textValue(Found.Evidence)},
               {"change", textValue(Found.Change)},
               {"at_stake_ns", Found.AtStakeNs},
               {"saving_ns", Found.SavingNs},
               {"saving_is_wall_time", Found.IsReplayed},
               {"limiter", textValue(Found.Limit ? Found.Limit->name() : "")},
               {"related",
                Related ? Value(objectOf(fieldsOf(*Related))) : nullptr}});
          Json.attributeArray("also_at", [&] {
            for (const Location *Place : Found.AlsoAt)
              Json.value(objectOf(fieldsOf(*Place)));
          });
        });
    });
    Json.attributeArray("kernels", [&] {
      for (const KernelVerdict &Own : Said.Kernels)
        Json.value(objectOf(fieldsOf(Own.Of.From->Where) +
                            Fields{{"name", textValue(Own.Of.Name)},
                                   {"device_ns", Own.Ns},
                                   {"limiter", Own.Limit.name()},
                                   {"busiest", Own.Limit.Resource},
                                   {"busiest_share", Own.Limit.Share},
                                   {"is_estimate", Own.Limit.IsEstimate}}));
    });
    Json.attributeArray("notes", [&] {
      for (const std::string &Note : Said.Notes)
        Json.value(textValue(Note));
    });
  });
  Out << '\n';
}

void printAdviceSarif(const WordedVerdict &Said, llvm::raw_ostream &Out) {
  llvm::SmallString<256> Current;
  std::ignore = llvm::sys::fs::current_path(Current);
  const std::string Folder = Current.str().rtrim('/').str() + "/";
  Array Described;
  for (const Rule &Which : Rules)
    Described.push_back(
        Object{{"id", Which.Name},
               {"shortDescription", messageOf(Which.Description)},
               {"defaultConfiguration", Object{{"level", levelOf(Which)}}}});
  Array Results;
  for (const WordedFinding &Found : Said.Findings)
    Results.push_back(resultOf(Found, Folder));
  Array Notes;
  for (const std::string &Note : Said.Notes)
    Notes.push_back(Object{{"level", "note"}, {"message", messageOf(Note)}});
  Array Invocations;
  Invocations.push_back(
      Object{{"executionSuccessful", true},
             {"toolExecutionNotifications", std::move(Notes)}});
  Array Runs;
  Runs.push_back(Object{
      {"tool", Object{{"driver", Object{{"name", "gpuinstr"},
                                        {"version", GPUINSTR_VERSION},
                                        {"rules", std::move(Described)}}}}},
      {"originalUriBaseIds",
       Object{{"SRCROOT", Object{{"uri", uriOf(Folder)}}}}},
      {"invocations", std::move(Invocations)},
      {"results", std::move(Results)}});
  llvm::json::OStream(Out, 2).value(
      Object{{"version", "2.1.0"}, {"runs", std::move(Runs)}});
  Out << '\n';
}

} // namespace gpuinstr
