// Adds meanings to recordings from gpuinstr's first release, which stored only
// the functions' names.
#include "recording/Decode.h"

#include "contract/ApiMeanings.h"

namespace gpuinstr {
namespace {

uint8_t directionNamed(std::string_view Name) {
  const auto *Known =
      std::find(DirectionNames.begin(), DirectionNames.end(), Name);
  return Known == DirectionNames.end() ? 0 : Known - DirectionNames.begin();
}

Meaning meaningOf(const record::Operation &Operation, const Recording &Source) {
  const llvm::StringRef Api = Source.Sites.get(Operation.Site).Api;
  Meaning Means = meaningOfApi(Api);
  // In that release, a name that is not in Apis.def could come only from a
  // range, from OpenACC or from a CUPTI callback.
  if (Operation.Kind == GPUINSTR_KIND_RANGE)
    Means.Family = ApiFamily::Annotation;
  else if (Means.Family == ApiFamily::Unknown && !Api.empty())
    Means.Family =
        Api.starts_with("acc ") ? ApiFamily::OpenAcc : ApiFamily::Cuda;
  if (Operation.Kind == GPUINSTR_KIND_COPY)
    Means.Direction = directionNamed(Source.Strings.get(Operation.Name));
  Means.set(Trait::WaitsAreUnknown);
  return Means;
}

} // namespace

void addMissingMeanings(Recording &Into) {
  for (auto &[Id, Operation] : Into.Operations)
    if (Operation.Means.Family == ApiFamily::Unknown)
      Operation.Means = meaningOf(Operation, Into);
  for (auto &[Id, Work] : Into.WorkTotals)
    if (Work.Kind == GPUINSTR_KIND_COPY && !Work.Direction)
      Work.Direction = directionNamed(Into.Strings.get(Work.Name));
}

} // namespace gpuinstr
