#include "fortran/Hooks.h"

#include "contract/SiteText.h"
#include "core/Hash.h"
#include "core/HotPath.h"
#include "fortran/Adapter.h"

#include <utility>

namespace gpuinstr::fortran {
namespace {

/// A binding may import a function as MPI_ and as PMPI_, with and without _c.
constexpr size_t MostHooks = 768;

struct Target {
  void *Real;
  Describer Describe;
  bool HasLargeCounts;
  /// It names the function, and has no line.
  std::string Site;
};
/// They are never freed, because MPI may be called from any destructor.
std::array<const Target *, MostHooks> Targets;
size_t HooksInUse = 0;

// Every parameter of an MPI function takes one register or one stack slot, and
// the caller removes its arguments. So one signature serves all the functions:
// the words past a function's own are read and passed on, but never used.
template <size_t> using Word = gpuinstr_u64;
template <typename Places> struct Signature;
template <size_t... Places> struct Signature<std::index_sequence<Places...>> {
  static int callReal(const Target &To, const HookedCall &Call) {
    return reinterpret_cast<int (*)(Word<Places>...)>(To.Real)(
        Call.Given[Places].Word...);
  }

  GPUINSTR_SIDE_PATH static int count(const Target &To, HookedCall &Call) {
    if (gpuinstr_probes_off)
      return callReal(To, Call);
    gpuinstr_message Probe{};
    Probe.size = sizeof Probe;
    Probe.flags = GPUINSTR_IS_HOOKED;
    Probe.site = To.Site.c_str();
    Probe.frame = __builtin_frame_address(0);
    Probe.mpi = adapter();
    Call.HasLargeCounts = To.HasLargeCounts;
    To.Describe(Probe, Call, false);
    gpuinstr_message_begin(&Probe);
    const int Status = callReal(To, Call);
    Probe.status = Status;
    if (Status == 0)
      To.Describe(Probe, Call, true);
    gpuinstr_message_end(&Probe);
    return Status;
  }

  /// A function pointer carries no data, so each target needs its own code.
  template <size_t Index>
  __attribute__((no_sanitize("address", "thread", "undefined"))) static int
  hook(const Word<Places>... Given) {
    HookedCall Call{{Argument{Given}...}, false};
    return count(*Targets[Index], Call);
  }

  /// A table of the hooks would need a relocation for each at start-up.
  template <size_t... Indices>
  static void *hookAt(size_t Index, std::index_sequence<Indices...>) {
    void *Found = nullptr;
    const std::initializer_list<bool> Tried = {
        (Index == Indices &&
         (Found = reinterpret_cast<void *>(&hook<Indices>)))...};
    return Index < Tried.size() ? Found : nullptr;
  }
};

} // namespace

void *newHook(const Row &Of, bool HasLargeCounts, void *Real) {
  void *Hook = Signature<std::make_index_sequence<MostParameters>>::hookAt(
      HooksInUse, std::make_index_sequence<MostHooks>());
  if (Hook)
    Targets[HooksInUse++] = new Target{
        Real, Of.Describe, HasLargeCounts,
        site::make(hashText(Of.Name), site::field(site::Tag::Api, Of.Name))};
  return Hook;
}

} // namespace gpuinstr::fortran
