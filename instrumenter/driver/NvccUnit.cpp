#include "driver/NvccUnit.h"

#include "driver/UnitProbes.h"

#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/Regex.h"

#include <fstream>

namespace gpuinstr {
namespace {

namespace path = llvm::sys::path;

constexpr llvm::StringLiteral UnitSuffix = ".cudafe1.cpp";
constexpr llvm::StringLiteral PreprocessedSuffix = ".cpp4.ii";

/// The files of one source differ in their suffix, in a running number and,
/// with several architectures, in having one named.
std::string notePath(llvm::StringRef File, llvm::StringRef Suffix) {
  const std::string Stem = llvm::Regex("(tmpxft_[0-9a-f]+_[0-9a-f]+-)[0-9]+")
                               .sub("\\1", File.drop_back(Suffix.size()));
  return llvm::Regex("\\.compute_[0-9a-z]+$").sub("", Stem) + ".gpuinstr";
}

size_t indexOfSource(const HostCommand &Host) {
  return llvm::find_if(Host.arguments(),
                       [](const Argument &A) { return A.Is == Role::Source; }) -
         Host.arguments().begin();
}

/// The user's file, which the unit's first line marker names.
std::string sourceOf(const std::string &Unit) {
  std::string Marker;
  std::getline(std::ifstream(Unit), Marker);
  const llvm::StringRef Name =
      llvm::StringRef(Marker).split('"').second.rsplit('"').first;
  return Name.empty() ? Unit : Name.str();
}

} // namespace

bool compilesNvccUnit(const HostCommand &Host) {
  const Command Sources = Host.valuesOf(Role::Source);
  return Sources.size() == 1 &&
         llvm::StringRef(Sources[0]).ends_with(UnitSuffix) &&
         Host.makesHostCode() && !Host.links();
}

void noteNvccPreprocessing(const Compiler &Real, const HostCommand &Host) {
  const Command Outputs = Host.valuesOf(Role::Output);
  if (Outputs.size() == 1 && Host.has(Role::Source) &&
      llvm::StringRef(Outputs[0]).ends_with(PreprocessedSuffix))
    std::ofstream(notePath(Outputs[0], PreprocessedSuffix))
        << responseFileFor(Real.directCommand(
               joined(Host.preprocessing(Host.arguments()[indexOfSource(Host)]),
                      {"-dD"})));
}

UnitRequest nvccUnitRequest(HostTools &Tools) {
  const Argument &Source = Tools.Host.arguments()[indexOfSource(Tools.Host)];
  UnitRequest Request = Tools.requestFor(Source, Source.Value);
  Request.IsFromNvcc = true;
  const std::string Note = notePath(Source.Value, UnitSuffix);
  Request.MacroCommand = llvm::sys::fs::exists(Note)
                             ? expandResponseFiles({"@" + Note})
                             : Command();
  std::ignore = llvm::sys::fs::remove(Note);
  return Request;
}

bool compileNvccUnit(HostTools &Tools, std::vector<Shortfall> &Missed) {
  const HostCommand &Host = Tools.Host;
  const size_t Index = indexOfSource(Host);
  const Argument &Source = Host.arguments()[Index];
  const UnitRequest Request = nvccUnitRequest(Tools);
  llvm::Expected<UnitReport> Report = Tools.rewrite(Request);
  if (!Report) {
    Missed = {builtWithoutProbes(sourceOf(Source.Value), Report.takeError())};
    return false;
  }
  Missed = Report->Missed;
  if (!llvm::sys::fs::exists(Request.editedText(true)))
    return false;
  // The launch stubs are beside the original.
  const Command Edited = {Request.editedText(true)};
  const std::string Folder = path::parent_path(Source.Value).str();
  Command More = {"-iquote", Folder.empty() ? "." : Folder};
  const QuietOutcome First = Tools.runQuietly(
      joined(joined(Host.withOnly(Index, Edited), Tools.CompileFlags), More));
  if (!First.succeeded()) {
    Missed = {builtWithoutProbes(
        sourceOf(Source.Value),
        llvm::createStringError("the rewritten code does not compile: " +
                                First.firstError()))};
    return false;
  }
  const std::string Output = Tools.outputOf(Source);
  if (const std::string Bytes = readFile(Output); !Bytes.empty()) {
    const auto Again = withNeededTailCalls(Tools, Index, Edited, More, Bytes);
    if ((Again || !llvm::sys::fs::exists(Output)) &&
        llvm::errorToBool(replaceFile(Output, Again.value_or(Bytes))))
      return false;
  }
  // It warns when the plain text does, but the user should see the plain words.
  if (!First.Messages.empty())
    Tools.runPlain(Host.withOutput(Tools.Files.path("plain.o")));
  return true;
}

} // namespace gpuinstr
