#include "advice/Adviser.h"

namespace gpuinstr {
namespace {

bool isSmallCopy(const HostCall *Call) {
  constexpr uint64_t LargestBytes = 64 << 10;
  return Call && Call->Work && Call->Of->Kind == GPUINSTR_KIND_COPY &&
         Call->Work->Bytes <= LargestBytes;
}

} // namespace

// Only copies that follow one another can be joined.
void findSmallCopies(Adviser &Given) {
  constexpr uint64_t FewestCopies = 50;
  Tallies Copies;
  for (const Activity &Done : Given.activities())
    for (const HostCall &Call : Done.calls()) {
      const HostCall *Before = Call.Previous;
      if (Before && isWait(*Before->Of))
        Before = Before->Previous;
      if (!isSmallCopy(&Call) || !isSmallCopy(Before) ||
          Before->Work->Of->Name != Call.Work->Of->Name)
        continue;
      const uint64_t HostsOwn =
          Done.idleNs({Call.Previous->EndNs, Call.StartNs});
      Tally &Sum = Copies.add(Call.Work->Of);
      Sum.Ns += Call.Work->ns() +
                minus(Done.idleNs({Before->Work->EndNs, Call.Work->StartNs}),
                      HostsOwn);
      Sum.Amount += Call.Work->Bytes;
    }
  for (const auto &[Key, Sum] : Copies.all()) {
    constexpr uint64_t BytesPerNs = 12;
    const uint64_t SavingNs = minus(Sum.Ns, Sum.Amount / BytesPerNs);
    if (Sum.Calls >= FewestCopies && Given.matters(SavingNs))
      Given.say(
          {*Sum.Of, nameOf(*Sum.Of) + " is made in many small pieces",
           countText(Sum.Calls) + " copies of about " +
               bytesText(Sum.Amount / Sum.Calls) +
               " each came right after "
               "another, and each took " +
               durationText(Sum.Ns / Sum.Calls) +
               ", nearly all of it to start.",
           std::string("Gather the pieces and copy them at once; rows with a "
                       "stride can go through ") +
               (isOpenCL(*Sum.Of)
                    ? "clEnqueueWriteBufferRect or clEnqueueReadBufferRect."
                    : "cudaMemcpy2D."),
           Sum.Ns, SavingNs});
  }
}

} // namespace gpuinstr
