// The wording of the rules about kernels.
#include "output/advice/Wording.h"

#include "output/text/CounterText.h"

namespace gpuinstr {
namespace {

/// What each API calls the parts of a launch.
struct Dialect {
  std::string Thread;
  std::string Warp;
  std::string Block;
  std::string Shared;
  std::string Index;
};

const Dialect &dialectOf(const Finding &Found) {
  static const Dialect Cuda{"thread", "warp", "block", "shared", "threadIdx.x"};
  static const Dialect OpenCL{"work-item", "sub-group", "work-group", "local",
                              "get_local_id(0)"};
  return Found.Of.isOpenCL() ? OpenCL : Cuda;
}

} // namespace

Wording wordingOf(const evidence::TinyKernels &Facts, const Finding &Found,
                  const Labels &Words) {
  const uint64_t IdleNs = Found.EstimateNs.value_or(0);
  return {phraseFor(Found.Of, Words) + " is too short to pay for its launch",
          countText(Facts.Launches) + " launches ran for " +
              durationText((Found.AtStakeNs - IdleNs) / Facts.Launches) +
              " each, and the GPU then waited " +
              durationText(IdleNs / Facts.Launches) + " for the next." +
              (Found.SavingNs > Found.AtStakeNs
                   ? " The saving includes the host code between the launches."
                   : ""),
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
          "In " + countOf(Facts.Launches, "launch", "launches") + " it has " +
              countOf(Facts.Blocks, Block, Block + "s") + " for " +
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
                 "the kernel was tuned for it; --metrics advice would tell, "
                 "with hardware counters."),
      Change};
}

Wording wordingOf(const evidence::Spills &Facts, const Finding &Found,
                  const Labels &Words) {
  const bool IsOpenCL = Found.Of.isOpenCL();
  if (Facts.IsFromAngles && !IsOpenCL)
    return {phraseFor(Found.Of, Words) +
                " uses local memory where it takes a sine, cosine or tangent",
            "A counted launch moved " + bytesText(Facts.MovedBytes) +
                " to and from local memory, and no line has more of that than "
                "this one. Those "
                "functions use it to reduce a very large angle.",
            "Keep single-precision angles below 100,000, or give them in half "
            "turns to sinpif and cospif, which need no such reduction."};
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
                   ? "A counted launch moved " + bytesText(Facts.MovedBytes) +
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
  const Dialect &Say = dialectOf(Found);
  const std::string Consecutive =
      "consecutive values of " + Say.Index + " use consecutive addresses";
  return {
      "uncoalesced access to global memory in " + phraseFor(Found.Of, Words),
      "A counted launch at " + Words.place(Found.Of) + " moves " +
          countText(wholeNumber(Facts.Made)) + " sectors of " +
          countText(wholeNumber(Facts.SectorBytes)) + " bytes" +
          (Facts.IsOfLine ? " here" : "") + ", which is " +
          numberText(Facts.Made / Facts.Ideal) +
          " times what the data needs: neighbouring " + Say.Thread +
          "s use addresses that are far apart." +
          (Facts.Grid
               ? " It also has only " +
                     countOf(Facts.Grid->Blocks, Say.Block, Say.Block + "s") +
                     " for " + countText(Facts.Grid->Units) +
                     (Found.Of.isOpenCL() ? " compute units."
                                          : " multiprocessors.")
               : ""),
      Facts.Grid
          ? "If each " + Say.Thread +
                " walks along a row of its own, give each row a " + Say.Warp +
                " or a " + Say.Block + ", which mends both. Otherwise let " +
                Consecutive + ", and launch more " + Say.Block + "s."
          : "Let " + Consecutive +
                ": swap the indices, split an array of structures into arrays, "
                "or stage a tile in " +
                Say.Shared + " memory."};
}

Wording wordingOf(const evidence::BankConflicts &Facts, const Finding &Found,
                  const Labels &Words) {
  const Dialect &Say = dialectOf(Found);
  return {"bank conflicts in " + Say.Shared + " memory in " +
              phraseFor(Found.Of, Words),
          "A counted launch at " + Words.place(Found.Of) + " takes " +
              countText(wholeNumber(Facts.Made)) + " rounds" +
              (Facts.IsOfLine ? " here" : "") + ", which is " +
              numberText(Facts.Made / Facts.Ideal) +
              " times the fewest possible: a " + Say.Warp + "'s " + Say.Thread +
              "s use different words of the same bank, and take turns.",
          "There are " + countText(wholeNumber(Facts.Banks)) +
              " banks of 4 bytes. " +
              // So many rounds mean that a warp reads a column.
              (Facts.Made > 15 * Facts.Ideal
                   ? "Make the stride between neighbouring " + Say.Thread +
                         "s odd: give each row of the array one more element, "
                         "as in [32][33]."
                   : "Let a " + Say.Warp + "'s " + Say.Thread +
                         "s use consecutive words, for example by interleaving "
                         "the elements that each " +
                         Say.Thread + " owns. If a " + Say.Warp +
                         " spans several rows, pad the rows until its parts of "
                         "them are in different banks.")};
}

Wording wordingOf(const evidence::Divergence &Facts, const Finding &Found,
                  const Labels &Words) {
  const Dialect &Say = dialectOf(Found);
  const std::string Lanes = countText(wholeNumber(Facts.Lanes));
  return {"divergent branches in " + phraseFor(Found.Of, Words),
          "In a counted launch at " + Words.place(Found.Of) + " a " + Say.Warp +
              "'s " + Say.Thread + "s part " +
              countText(wholeNumber(Facts.Branches)) +
              " times, and it then runs each side in turn. Only " +
              shareText(Facts.ActiveShare) + " of its " + Say.Thread +
              "s take part in an instruction.",
          "Let the condition be the same for all " + Lanes + " " + Say.Thread +
              "s of a " + Say.Warp + ": branch on " + Say.Index + " / " +
              Lanes + ", or sort the data so that neighbours go the same way."};
}

Wording wordingOf(const evidence::DebugBuild &, const Finding &Found,
                  const Labels &Words) {
  return {
      phraseFor(Found.Of, Words) +
          " was compiled with -G, and is not optimized",
      "Kernels that were built so took " + durationText(Found.AtStakeNs) +
          ". They are often several times slower, so the saving is a guess, "
          "and no other rule has judged them.",
      "Compile with -lineinfo instead of -G; in CMake, use the build type "
      "Release or RelWithDebInfo. Then record again."};
}

Wording wordingOf(const evidence::ThrottledClocks &Facts, const Finding &Found,
                  const Labels &) {
  return {std::string("the GPU was slowed down by ") +
              (Facts.IsByHeat ? "heat" : "its power limit"),
          "For " + durationText(Found.AtStakeNs) + " the " + Facts.On->Name +
              " ran at " + countText(wholeNumber(Facts.MHz)) +
              " MHz instead of " + countText(Facts.On->Limits.ClockKHz / 1000) +
              ". This line has its longest kernel.",
          std::string(Facts.IsByHeat ? "Have its cooling checked"
                                     : "See whether the limit can be raised") +
              "; 'nvidia-smi -q -d PERFORMANCE,POWER' shows its state. Until "
              "then, compare only runs that were slowed alike."};
}

Wording wordingOf(const evidence::TailWave &Facts, const Finding &Found,
                  const Labels &Words) {
  const uint64_t Rest =
      Facts.Blocks % std::max<uint64_t>(Facts.BlocksAtOnce, 1);
  const bool IsLastWave = Rest && Rest < Facts.BlocksAtOnce / 2 &&
                          Facts.Blocks / Facts.BlocksAtOnce == 1;
  return {"a few blocks of " + phraseFor(Found.Of, Words) +
              " run on while most of the GPU is idle",
          "It has " + countOf(Facts.Blocks, "block", "blocks") +
              ", and the device holds " + countText(Facts.BlocksAtOnce) +
              " at once" +
              (IsLastWave
                   ? ", so the last wave has only " + countText(Rest) + "."
                   : "."),
          IsLastWave
              ? "Use at most " + countText(Facts.BlocksAtOnce) +
                    " blocks with a grid-stride loop, or many more and smaller "
                    "ones."
              : "Divide the work into more and smaller blocks that take about "
                "equally long, and start the longest first."};
}

Wording wordingOf(const evidence::ContendedAtomics &Facts, const Finding &Found,
                  const Labels &Words) {
  const Dialect &Say = dialectOf(Found);
  const char *InCuda =
      Facts.IsShared
          ? "Combine a thread's or a warp's values first, in registers or with "
            "__shfl_down_sync, or give each warp its own copy of the counters."
          : "Combine values first: add them up in each warp with "
            "__shfl_down_sync, or in each block in shared memory, and let one "
            "thread make the atomic. cub::BlockReduce does that.";
  const char *InOpenCL =
      Facts.IsShared
          ? "Combine a work-item's values first, in a private variable, or "
            "give each sub-group its own copy of the counters."
          : "Combine values first, in a private variable or in each "
            "work-group's local memory, and let one work-item make the atomic.";
  return {
      "contended atomics in " + phraseFor(Found.Of, Words),
      "In a counted launch at " + Words.place(Found.Of) + " its " + Say.Warp +
          "s make " + countText(wholeNumber(Facts.Instructions)) +
          " atomic accesses to " + (Facts.IsShared ? Say.Shared : "global") +
          " memory, and those to one address are done one at a time." +
          (Facts.LanesAtAddress > 0
               ? " Of a " + Say.Warp + "'s " + Say.Thread + "s, " +
                     numberText(Facts.LanesAtAddress) + " use the same address."
               : ""),
      Found.Of.isOpenCL() ? InOpenCL : InCuda};
}

Wording wordingOf(const evidence::DoublePrecision &Facts, const Finding &Found,
                  const Labels &Words) {
  return {phraseFor(Found.Of, Words) +
              " computes in double precision, and keeps no such data",
          "A counted launch at " + Words.place(Found.Of) + " makes " +
              countText(wholeNumber(Facts.Operations)) +
              " double-precision operations and " +
              countText(wholeNumber(Facts.Conversions)) + " conversions.",
          std::string("Unless that precision is meant, write 0.5f for 0.5") +
              (Found.Of.isOpenCL()
                   ? ", or build with -cl-single-precision-constant, and make "
                     "such variables float."
                   : ", make such variables float, and call sinf or powf.")};
}

Wording wordingOf(const evidence::IntegerDivision &Facts, const Finding &Found,
                  const Labels &Words) {
  const Dialect &Say = dialectOf(Found);
  return {
      "slow integer division in " + phraseFor(Found.Of, Words),
      "In a counted launch at " + Words.place(Found.Of) + " its " + Say.Warp +
          "s use / or % with a divisor that the compiler does not know " +
          countText(wholeNumber(Facts.Divisions)) +
          " times. The GPU has no instruction for that, so it takes about " +
          shareText(Facts.Share) + " of the kernel's instructions.",
      "Make the divisor a constant, use a mask or a shift for a power of two, "
      "or find the index in another way, such as a grid of several dimensions. "
      "If each " +
          Say.Thread +
          " handles several neighbouring elements, one division serves them "
          "all."};
}

Wording wordingOf(const evidence::ShortThreads &Facts, const Finding &Found,
                  const Labels &Words) {
  return {
      "each thread of " + phraseFor(Found.Of, Words) +
          " handles too little data",
      "A thread loads " + numberText(Facts.LoadedBytes) +
          " bytes, if a value that its warp shares counts once, and executes " +
          countText(wholeNumber(Facts.Instructions)) +
          " instructions. The saving is for half as many threads, each with "
          "twice the data.",
      "Let each thread handle several elements, with wider loads or a "
      "grid-stride loop. In a reduction, add them up as they are loaded."};
}

Wording wordingOf(const evidence::Barriers &Facts, const Finding &Found,
                  const Labels &Words) {
  const std::string Which =
      Found.Instead ? " This one is passed most often." : "";
  if (Facts.IsByNumber)
    return {phraseFor(Found.Of, Words) + " executes too many barriers",
            "Most of that unit's work is barriers." + Which,
            "Use fewer: steps within one warp need only a shuffle, and a "
            "thread can do more between two barriers."};
  return {
      "warps wait for each other at barriers in " + phraseFor(Found.Of, Words),
      "At each __syncthreads, a block's " + countText(Facts.BlockThreads) +
          " threads wait for the slowest warp." + Which,
      "Give every warp the same work between barriers, and do more between "
      "them. Steps within one warp need only __syncwarp or a shuffle, and in "
      "smaller blocks fewer warps wait."};
}

Wording wordingOf(const evidence::RepeatedLoads &Facts, const Finding &Found,
                  const Labels &Words) {
  const Dialect &Say = dialectOf(Found);
  return {phraseFor(Found.Of, Words) + " loads the same data from " +
              (Facts.IsShared ? Say.Shared : "global") +
              " memory again and again",
          "A counted launch at " + Words.place(Found.Of) + " loads " +
              bytesText(wholeNumber(Facts.Bytes)) + ", which is " +
              numberText(Facts.Bytes / Facts.DistinctBytes) +
              (Facts.IsShared ? " times what it stores there."
                              : " times the size of the data, or more.") +
              " The saving is an estimate for loading each value once.",
          Facts.IsShared
              ? "Let each " + Say.Thread +
                    " compute more results, so that a value that it has loaded "
                    "into a register serves them all."
              : "Let each " + Say.Block + " load a tile into " + Say.Shared +
                    " memory once, and read it from there; or let each " +
                    Say.Thread +
                    " compute several results from values that it keeps in "
                    "registers."};
}

Wording wordingOf(const evidence::BelowPeak &Facts, const Finding &Found,
                  const Labels &Words) {
  const bool HasNarrowLoads = Facts.LoadBytes.value_or(0) <= 8;
  std::string Evidence = "The saving supposes that it reaches " +
                         shareText(NearPeakShare) + " of that peak.";
  if (Facts.Line)
    Evidence =
        "Its warps stood most at " + Words.place(*Facts.Line) + ". " + Evidence;
  if (Facts.Occupancy && Facts.LoadBytes)
    Evidence = "Its occupancy is " + shareText(Facts.Occupancy) +
               ", and a warp's global load brings " +
               numberText(Facts.LoadBytes) +
               " bytes of different data for each thread. " + Evidence;
  return {
      phraseFor(Found.Of, Words) + " mostly waits, and reaches no peak",
      Evidence,
      std::string(Facts.Occupancy.value_or(1) >= 0.25 ? "Keep"
                  : Facts.HasRoomForBlocks
                      ? "Few warps are resident. Launch more blocks, or keep"
                      : "Few warps are resident. Give each block fewer "
                        "registers and less shared memory, or keep") +
          " more under way in each thread: " +
          (HasNarrowLoads
               ? "load several neighbouring elements at once, as a float4, and "
               : "") +
          "issue loads well before their use."};
}

} // namespace gpuinstr
