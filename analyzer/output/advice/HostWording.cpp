// The wording of the rules about calls, copies and memory.
#include "output/advice/Wording.h"

namespace gpuinstr {

Wording wordingOf(const evidence::FailedCall &Facts, const Finding &Found,
                  const Labels &Words) {
  const Subject &Of = Found.Of;
  if (Facts.UnfinishedLines)
    return {"the device failed with " + errorText(Facts.Error) +
                ", perhaps in " + phraseFor(Of, Words),
            "This is the oldest of " +
                countOf(Facts.UnfinishedLines, "line", "lines") +
                " whose launches are not known to have finished; 'gpuinstr "
                "report' lists them. Every later call failed.",
            std::string("Check the kernel's indices and pointers") +
                (Of.isOpenCL() ? "."
                               : "; compute-sanitizer finds the instruction.")};
  const bool IsLaunch = Of.Means.has(Trait::IsChevronLaunch);
  const bool HasKernel = Of.Kind == GPUINSTR_KIND_KERNEL && !Of.Name.empty();
  return {
      (IsLaunch    ? "the launch of " + phraseFor(Of, Words)
       : HasKernel ? Of.Api + " of " + phraseFor(Of, Words)
                   : Of.Api) +
          " failed with " + errorText(Facts.Error, Of.Api),
      countText(Facts.Failed) + " of " + countOf(Facts.Calls, "call", "calls") +
          " failed, so the program's results may be wrong.",
      IsLaunch
          ? "Check cudaGetLastError() after the launch, and mend its "
            "configuration. The error may also be that of an earlier kernel."
          : "Check the status that it returns, and mend its arguments. The "
            "error may also be that of earlier work."};
}

Wording wordingOf(const evidence::Leak &Facts, const Finding &Found,
                  const Labels &) {
  return {
      bytesText(Facts.UnfreedBytes) + " from this " + Found.Of.Api +
          " was never freed",
      (Facts.Calls ? "It allocated " + bytesText(Facts.AllocatedBytes) +
                         " in " + countOf(Facts.Calls, "call", "calls")
                   : "It was allocated while recording was stopped") +
          ". What is not freed cannot be used again until the program ends.",
      Found.Of.isOpenCL() ? "Release it after its last use, once for each time "
                            "that it was made or retained."
                          : "Free it after its last use."};
}

Wording wordingOf(const evidence::AllocationInLoop &Facts, const Finding &Found,
                  const Labels &Words) {
  return {
      Found.Of.Api + " allocates again and again what is then freed",
      countOf(Facts.Repeats, "time", "times") + " it followed a free at " +
          Words.place(*Facts.Free) + ". The two took " +
          durationText(Found.AtStakeNs) + ", and the GPU was idle for " +
          durationText(Found.EstimateNs) + " of that.",
      Found.Of.isOpenCL()
          ? "Call " + Found.Of.Api + " once before the loop, and " +
                Facts.Free->Api + " after it."
          : "Allocate once before the loop, and free after it; or take device "
            "memory from a pool, with cudaMallocAsync."};
}

Wording wordingOf(const evidence::SyncInLoop &Facts, const Finding &Found,
                  const Labels &) {
  const bool IsCopy = Found.Of.Kind == GPUINSTR_KIND_COPY;
  std::string Change = std::string("Work in one ") +
                       (Found.Of.isOpenCL() ? "in-order queue" : "stream") +
                       " runs in order without a wait. Unless the host reads a "
                       "result here, wait once after the loop.";
  if (Facts.DeliversResult)
    Change = "Read the result back only every few rounds, or let the next "
             "kernel use it on the device.";
  else if (IsCopy && Found.Of.isOpenCL())
    Change = "Pass CL_FALSE for blocking, and leave the memory as it is until "
             "the copy has run; or pass a small value with clSetKernelArg.";
  else if (IsCopy)
    Change = "Copy without blocking, from memory that stays as it is until the "
             "copy has run; or pass a small value as the kernel's argument.";
  return {(IsCopy ? "a blocking " : "") + Found.Of.Api +
              " in a loop leaves the GPU without work",
          countOf(Facts.Waits, "time", "times") +
              " the GPU ran dry here, and then stood for " +
              durationText(Found.AtStakeNs / Facts.Waits) +
              " until new work reached it.",
          Change};
}

Wording wordingOf(const evidence::NeedlessSync &Facts, const Finding &Found,
                  const Labels &Words) {
  return {Found.Of.Api + " waits for nothing",
          countOf(Facts.Waits, "time", "times") + " the " +
              Facts.EarlierWait->Api + " at " +
              Words.place(*Facts.EarlierWait) +
              " had already waited, and no work was issued in between.",
          "Remove it."};
}

Wording wordingOf(const evidence::IdleGap &Facts, const Finding &Found,
                  const Labels &Words) {
  const std::string Idle = "The GPU was idle for " +
                           durationText(Found.AtStakeNs) + ", in " +
                           countOf(Facts.Gaps, "gap", "gaps");
  if (!Facts.NextCall)
    return {"the GPU is idle during this " + Found.Of.Api,
            Idle + ", with kernels before and after.",
            "Build each program only once, and keep it. To avoid the first "
            "build too, load a binary that an earlier run saved, or build on "
            "another thread while the device works."};
  return {
      "the GPU is idle while the host works after this line",
      Idle + (Found.AlsoAt.empty() ? "," : ", most of all") +
          " between this line's GPU call and the next, at " +
          Words.place(*Facts.NextCall) + "." +
          (Found.EstimateNs < Found.AtStakeNs
               ? " The saving is only what the GPU's work could hide; faster "
                 "host code could save all of that time."
               : ""),
      "If the GPU's next work does not depend on that host code, or share its "
      "memory, start it first, and wait only where a result is needed. "
      "Otherwise make that code faster, or move it to the GPU."};
}

Wording wordingOf(const evidence::HostCode &Facts, const Finding &Found,
                  const Labels &Words) {
  return {
      "the run waits for the host code after this line",
      "It holds " + durationText(Found.AtStakeNs) + ", or " +
          percentText(Found.AtStakeNs, Facts.WallNs) +
          " of the wall time, between this line's GPU call and the next, at " +
          Words.place(*Facts.NextCall) +
          ". Faster kernels would not shorten that, and the saving is what "
          "would be gained without it.",
      "Make that code faster, share it among threads, or move it to the GPU."};
}

Wording wordingOf(const evidence::SerialCopies &Facts, const Finding &Found,
                  const Labels &Words) {
  const bool IsOpenCL = Found.Of.isOpenCL();
  return {
      "this copy, " + phraseFor(*Facts.Kernel, Words) +
          " and the copy back at " + Words.place(*Facts.CopyBack) +
          " run one after another",
      countOf(Facts.Rounds, "time", "times") +
          " the GPU did only one of the "
          "three at once. The copies took " +
          durationText(Found.AtStakeNs - Facts.KernelNs) +
          ", and the kernels " + durationText(Facts.KernelNs) + ".",
      "If a part of the result needs only a part of the input, cut the data "
      "into " +
          countText(UsualPieces) + " or more pieces, and give each " +
          (IsOpenCL
               ? "its own queue, with copies that do not block."
               : "its own stream, with cudaMemcpyAsync from pinned memory.") +
          " Rounds that do not depend on each other can overlap in the same "
          "way."};
}

Wording wordingOf(const evidence::PageableCopy &Facts, const Finding &Found,
                  const Labels &Words) {
  const double Rate =
      static_cast<double>(Facts.Bytes) / static_cast<double>(Found.AtStakeNs);
  return {
      phraseFor(Found.Of, Words) +
          (Facts.IsInferred ? " is as slow as one with" : " uses") +
          " pageable host memory",
      "It moved " + bytesText(Facts.Bytes) + " at " + numberText(Rate) +
          " GB/s. The driver stages such memory through a buffer; from pinned "
          "memory " +
          (Facts.KnowsLink ? "this link" : "even PCIe 3") + " reaches about " +
          numberText(Facts.PinnedRate) + " GB/s." +
          (Found.SavingNs > Found.AtStakeNs
               ? " The saving includes the host's time for the staging."
               : ""),
      std::string(Facts.IsInferred
                      ? "Get the host memory by mapping a buffer made with "
                        "CL_MEM_ALLOC_HOST_PTR."
                      : "Allocate the host memory with cudaMallocHost, or pin "
                        "it with cudaHostRegister.") +
          " Pinning takes time too, so do it once and use the memory again."};
}

Wording wordingOf(const evidence::SmallCopies &Facts, const Finding &Found,
                  const Labels &Words) {
  return {phraseFor(Found.Of, Words) + " is made in many small pieces",
          countText(Facts.Copies) + " copies of about " +
              bytesText(Facts.Bytes / Facts.Copies) +
              " each came right after another, and each took " +
              durationText(Found.AtStakeNs / Facts.Copies) +
              ", nearly all of it to start.",
          std::string("Gather the pieces and copy them at once; rows with a "
                      "stride can go through ") +
              (Found.Of.isOpenCL()
                   ? "clEnqueueWriteBufferRect or clEnqueueReadBufferRect."
                   : "cudaMemcpy2D.")};
}

Wording wordingOf(const evidence::NoOverlap &Facts, const Finding &Found,
                  const Labels &Words) {
  // Indexed by evidence::NoOverlap::Cause. Each entry has the words that follow
  // "because", and the advised change.
  static constexpr std::pair<const char *, const char *> Causes[] = {
      {"one is in the default stream, which waits for the others and holds "
       "them back",
       "If neither needs the other's result, give each a stream of its own."},
      {"the kernel's first launch had to load its module, which waits for the "
       "work under way",
       "Run with CUDA_MODULE_LOADING=EAGER, or load the kernel beforehand, "
       "with a call of cudaFuncGetAttributes."},
      {"a copy with pageable host memory is not asynchronous",
       "Allocate the host memory with cudaMallocHost."},
      {"an allocation or a free between them waited for the device",
       "Move that call out of the way, or use cudaMallocAsync and "
       "cudaFreeAsync."}};
  const auto [Because, Change] = Causes[static_cast<size_t>(Facts.Why)];
  return {
      phraseFor(*Facts.EarlierWork, Words) + " at " +
          Words.place(*Facts.EarlierWork) + " and " +
          phraseFor(Found.Of, Words) + " at " + Words.place(Found.Of) +
          " did not overlap, because " + Because,
      "They were issued to different streams, yet ran one after the other" +
          (Facts.Pairs > 1 ? " " + countOf(Facts.Pairs, "time", "times") : "") +
          ", for " + durationText(Found.AtStakeNs) + " in all.",
      Change};
}

Wording wordingOf(const evidence::ManagedThrashing &Facts, const Finding &,
                  const Labels &) {
  return {
      "this managed memory moves back and forth between the host and the GPU",
      "Of " + bytesText(Facts.AllocatedBytes) + ", " +
          bytesText(Facts.BytesToDevice) + " went to the GPU and " +
          bytesText(Facts.BytesToHost) + " came back, after " +
          countText(Facts.GpuFaults) + " faults on the GPU and " +
          countText(Facts.CpuFaults) + " on the host.",
      "Do the host's step in a kernel, so that the data stays on the GPU. If "
      "both must use it, move it in one piece with cudaMemPrefetchAsync."};
}

} // namespace gpuinstr
