#include "core/Os.h"
#include "core/linux/Uncancellable.h"

#include <algorithm>
#include <cstring>
#include <dlfcn.h>
#include <link.h>
#include <new>
#include <sys/auxv.h>
#include <unwind.h>

namespace gpuinstr::os {
namespace {

std::string buildIdIn(const char *Notes, size_t Size, size_t Alignment) {
  const auto Padded = [&](size_t Length) {
    return (Length + Alignment - 1) / Alignment * Alignment;
  };
  for (size_t At = 0; At + sizeof(ElfW(Nhdr)) <= Size;) {
    ElfW(Nhdr) Note;
    std::memcpy(&Note, Notes + At, sizeof Note);
    const char *Owner = Notes + At + sizeof Note;
    const size_t Value = Padded(At + sizeof Note + Note.n_namesz);
    At = Padded(Value + Note.n_descsz);
    if (At > Size || Note.n_type != NT_GNU_BUILD_ID || Note.n_namesz != 4 ||
        std::memcmp(Owner, "GNU", 4) != 0)
      continue;
    std::string Hex;
    for (size_t I = 0; I < Note.n_descsz; ++I) {
      const auto Byte = static_cast<unsigned char>(Notes[Value + I]);
      Hex += "0123456789abcdef"[Byte >> 4];
      Hex += "0123456789abcdef"[Byte & 15];
    }
    return Hex;
  }
  return {};
}

LoadedModule describeModule(const dl_phdr_info &Info) {
  LoadedModule Module;
  Module.Path = Info.dlpi_name ? Info.dlpi_name : "";
  Module.LoadBias = Info.dlpi_addr;
  Module.Code = {UINTPTR_MAX, 0};
  for (unsigned I = 0; I < Info.dlpi_phnum; ++I) {
    const ElfW(Phdr) &Segment = Info.dlpi_phdr[I];
    const uintptr_t Begin = Info.dlpi_addr + Segment.p_vaddr;
    if (Segment.p_type == PT_LOAD && (Segment.p_flags & PF_X))
      Module.Code = {std::min(Module.Code.Begin, Begin),
                     std::max(Module.Code.End, Begin + Segment.p_memsz)};
    if (Segment.p_type == PT_NOTE && Module.BuildId.empty())
      Module.BuildId = buildIdIn(reinterpret_cast<const char *>(Begin),
                                 Segment.p_memsz, Segment.p_align == 8 ? 8 : 4);
  }
  return Module;
}

/// The loader lists modules in the order of loading, so all that come before
/// the loader itself were there when the program started. The runtime is linked
/// so that it is never unloaded.
void markPermanent(std::vector<LoadedModule> &Modules) {
  bool IsFromStart = false;
  for (auto Module = Modules.rbegin(); Module != Modules.rend(); ++Module) {
    IsFromStart |= Module->LoadBias == getauxval(AT_BASE);
    Module->IsPermanent =
        IsFromStart || Module->Path.empty() ||
        Module->Code.holds(reinterpret_cast<uintptr_t>(&markPermanent));
  }
}

/// A failure of ours must not show in the program's next dlerror().
void *withoutError(void *Result) {
  if (!Result)
    dlerror();
  return Result;
}

} // namespace

size_t unwindStack(uintptr_t *Addresses, size_t Capacity) {
  struct Output {
    uintptr_t *Next;
    uintptr_t *End;
  } Out{Addresses, Addresses + Capacity};
  _Unwind_Backtrace(
      [](_Unwind_Context *Context, void *Argument) {
        auto &Out = *static_cast<Output *>(Argument);
        const uintptr_t Address = _Unwind_GetIP(Context);
        if (!Address || Out.Next == Out.End)
          return _URC_END_OF_STACK;
        *Out.Next++ = Address;
        return _URC_NO_REASON;
      },
      &Out);
  return Out.Next - Addresses;
}

bool programIsUnwinding() {
  static bool (*const UncaughtException)() = reinterpret_cast<bool (*)()>(
      findSymbol(nullptr, "_ZSt18uncaught_exceptionv"));
  return UncaughtException && UncaughtException();
}

uint64_t modulesUnloaded() {
  uint64_t Count = 0;
  dl_iterate_phdr(
      [](dl_phdr_info *Info, size_t, void *Result) {
        *static_cast<uint64_t *>(Result) = Info->dlpi_subs;
        return 1;
      },
      &Count);
  return Count;
}

uint64_t moduleGeneration() {
  uint64_t Generation = 0;
  dl_iterate_phdr(
      [](dl_phdr_info *Info, size_t, void *Result) {
        *static_cast<uint64_t *>(Result) = Info->dlpi_adds + Info->dlpi_subs;
        return 1;
      },
      &Generation);
  return Generation;
}

std::vector<LoadedModule> loadedModules() {
  std::vector<LoadedModule> Modules;
  dl_iterate_phdr(
      [](dl_phdr_info *Info, size_t, void *Result) {
        // Unwinding from here would leave the loader's lock held.
        try {
          static_cast<std::vector<LoadedModule> *>(Result)->push_back(
              describeModule(*Info));
          return 0;
        } catch (const std::bad_alloc &) {
          return 1;
        }
      },
      &Modules);
  markPermanent(Modules);
  for (LoadedModule &Module : Modules)
    if (Module.Path.empty())
      Module.Path = executablePath();
    // The kernel's own module has no file, and is not worth a system call.
    else if (Module.Path != "linux-vdso.so.1")
      Module.Path = absolutePath(Module.Path);
  return Modules;
}

void *openLibrary(const std::string &Name) {
  const Uncancellable Guard;
  const KeptLoaderError Kept;
  return withoutError(dlopen(Name.c_str(), RTLD_LAZY | RTLD_LOCAL));
}

void *findLoadedLibrary(const std::string &Name) {
  const Uncancellable Guard;
  const KeptLoaderError Kept;
  return withoutError(dlopen(Name.c_str(), RTLD_LAZY | RTLD_NOLOAD));
}

void *findSymbol(void *Library, const char *Name) {
  const KeptLoaderError Kept;
  return withoutError(dlsym(Library ? Library : RTLD_DEFAULT, Name));
}

std::optional<std::string> libraryHolding(const void *Code) {
  Dl_info Info{};
  link_map *Module = nullptr;
  if (!dladdr1(Code, &Info, reinterpret_cast<void **>(&Module),
               RTLD_DL_LINKMAP) ||
      !Module || !*Module->l_name)
    return std::nullopt;
  return absolutePath(Module->l_name);
}

} // namespace gpuinstr::os
