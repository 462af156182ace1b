// The wording of the rules about kernels.
#include "output/advice/Wording.h"

#include "output/text/CounterText.h"

namespace gpuinstr {

Wording wordingOf(const evidence::TinyKernels &Facts, const Finding &Found,
                  const Labels &Words) {
  const uint64_t IdleNs = Found.SavingNs.value_or(0);
  return {phraseFor(Found.Of, Words) + " is too short to pay for its launch",
          countText(Facts.Launches) + " launches ran for " +
              durationText((Found.AtStakeNs - IdleNs) / Facts.Launches) +
              " each, and the GPU then waited " +
              durationText(IdleNs / Facts.Launches) + " for the next.",
          std::string("Do more in each launch, by moving the loop into the "
                      "kernel or joining kernels") +
              (Found.Of.isOpenCL() ? "."
                                   : "; or capture the launches in a CUDA "
                                     "graph, and replay that.")};
}

Wording wordingOf(const evidence::SmallGrid &Facts, const Finding &Found,
                  const Labels &Words) {
  const bool IsOpenCL = Found.Of.isOpenCL();
  const std::string Block = IsOpenCL ? "work-group" : "block";
  return {phraseFor(Found.Of, Words) + " has too few " + Block +
              "s to fill the device",
          "It has " + countOf(Facts.Blocks, Block, Block + "s") + " for " +
              countText(Facts.Units) +
              (IsOpenCL ? " compute units" : " multiprocessors") +
              ", so the rest stand idle for its " +
              durationText(Facts.LaunchNs) + ".",
          "Divide the work among at least " + countText(2 * Facts.Units) + " " +
              Block + "s, or run such launches side by side."};
}

Wording wordingOf(const evidence::LowOccupancy &Facts, const Finding &Found,
                  const Labels &Words) {
  const Shape &Launch = Facts.Launch;
  const uint64_t Threads = volume(*Launch.Block);
  if (Facts.WarpSize) {
    const std::string Blocks = Found.Of.isOpenCL() ? "work-groups" : "blocks";
    const std::string Members =
        Found.Of.isOpenCL() ? " work-items" : " threads";
    return {phraseFor(Found.Of, Words) + " has low occupancy, because its " +
                Blocks + " are too small",
            "The device runs " + countText(Facts.WarpSize) + Members +
                " together, and its " + Blocks + " have " + countText(Threads) +
                ".",
            "Use " + Blocks + " of 128 or 256" + Members + "."};
  }
  std::string Cause = "A block has " + countOf(Threads, "thread", "threads");
  const char *Change = "Use blocks of 128 or 256 threads.";
  if (Launch.Fit->LimitedBy == Occupancy::Limit::SharedMemory) {
    Cause = "Each block takes " + bytesText(Launch.SharedBytes) +
            " of shared memory";
    Change = "Use less shared memory in each block, or give a block more "
             "threads to share it.";
  } else if (Launch.Fit->LimitedBy == Occupancy::Limit::Registers) {
    Cause = "Each thread takes " + countText(Launch.Registers) + " registers";
    Change = "Keep fewer values live at once, or cap the registers with "
             "__launch_bounds__.";
  }
  return {
      phraseFor(Found.Of, Words) + " has an occupancy of " +
          shareText(Launch.Fit->Fraction) + ", limited by " +
          limitName(Launch.Fit->LimitedBy),
      Cause + ", so a multiprocessor holds " +
          countOf(Launch.Fit->BlocksPerUnit, "block", "blocks") +
          (Facts.HasCounters
               ? ". That is too few warps to hide its waits."
               : ". That is too few warps to hide the waits for memory, unless "
                 "the kernel was tuned for it; --metrics advice would tell."),
      Change};
}

Wording wordingOf(const evidence::Spills &Facts, const Finding &Found,
                  const Labels &Words) {
  const bool IsOpenCL = Found.Of.isOpenCL();
  return {phraseFor(Found.Of, Words) + " keeps variables in " +
              (IsOpenCL ? "private" : "local") + " memory",
          (IsOpenCL ? "Each work-item has " : "Each thread has ") +
              bytesText(Facts.BytesPerThread) + " of it" +
              (Facts.Registers
                   ? ", beside " + countText(Facts.Registers) + " registers"
                   : "") +
              ". It lies in device memory, and holds spilled registers and "
              "arrays that are indexed at run time. " +
              (Facts.MovedBytes
                   ? "Each launch moved " + bytesText(Facts.MovedBytes) +
                         " to and from it."
                   : "How much it is used was not counted, so the saving is a "
                     "guess."),
          std::string("Keep fewer values live at once, and index arrays by "
                      "constants, unrolling their loops") +
              (IsOpenCL ? "."
                        : ". If __launch_bounds__ or -maxrregcount caps the "
                          "registers, raise the cap.")};
}

Wording wordingOf(const evidence::Uncoalesced &Facts, const Finding &Found,
                  const Labels &Words) {
  return {"uncoalesced access to global memory in " +
              phraseFor(Found.Of, Words),
          "Each launch at " + Words.place(Found.Of) + " moves " +
              countText(wholeNumber(Facts.Made)) + " sectors of 32 bytes" +
              (Found.Instead ? " here" : "") + ", which is " +
              numberText(Facts.Made / Facts.Ideal) +
              " times what the data needs: neighbouring threads use addresses "
              "that are far apart.",
          "Let consecutive values of threadIdx.x use consecutive addresses: "
          "swap the indices, split an array of structures into arrays, or "
          "stage a tile in shared memory."};
}

Wording wordingOf(const evidence::BankConflicts &Facts, const Finding &Found,
                  const Labels &Words) {
  return {"bank conflicts in shared memory in " + phraseFor(Found.Of, Words),
          "Each launch at " + Words.place(Found.Of) + " takes " +
              countText(wholeNumber(Facts.Made)) + " rounds" +
              (Found.Instead ? " here" : "") + ", which is " +
              numberText(Facts.Made / Facts.Ideal) +
              " times the fewest possible: a warp's threads use different "
              "words of the same bank, and take turns.",
          "There are 32 banks of 4 bytes. Make the stride between neighbouring "
          "threads odd: give each row of the array one more element, as in "
          "[32][33]."};
}

Wording wordingOf(const evidence::Divergence &Facts, const Finding &Found,
                  const Labels &Words) {
  return {
      "divergent branches in " + phraseFor(Found.Of, Words),
      "In each launch at " + Words.place(Found.Of) + " a warp's threads part " +
          countText(wholeNumber(Facts.Branches)) +
          " times, and it then runs each side in turn. Only " +
          shareText(Facts.ActiveShare) +
          " of its threads take part in an instruction.",
      "Let the condition be the same for all 32 threads of a warp: branch on "
      "threadIdx.x / 32, or sort the data so that neighbours go the same way."};
}

Wording wordingOf(const evidence::BelowPeak &Facts, const Finding &Found,
                  const Labels &Words) {
  std::string Evidence = "It reaches " + shareText(Facts.MemoryShare) +
                         " of device memory's bandwidth and " +
                         shareText(Facts.InstructionShare) +
                         " of the rate of instructions, so it mostly waits.";
  if (const std::optional<Stall> &Why = Facts.CommonestStall)
    Evidence +=
        " Its warps were " + Why->Meaning + " for " + shareText(Why->Share) +
        " of their time" +
        (Found.Related ? ", and stood most at " + Words.place(*Found.Related)
                       : "") +
        ".";
  return {phraseFor(Found.Of, Words) + " is " + boundText(Facts.Busiest) +
              " only",
          Evidence,
          "Keep more under way in each thread: let it handle several elements, "
          "load wider words such as float4, and issue loads well before their "
          "use."};
}

} // namespace gpuinstr
