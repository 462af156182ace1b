// A Kokkos tool, which makes a range of each region and each labelled kernel.
// Kokkos loads the library that KOKKOS_TOOLS_LIBS names, and looks these
// functions up in it.
#include "core/Injection.h"
#include "ranges/Ranges.h"

namespace gpuinstr::ranges {
namespace {

constexpr const char *RegionSite = "0000000000000004\0AKokkos::pushRegion\0";
constexpr const char *KernelSite = "0000000000000005\0AKokkos::parallel\0";
/// The address of this is the domain, which keeps Kokkos's pops apart from the
/// program's.
const char KokkosDomain = 0;

/// The start of Kokkos_Tools_ToolSettings.
struct KokkosSettings {
  bool RequiresGlobalFencing;
};

void pushLabel(const char *Site, const char *Label, const void *Frame) {
  push(Site, &KokkosDomain, Label ? Label : "", Frame);
}

} // namespace

void requestKokkos() {
  if (!std::getenv(injection::OlderKokkos))
    requestInjection(injection::Kokkos);
}

} // namespace gpuinstr::ranges

using namespace gpuinstr::ranges;

// NOLINTBEGIN(readability-identifier-naming): the names are Kokkos's
#pragma GCC visibility push(default)
extern "C" {

/// Otherwise Kokkos waits for the device around every kernel.
void kokkosp_request_tool_settings(uint32_t, KokkosSettings *Settings) {
  Settings->RequiresGlobalFencing = false;
}

void kokkosp_push_profile_region(const char *Name) {
  pushLabel(RegionSite, Name, __builtin_frame_address(0));
}

void kokkosp_pop_profile_region() { pop(&KokkosDomain); }

void kokkosp_begin_parallel_for(const char *Label, uint32_t, uint64_t *) {
  pushLabel(KernelSite, Label, __builtin_frame_address(0));
}

void kokkosp_begin_parallel_reduce(const char *Label, uint32_t, uint64_t *) {
  pushLabel(KernelSite, Label, __builtin_frame_address(0));
}

void kokkosp_begin_parallel_scan(const char *Label, uint32_t, uint64_t *) {
  pushLabel(KernelSite, Label, __builtin_frame_address(0));
}

void kokkosp_end_parallel_for(uint64_t) { pop(&KokkosDomain); }
void kokkosp_end_parallel_reduce(uint64_t) { pop(&KokkosDomain); }
void kokkosp_end_parallel_scan(uint64_t) { pop(&KokkosDomain); }

} // extern "C"
#pragma GCC visibility pop
// NOLINTEND(readability-identifier-naming)
