#include "output/Labels.h"

#include "output/Text.h"
#include "symbols/ErrorNames.h"
#include "symbols/Names.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/Path.h"

namespace gpuinstr {
namespace {

size_t commonLength(llvm::StringRef A, llvm::StringRef B) {
  return std::mismatch(A.begin(), A.end(), B.begin(), B.end()).first -
         A.begin();
}

} // namespace

// A filter must not change what things are called.
Labels::Labels(const Profile &Part)
    : Run(Part.whole()),
      IsOneHost(llvm::all_of(Run.Processes,
                             [&](const Process &P) {
                               return P.Host == Run.Processes.front().Host;
                             })),
      IsOpenCL(llvm::any_of(Run.Rows,
                            [](const Row &R) { return R.Of.isOpenCL(); }) &&
               llvm::none_of(Run.Rows,
                             [](const Row &R) {
                               return R.Of.Means.Family == ApiFamily::Cuda;
                             })),
      Kernels(Run) {
  std::set<llvm::StringRef> Sources;
  for (const auto &Entry : Run.Locations)
    Sources.insert(Entry.second.Source);
  for (const auto &[Key, Place] : Run.DeviceLines)
    Sources.insert(Place.Source);
  // Sorting the reversed paths puts each path next to those that share the
  // longest suffix with it.
  std::vector<std::string> Backwards;
  Backwards.reserve(Sources.size());
  for (const std::string_view Source : Sources)
    Backwards.emplace_back(Source.rbegin(), Source.rend());
  llvm::sort(Backwards);
  for (size_t I = 0; I < Backwards.size(); ++I) {
    const std::string_view Own = Backwards[I];
    const size_t Shared = std::max(
        I ? commonLength(Own, Backwards[I - 1]) : 0,
        I + 1 < Backwards.size() ? commonLength(Own, Backwards[I + 1]) : 0);
    const std::string_view Kept = Own.substr(0, Own.find('/', Shared));
    ShortPaths[{Own.rbegin(), Own.rend()}] = {Kept.rbegin(), Kept.rend()};
  }
}

std::string Labels::file(const Location &Where) const {
  const auto Short = ShortPaths.find(Where.Source);
  if (!Where.Source.empty())
    return Short == ShortPaths.end() ? Where.Source : Short->second;
  return Where.Module.empty() ? "unknown" : Where.Module;
}

std::string Labels::place(const Location &Where) const {
  if (Where.Line)
    return file(Where) + ":" + std::to_string(Where.Line);
  return Where.Function.empty() ? file(Where)
                                : functionTitle(Where.Function) + "()";
}

std::string Labels::place(const Subject &Of) const {
  return Of.From ? place(Of.From->Where) : "several";
}

std::string Labels::stream(const Stream *Which) const {
  if (!Which)
    return "none";
  if (Run.Processes.size() == 1)
    return Which->name();
  const Process &Owner = *Which->Owner;
  return (Owner.Rank ? "rank " + std::to_string(*Owner.Rank)
                     : std::to_string(Owner.Pid)) +
         "/" + Which->name();
}

std::string Labels::deviceNumber(const Device &Which, bool WithHost) const {
  return (IsOneHost || !WithHost ? "" : Which.Host + " ") +
         (Which.Family == ApiFamily::Cuda ? "CUDA " : "OpenCL ") +
         std::to_string(Which.Ordinal);
}

std::string Labels::device(const Device *Which, bool WithHost) const {
  if (!Which)
    return "no one device";
  // A renumbered device also gets the start of its UUID, in the form that
  // `nvidia-smi -L` prints.
  return deviceNumber(*Which, WithHost) +
         (Which->IsRenumbered && !Which->Uuid.empty()
              ? " (GPU-" + Which->Uuid.substr(0, 8) + ")"
              : "") +
         ": " + Which->Name;
}

std::string Labels::what(const Subject &Of) {
  if (Of.Kind == GPUINSTR_KIND_COPY)
    return Of.Name.empty() ? "copy (direction unknown)" : "copy " + Of.Name;
  if (Of.Name.empty())
    return Of.Api.empty() ? kindName(Of.Kind.value_or(0)).str() : Of.Api;
  return Of.Name;
}

std::string Labels::node(const CallTree::Node &TreeNode) const {
  if (!TreeNode.Rows.empty())
    return what(TreeNode.Rows.front()->Of);
  return TreeNode.At.Function.empty() ? place(TreeNode.At)
                                      : withoutSignature(TreeNode.At.Function);
}

std::string Labels::function(const Location &Scope) {
  if (!Scope.Function.empty())
    return Scope.Function;
  return Scope.Source.empty() && !Scope.Module.empty() ? Scope.Module
                                                       : "unknown function";
}

std::string Labels::node(const FunctionTree::Node &TreeNode) const {
  return TreeNode.Of         ? title(*TreeNode.Of)
         : TreeNode.Function ? printable(function(*TreeNode.Function))
                             : "all";
}

std::string Labels::caller(const CallerShare &Share) {
  if (Share.Others)
    return countOf(Share.Others, "more caller", "more callers");
  return Share.At ? "from " + function(*Share.At->InFunction)
                  : "from no known caller";
}

std::string Labels::gathered(const RankedLine &Line) {
  const Location *Entry = Line.Whole.Of.From->entry();
  return countText(Line.Kernels) + " kernels of " +
         printable(Entry ? function(*Entry->InFunction) : "a library");
}

std::string Labels::detour(const RankedLine &Line) const {
  return Line.SoleCaller ? printable(" via " + place(Line.Whole.Of)) : "";
}

const NameSet *Labels::titlesLike(const Subject &Of) const {
  return Of.Kind == GPUINSTR_KIND_KERNEL && !Of.Name.empty() ? &Kernels.all()
                                                             : nullptr;
}

std::string Labels::title(const Subject &Of) const {
  if (titlesLike(Of))
    return Kernels.of(Of);
  if (Of.isMapping())
    return printable(llvm::StringRef(Of.Name).lower());
  return printable(Of.Label ? *Of.Label : what(Of));
}

std::string Labels::title(const Subject &Of, size_t Width) const {
  const NameSet *Among = titlesLike(Of);
  return Among ? Among->fitted(title(Of), Width) : truncated(title(Of), Width);
}

std::string Labels::call(const Subject &Of) {
  if (Of.Kind == GPUINSTR_KIND_RANGE || Of.Api.empty())
    return what(Of);
  if (Of.Kind != GPUINSTR_KIND_KERNEL || Of.Name.empty())
    return Of.Api;
  return "launch " + withoutSignature(Of.Name);
}

std::string Labels::process(const Process &Which) const {
  return (Which.Rank ? "rank " + std::to_string(*Which.Rank) + ", " : "") +
         llvm::sys::path::filename(Which.Program).str() + " " +
         std::to_string(Which.Pid) + (IsOneHost ? "" : " on " + Which.Host);
}

std::string errorText(int64_t Status, llvm::StringRef Api) {
  const llvm::StringRef Name = errorName(Api, Status);
  return "error " + std::to_string(Status) +
         (Name.empty() ? "" : " (" + Name.str() + ")");
}

} // namespace gpuinstr
