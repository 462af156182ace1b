#include "advice/Adviser.h"

namespace gpuinstr {

void findPageableCopies(Adviser &Given) {
  // A smaller copy's time is mostly that of starting it.
  constexpr uint64_t SmallestBytes = 256 << 10;
  // PCIe 3 with 16 lanes, the slowest link in common use.
  constexpr double AssumedLink = 15.75e9;
  // What pinning costs once, beyond what touching new memory does.
  constexpr uint64_t PinnedBytesPerNs = 10;
  for (const Row &Next : Given.lines()) {
    const auto &[Of, Sum] = Next;
    if (Of.Kind != GPUINSTR_KIND_COPY || !Sum.Timed ||
        Sum.TimedBytes / Sum.Timed < SmallestBytes ||
        (Of.OnDevice && (Of.OnDevice->Limits.Flags & format::SharesHostMemory)))
      continue;
    // OpenCL does not say what kind of memory it was, but its speed does.
    const bool IsInferred =
        isOpenCL(Of) && Next.linkShare().value_or(1) < PinnedShare / 2;
    const uint64_t Bytes = IsInferred ? Sum.TimedBytes : Sum.PageableBytes;
    const uint64_t Ns = IsInferred ? Sum.TimedBytesNs : Sum.PageableNs;
    const double PinnedRate =
        PinnedShare * Next.linkBandwidth().value_or(AssumedLink) / 1e9;
    const uint64_t SavingNs =
        minus(Ns, wholeNumber(static_cast<double>(Bytes) / PinnedRate) +
                      Sum.TimedBytes / Sum.Timed / PinnedBytesPerNs);
    if (SavingNs < Ns / 4 || !Given.matters(SavingNs))
      continue;
    Given.say(
        {Of,
         nameOf(Of) + (IsInferred ? " is as slow as one with" : " uses") +
             " pageable host memory",
         "It moved " + bytesText(Bytes) + " at " +
             numberText(static_cast<double>(Bytes) / static_cast<double>(Ns)) +
             " GB/s. The driver stages such memory through a buffer; from "
             "pinned memory " +
             (Next.linkBandwidth() ? "this link" : "even PCIe 3") +
             " reaches about " + numberText(PinnedRate) + " GB/s.",
         std::string(IsInferred
                         ? "Get the host memory by mapping a buffer made with "
                           "CL_MEM_ALLOC_HOST_PTR."
                         : "Allocate the host memory with cudaMallocHost, or "
                           "pin it with cudaHostRegister.") +
             " Pinning takes time too, so do it once and use the memory again.",
         Ns, SavingNs});
  }
}

} // namespace gpuinstr
