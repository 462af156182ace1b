#include "advice/Adviser.h"

namespace gpuinstr {
namespace {

enum Reason : uint8_t {
  Unknown,
  DefaultStream,
  FirstLaunch,
  Pageable,
  ImplicitWait
};

bool isOnDefaultStream(const HostCall &Call) {
  return Call.Of->OnStream &&
         Call.Of->OnStream->Role == format::StreamRole::Default;
}

bool isAsynchronous(const HostCall &Call) {
  return Call.Of->Kind == GPUINSTR_KIND_KERNEL ||
         llvm::StringRef(Call.Of->Api).contains("Async");
}

/// They are in different streams, and need different parts of the device.
bool couldOverlap(const HostCall &First, const HostCall &Second) {
  const Subject &A = *First.Work->Of;
  const Subject &B = *Second.Work->Of;
  const auto Crosses = [](const Subject &Of) {
    return Of.Name == "HtoD" || Of.Name == "DtoH";
  };
  const auto Computes = [](const Subject &Of) {
    return Of.Kind == GPUINSTR_KIND_KERNEL;
  };
  return isAsynchronous(First) && isAsynchronous(Second) && !isOpenCL(A) &&
         A.OnDevice == B.OnDevice && A.OnStream != B.OnStream &&
         A.Name != B.Name &&
         (Crosses(A) ? Crosses(B) || Computes(B) : Computes(A) && Crosses(B));
}

Reason reasonFor(const HostCall &First, const HostCall &Second,
                 bool IsFirstLaunch) {
  constexpr uint64_t ShortestLoadNs = 30'000;
  const uint64_t FirstEnd = First.Work->EndNs;
  if (First.Work->IsPageable ||
      (Second.Work->IsPageable && Second.StartNs < FirstEnd))
    return Pageable;
  if (Second.Previous != &First)
    return Second.Previous->StartNs < FirstEnd &&
                   Second.Previous->EndNs >= FirstEnd
               ? ImplicitWait
               : Unknown;
  if (Second.StartNs >= FirstEnd)
    return Unknown;
  if (isOnDefaultStream(First) || isOnDefaultStream(Second))
    return DefaultStream;
  return IsFirstLaunch && Second.ns() >= ShortestLoadNs ? FirstLaunch : Unknown;
}

/// The words that follow "because", and the change.
std::pair<const char *, const char *> wordsFor(unsigned Why) {
  switch (Why) {
  case DefaultStream:
    return {
        "one is in the default stream, which waits for the others and holds "
        "them back",
        "If neither needs the other's result, give each a stream of its own."};
  case FirstLaunch:
    return {"the kernel's first launch had to load its module, which waits for "
            "the work under way",
            "Run with CUDA_MODULE_LOADING=EAGER, or load the kernel before the "
            "copy, with a call of "
            "cudaFuncGetAttributes."};
  case Pageable:
    return {"a copy with pageable host memory is not asynchronous",
            "Allocate the host memory with cudaMallocHost."};
  default:
    return {"an allocation or a free between them waited for the device",
            "Move that call out of the way, or use cudaMallocAsync and "
            "cudaFreeAsync."};
  }
}

} // namespace

void findMissedOverlaps(Adviser &Given) {
  Tallies Pairs;
  for (const Activity &Done : Given.activities()) {
    std::map<std::string, const DeviceWork *> FirstLaunches;
    std::set<const DeviceWork *> Overlapped;
    const DeviceWork *Latest = nullptr;
    for (const DeviceWork &Next : Done.work()) {
      FirstLaunches.try_emplace(Next.Of->Name, &Next);
      if (Latest && Next.StartNs < Latest->EndNs)
        Overlapped.insert({&Next, Latest});
      Latest = Latest && Latest->EndNs > Next.EndNs ? Latest : &Next;
    }
    for (const HostCall &Second : Done.calls()) {
      const HostCall *First = Second.Previous;
      if (First && (First->Of->Kind == GPUINSTR_KIND_ALLOC ||
                    First->Of->Kind == GPUINSTR_KIND_FREE))
        First = First->Previous;
      // In a pipeline each overlaps with something else, which is as good.
      if (!Second.Work || !First || !First->Work ||
          !couldOverlap(*First, Second) || Overlapped.count(First->Work) ||
          Overlapped.count(Second.Work))
        continue;
      const Reason Why =
          reasonFor(*First, Second,
                    Second.Of->Kind == GPUINSTR_KIND_KERNEL &&
                        FirstLaunches[Second.Work->Of->Name] == Second.Work);
      if (Why == Unknown)
        continue;
      Tally &Sum = Pairs.add(Second.Work->Of, First->Work->Of, Why);
      Sum.Ns += First->Work->ns() + Second.Work->ns();
      Sum.SavingNs += std::min(First->Work->ns(), Second.Work->ns());
    }
  }
  for (const auto &[Key, Sum] : Pairs.all()) {
    // The program has asked for overlap, so a small loss is worth a word too.
    if (Sum.SavingNs <
        std::max<uint64_t>(5000, Given.run().busyNs().value_or(0) / 200))
      continue;
    const auto [Because, Change] = wordsFor(std::get<0>(Key));
    Given.say(
        {*Sum.Of,
         nameOf(*Sum.Other) + " at " + Given.place(*Sum.Other) + " and " +
             nameOf(*Sum.Of) + " at " + Given.place(*Sum.Of) +
             " did not overlap, because " + Because,
         "They were issued to different streams, yet ran one after the other" +
             (Sum.Calls > 1 ? " " + countOf(Sum.Calls, "time", "times") : "") +
             ", for " + durationText(Sum.Ns) + " in all.",
         Change, Sum.Ns, Sum.SavingNs, nullptr, &Sum.Other->From->Where});
  }
}

} // namespace gpuinstr
