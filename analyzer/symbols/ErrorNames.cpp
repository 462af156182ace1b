#include "symbols/ErrorNames.h"

#include "llvm/ADT/StringExtras.h"

namespace gpuinstr {
namespace {

enum class Vendor : uint8_t { Runtime, Driver, OpenCL, Nccl };

struct NamedError {
  Vendor Of;
  int Status;
  const char *Name;
};
constexpr NamedError Errors[] = {
#define ERROR(Of, Status, Name) {Vendor::Of, Status, #Name},
#include "symbols/ErrorNames.def"
};

} // namespace

llvm::StringRef errorName(llvm::StringRef Api, int64_t Status) {
  if (Api.starts_with("MPI"))
    return "";
  const bool IsDriver =
      Api.size() > 2 && Api.starts_with("cu") && llvm::isUpper(Api[2]);
  const Vendor Of = Status < 0                ? Vendor::OpenCL
                    : Api.starts_with("nccl") ? Vendor::Nccl
                    : IsDriver                ? Vendor::Driver
                                              : Vendor::Runtime;
  for (const NamedError &Known : Errors)
    if (Known.Of == Of && Known.Status == Status)
      return Known.Name;
  return "";
}

} // namespace gpuinstr
