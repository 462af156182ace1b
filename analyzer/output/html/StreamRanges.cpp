#include "output/html/StreamRanges.h"

namespace gpuinstr {

void StreamRanges::add(const Slice &Interval) {
  if (Process != Interval.On->ProcessIndex)
    finish();
  Process = Interval.On->ProcessIndex;
  const Subject &Of = *Interval.Of;
  if (Interval.isWork())
    FirstLanes.try_emplace(Interval.On->Number, Interval.On->Id);
  if (Of.Kind == GPUINSTR_KIND_RANGE && Of.InRange) {
    Instances &Own = Ranges[Of.InRange];
    Own.Of = &Of;
    ++Own.Begun;
    return;
  }
  for (const Range *In = Interval.Link ? Of.InRange : nullptr; In;
       In = In->Parent) {
    const auto Known = Ranges.find(In);
    // The range of a Kokkos kernel would only repeat the kernel's title.
    if (Known == Ranges.end() || Of.Label == &In->Unnested->Name)
      continue;
    Instances &Own = Known->second;
    auto &Firsts = Own.FirstLinks[Interval.Link >> LinkSequenceBits];
    if (Interval.isWork())
      extend(Interval, *In, Own);
    else if (Firsts.empty() || Firsts.back().second != Own.Begun)
      Firsts.emplace_back(Interval.Link, Own.Begun);
  }
}

void StreamRanges::extend(const Slice &Work, const Range &In,
                          const Instances &Own) {
  constexpr size_t Deepest = 6;
  if (In.Depth > Deepest)
    return;
  const auto &Firsts = Own.FirstLinks.at(Work.Link >> LinkSequenceBits);
  const auto After =
      llvm::upper_bound(Firsts, std::pair(Work.Link, UINT64_MAX));
  const uint64_t Instance =
      After == Firsts.begin() ? 0 : std::prev(After)->second;
  const auto Depth = static_cast<unsigned>(In.Depth - 1);
  Open New{
      {Own.Of, FirstLanes[Work.On->Number], Depth, {Work.StartNs, Work.EndNs}},
      &In,
      Instance};
  const auto [Entry, IsFirst] =
      Growing.try_emplace({Work.On->Number, Depth}, New);
  Open &Last = Entry->second;
  const uint64_t LastEndNs = Last.Shown.When.EndNs;
  if (!IsFirst && (Last.In != &In || Last.Instance != Instance)) {
    Emit(Last.Shown);
    Last = New;
    Last.Shown.When.StartNs = std::max(Work.StartNs, LastEndNs);
  }
  Last.Shown.When.EndNs = std::max(Work.EndNs, LastEndNs);
}

void StreamRanges::finish() {
  for (const auto &[Key, Last] : Growing)
    Emit(Last.Shown);
  Growing.clear();
  FirstLanes.clear();
  Ranges.clear();
}

} // namespace gpuinstr
