#include "cli/Commands.h"
#include "output/advice/AdviceReport.h"

namespace gpuinstr {

int adviseCommand(const std::string &Path, const std::string &Format) {
  return withProfile(Path, [&](const Profile &Run) {
    const Trace Events(Run);
    const WordedVerdict Advice = putIntoWords(advise(Events), Events);
    if (Format == "json")
      printAdviceJson(Advice, llvm::outs());
    else if (Format == "sarif")
      printAdviceSarif(Advice, llvm::outs());
    else
      printAdviceText(Advice, Run, llvm::outs());
    return 0;
  });
}

} // namespace gpuinstr
