#include "advice/Advice.h"
#include "views/Labels.h"
#include "views/Text.h"

#include "llvm/ADT/StringExtras.h"

namespace gpuinstr {

void printAdviceText(const Verdict &Said, const Profile &Run,
                     llvm::raw_ostream &Out) {
  const Labels Words(Run);
  for (const Advice &Next : Said.Findings) {
    const Location &Where = Next.where();
    // In one line, as a compiler would, so that editors can go there.
    const std::string Place =
        Where.Line ? Where.File + ":" + std::to_string(Where.Line)
                   : Words.place(Where);
    Out << toned(Out, Tone::Strong, printable(Place) + ": ")
        << (Next.By->IsFault ? toned(Out, Tone::Bad, "warning: ")
                             : toned(Out, Tone::Warning, "advice: "))
        << toned(Out, Tone::Strong, printable(Next.Summary)) << " ["
        << Next.By->Name << "]\n";
    printWrapped(Out, "  Evidence: ", Next.Evidence);
    printWrapped(Out, "  Change:   ", Next.Change);
    if (Next.SavingNs)
      Out << "  Saving:   about " << durationText(Next.SavingNs) << ", of "
          << durationText(Next.AtStakeNs) << " at stake\n";
    Out << '\n';
  }
  if (Said.Findings.empty())
    Out << "No advice.\n";
  for (const std::string &Note : Said.Notes)
    printWrapped(Out, "Note: ", Note + ".");
}

} // namespace gpuinstr
