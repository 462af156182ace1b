// Changes the function pointers through which other modules make their calls.
#include "core/Os.h"

#include <dlfcn.h>
#include <sys/mman.h>

namespace gpuinstr::os {

void *firstDefinition(std::string_view Name) {
  void *Found = nullptr;
  forEachModule([&](const ModuleTables &Module) {
    Found = Found ? Found : Module.definition(Name);
  });
  return Found;
}

bool overwritePointer(void **Place, void *Value) {
  bool IsInModule = false;
  bool IsStored = false;
  const auto Store = [&] {
    __atomic_store_n(Place, Value, __ATOMIC_RELEASE);
    IsStored = true;
  };
  // The loader's lock is held meanwhile, so no two threads change a page's
  // protection at once.
  forEachModule([&](const ModuleTables &Module) {
    if (!Module.holds(static_cast<void *>(Place)))
      return;
    IsInModule = true;
    const int Usual = Module.protectionOf(static_cast<void *>(Place));
    auto *Page = reinterpret_cast<void *>(reinterpret_cast<uintptr_t>(Place) &
                                          ~(pageSize() - 1));
    if (Usual & PROT_WRITE) {
      Store();
    } else if (mayOpenFiles() &&
               mprotect(Page, pageSize(), Usual | PROT_WRITE) == 0) {
      Store();
      mprotect(Page, pageSize(), Usual);
    }
  });
  if (!IsInModule)
    Store();
  return IsStored;
}

void redirectImports(const std::vector<Redirection> &List,
                     std::string_view NameStart) {
  std::vector<std::string> Importers;
  forEachModule([&](const ModuleTables &Module) {
    if (Module.name().substr(0, NameStart.size()) != NameStart)
      return;
    for (const Redirection &Next : List)
      if (Module.imports(Next.Function)) {
        Importers.emplace_back(Module.path());
        return;
      }
  });
  for (const std::string &Path : Importers) {
    // This also waits for a thread that is still relocating the library.
    void *Held = Path.empty() ? nullptr : findLoadedLibrary(Path);
    if (!Path.empty() && !Held)
      continue;
    std::vector<std::pair<void **, void *>> Changes;
    forEachModule([&](const ModuleTables &Module) {
      if (Module.path() == Path)
        for (const auto &[Function, To] : List)
          for (void **Slot : Module.importSlots(Function))
            Changes.emplace_back(Slot, To);
    });
    for (const auto &[Slot, To] : Changes)
      if (*Slot && *Slot != To)
        overwritePointer(Slot, To);
    if (Held) {
      const KeptLoaderError Kept;
      dlclose(Held);
    }
  }
}

} // namespace gpuinstr::os
