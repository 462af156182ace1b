#include "advice/Advice.h"
#include "cli/Commands.h"

namespace gpuinstr {

int adviseCommand(const std::string &Path, const std::string &Format) {
  return withProfile(Path, [&](Profile &Run) {
    const Verdict Said = advise(Run);
    if (Format == "json")
      printAdviceJson(Said, llvm::outs());
    else if (Format == "sarif")
      printAdviceSarif(Said, llvm::outs());
    else
      printAdviceText(Said, Run, llvm::outs());
    return 0;
  });
}

} // namespace gpuinstr
