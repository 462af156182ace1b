#include "core/Os.h"

#include <link.h>
#include <sys/mman.h>

namespace gpuinstr::os {
namespace {

bool isInModule(uintptr_t Address) {
  return dl_iterate_phdr(
      [](dl_phdr_info *Info, size_t, void *Sought) {
        const uintptr_t Offset =
            *static_cast<uintptr_t *>(Sought) - Info->dlpi_addr;
        for (unsigned I = 0; I < Info->dlpi_phnum; ++I)
          if (const ElfW(Phdr) &Segment = Info->dlpi_phdr[I];
              Segment.p_type == PT_LOAD &&
              Offset - Segment.p_vaddr < Segment.p_memsz)
            return 1;
        return 0;
      },
      &Address);
}

} // namespace

bool mayBeOnHeap(uintptr_t Address) {
  // With this flag msync does nothing but fail for a page that is not mapped.
  return msync(reinterpret_cast<void *>(Address & -pageSize()), 1, MS_ASYNC) ==
             0 &&
         !isInModule(Address);
}

} // namespace gpuinstr::os
