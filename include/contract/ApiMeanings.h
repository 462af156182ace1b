// Looks up what Apis.def says that every call of a function means.
#ifndef GPUINSTR_CONTRACT_APIMEANINGS_H
#define GPUINSTR_CONTRACT_APIMEANINGS_H

#include "contract/Meaning.h"

namespace gpuinstr {

/// Returns the function's meaning, with an unknown family if Apis.def has no
/// row for the function.
inline Meaning meaningOfApi(std::string_view Api) {
  struct Row {
    /// The name is an array, because a pointer would need a relocation at
    /// start-up.
    std::array<char, 48> Name;
    ApiFamily Family;
    uint16_t Traits;
  };
  // clang-format off
#define BEFORE(...)
#define BEGUN(...)
#define STATUS(...)
#define AFTER(...)
#define CORRECTED(Query)
#define MEANS(Name) | static_cast<uint16_t>(Trait::Name)
#include "contract/ApiFacts.def"
#define CUDA(Name, Kind, Facts) {{#Name}, ApiFamily::Cuda, 0 Facts},
#define OPENCL(Name, Kind, Facts) {{#Name}, ApiFamily::OpenCL, 0 Facts},
#define MPI(Name, Parameters, Facts) {{#Name}, ApiFamily::Mpi, 0 Facts},
#define NCCL(Name, Facts) {{#Name}, ApiFamily::Nccl, 0 Facts},
  // clang-format on
  static constexpr Row Rows[] = {
      {{"<<<>>>"}, ApiFamily::Cuda, 0 MEANS(IsChevronLaunch)},
#include "contract/Apis.def"
  };
  for (const Row &Candidate : Rows)
    if (Api.size() < Candidate.Name.size() && !Candidate.Name[Api.size()] &&
        Api == Candidate.Name.data())
      return {Candidate.Family, GPUINSTR_DIRECTION_NONE, Candidate.Traits};
  return {};
}

} // namespace gpuinstr

#endif
