#include "cli/Commands.h"
#include "cli/Metrics.h"
#include "cli/doctor/Checks.h"
#include "output/Text.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/Format.h"

namespace gpuinstr {
namespace {

void print(const CheckResults &List) {
  constexpr unsigned StateWidth = 9;
  constexpr unsigned TopicWidth = 13;
  for (const CheckResult &Check : List) {
    std::string Lead;
    llvm::raw_string_ostream(Lead)
        << llvm::left_justify(Check.Works ? "ok" : "missing", StateWidth)
        << llvm::left_justify(Check.Topic, TopicWidth);
    printWrapped(llvm::outs(), Lead, Check.Detail);
    if (!Check.Remedy.empty())
      printWrapped(llvm::outs(),
                   std::string(Lead.size(), ' ') + "To mend: ", Check.Remedy);
  }
  // Flush now, so that the results so far are visible if a driver hangs in a
  // later check.
  llvm::outs().flush();
}

bool all(const CheckResults &List) {
  return llvm::all_of(List, [](const CheckResult &F) { return F.Works; });
}

CheckResult checkCounters() {
  if (llvm::Error Refusal = checkCuptiCanCount())
    return failedCheck("counters", llvm::toString(std::move(Refusal)));
  CheckResult Result = checkCounterPermission();
  if (const std::string Caveat = findCupti().Fit.Caveat; !Caveat.empty())
    Result.Detail += "; " + Caveat;
  return Result;
}

} // namespace

int doctorCommand() {
  const CheckResults Installation = checkInstallation();
  print(Installation);
  const CheckResults Compilers = checkHostCompilers();
  print(Compilers);
  const CheckResults Cuda = checkCuda();
  print(Cuda);
  print({checkCounters()});
  const CheckResults OpenCL = checkOpenCL();
  print(OpenCL);

  const bool CanBuild =
      all(Installation) &&
      llvm::any_of(Compilers, [](const CheckResult &F) { return F.Works; });
  const bool CudaWorks = CanBuild && all(Cuda);
  const bool OpenCLWorks = CanBuild && all(OpenCL);
  llvm::outs() << "\nCUDA programs " << (CudaWorks ? "can" : "cannot")
               << " be built and timed here. OpenCL programs "
               << (OpenCLWorks ? "can" : "cannot") << ".\n";
  return CudaWorks || OpenCLWorks ? 0 : Failure;
}

} // namespace gpuinstr
