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

/// They are in different streams, and need different parts of the device. Small
/// names the kernels that take half of it at most.
bool couldOverlap(const HostCall &First, const HostCall &Second,
                  const std::set<std::string> &Small) {
  const Subject &A = *First.Work->Of;
  const Subject &B = *Second.Work->Of;
  if (!isAsynchronous(First) || !isAsynchronous(Second) || isOpenCL(A) ||
      A.OnDevice != B.OnDevice || A.OnStream == B.OnStream)
    return false;
  const auto Crosses = [](const Subject &Of) {
    return Of.Name == "HtoD" || Of.Name == "DtoH";
  };
  const auto Computes = [](const Subject &Of) {
    return Of.Kind == GPUINSTR_KIND_KERNEL;
  };
  if (Computes(A) && Computes(B))
    return Small.count(A.Name) && Small.count(B.Name);
  return A.Name != B.Name && (Crosses(A) || Computes(A)) &&
         (Crosses(B) || Computes(B));
}

/// The call that issued work before this one, unless the program has put a wait
/// between them.
const HostCall *previousIssuer(const HostCall &Second) {
  constexpr unsigned Farthest = 8;
  const HostCall *Call = Second.Previous;
  for (unsigned Distance = 0; Call && !Call->Work; Call = Call->Previous)
    if (++Distance == Farthest || Call->Of->Kind == GPUINSTR_KIND_SYNC)
      return nullptr;
  return Call;
}

Reason reasonFor(const HostCall &First, const HostCall &Second,
                 bool IsFirstLaunch) {
  constexpr uint64_t ShortestLoadNs = 30'000;
  const uint64_t FirstEnd = First.Work->EndNs;
  if (First.Work->IsPageable ||
      (Second.Work->IsPageable && Second.StartNs < FirstEnd))
    return Pageable;
  for (const HostCall *Call = Second.Previous; Call != &First;
       Call = Call->Previous)
    if ((Call->Of->Kind == GPUINSTR_KIND_ALLOC ||
         Call->Of->Kind == GPUINSTR_KIND_FREE) &&
        Call->StartNs < FirstEnd && Call->EndNs >= FirstEnd)
      return ImplicitWait;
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
            "Run with CUDA_MODULE_LOADING=EAGER, or load the kernel "
            "beforehand, with a call of "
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
  std::set<std::string> Small;
  for (const KernelRow &Kernel : Given.kernels())
    if (Kernel.Launch.Fit && Kernel.Launch.Fit->Waves <= 0.5)
      Small.insert(Kernel.Of.Name);
  Tallies Pairs;
  for (const Activity &Done : Given.activities()) {
    std::map<std::string, const DeviceWork *> FirstLaunches;
    for (const DeviceWork &Next : Done.work())
      FirstLaunches.try_emplace(Next.Of->Name, &Next);
    for (const HostCall &Second : Done.calls()) {
      const HostCall *First = Second.Work ? previousIssuer(Second) : nullptr;
      // In a pipeline each overlaps with something else, which is as good.
      if (!First || !couldOverlap(*First, Second, Small) ||
          First->Work->Overlaps || Second.Work->Overlaps)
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
