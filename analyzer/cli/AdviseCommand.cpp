#include "cli/Commands.h"
#include "output/advice/AdviceReport.h"

namespace gpuinstr {

int adviseCommand(const AdviseOptions &Options) {
  return withProfile(Options.Path, Options.Reading, [&](const Profile &Run) {
    const Trace Events(Run);
    const WordedVerdict Advice = putIntoWords(advise(Events), Events);
    if (Options.Format == "json")
      printAdviceJson(Advice, llvm::outs());
    else if (Options.Format == "sarif")
      printAdviceSarif(Advice, llvm::outs());
    else
      printAdviceText(Advice, Run, llvm::outs());
    return 0;
  });
}

} // namespace gpuinstr
