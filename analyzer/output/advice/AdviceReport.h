// Prints the advice as text, JSON or SARIF.
#ifndef GPUINSTR_ANALYZER_OUTPUT_ADVICE_ADVICEREPORT_H
#define GPUINSTR_ANALYZER_OUTPUT_ADVICE_ADVICEREPORT_H

#include "output/advice/Wording.h"

namespace gpuinstr {

void printAdviceText(const WordedVerdict &Said, const Profile &Run,
                     llvm::raw_ostream &Out);
void printAdviceJson(const WordedVerdict &Said, llvm::raw_ostream &Out);
void printAdviceSarif(const WordedVerdict &Said, llvm::raw_ostream &Out);

} // namespace gpuinstr

#endif
