#include "cli/Commands.h"
#include "output/advice/AdviceReport.h"

namespace gpuinstr {

int adviseCommand(const std::string &Path, const std::string &Format) {
  return withProfile(Path, [&](const Profile &Run) {
    const Trace Events(Run);
    const WordedVerdict Said = putIntoWords(advise(Events), Events);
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
