// An NVTX tool. NVTX lives in the program's own headers, and hands a tool its
// table of function pointers. That interface is fixed, so it is declared here.
#include "core/Injection.h"
#include "core/Utf8.h"
#include "cuda/CudaBackend.h"
#include "opencl/OpenCLBackend.h"
#include "ranges/NvtxPayloads.h"
#include "ranges/Ranges.h"

namespace gpuinstr::ranges {
namespace {

constexpr const char *PushSite = "0000000000000002\0AnvtxRangePush\0";
constexpr const char *StartSite = "0000000000000003\0AnvtxRangeStart\0";
/// What push and pop return when there is no tool.
constexpr int DepthUntracked = -2;

struct EventAttributes {
  enum : uint8_t { Ascii = 1, Wide = 2, Registered = 3 };
  std::array<uint32_t, 8> Ignored;
  int32_t MessageType;
  const void *Message;
};

using Function = void (*)();
struct CallbackExports {
  size_t Size;
  int (*GetFunctionTable)(int Module, Function ***Table, unsigned *Count);
};
using ExportGetter = const void *(*)(uint32_t Id);

struct ExtensionSegment {
  size_t Id;
  size_t Count;
  Function *Slots;
};
struct Extension {
  uint16_t NvtxVersion;
  uint16_t Size;
  uint16_t Module;
  uint16_t Compatibility;
  size_t SegmentCount;
  ExtensionSegment *Segments;
  const void *GetExport;
  const TypeLayout *Types;
};

std::string textOf(const char *Text) { return Text ? Text : ""; }

std::string textOf(const wchar_t *Text) {
  std::string Utf8;
  for (; Text && *Text; ++Text)
    appendUtf8(std::char_traits<wchar_t>::to_int_type(*Text), Utf8);
  return Utf8;
}

/// A registered string's handle is its text.
std::string textOf(const EventAttributes *Event) {
  if (Event && Event->MessageType == EventAttributes::Wide)
    return textOf(static_cast<const wchar_t *>(Event->Message));
  const bool IsNarrow =
      Event && (Event->MessageType == EventAttributes::Ascii ||
                Event->MessageType == EventAttributes::Registered);
  return IsNarrow ? textOf(static_cast<const char *>(Event->Message)) : "";
}

/// Equal texts get one handle, which is good for the life of the process.
template <typename Character> const void *keep(const Character *Text) {
  const void *Handle = nullptr;
  withThread([&](Process &Self, ThreadLog &) {
    Handle = Self.keepText(textOf(Text));
  });
  return Handle;
}

// Domain is one handle, or nothing for the default domain.
template <typename Message, typename... Domain> struct Handlers {
  static int onPush(Domain... In, Message Name) {
    void *Frame = __builtin_frame_address(0);
    const std::array<const void *, 1> Own{In...};
    if (!ThisThread.IsInOwnCalls)
      shielded([&] { push(PushSite, Own[0], textOf(Name), Frame); });
    return DepthUntracked;
  }

  static uint64_t onStart(Domain..., Message Name) {
    void *Frame = __builtin_frame_address(0);
    uint64_t Handle = 0;
    shielded([&] { Handle = start(StartSite, textOf(Name), Frame); });
    return Handle;
  }
};

int popIn(const void *Domain) {
  if (!ThisThread.IsInOwnCalls)
    pop(Domain);
  return DepthUntracked;
}

int pushPayload(const void *Domain, const Payload *List, size_t Count) {
  void *Frame = __builtin_frame_address(0);
  if (!ThisThread.IsInOwnCalls)
    shielded(
        [&] { push(PushSite, Domain, nameIn(Domain, List, Count), Frame); });
  return DepthUntracked;
}

int popPayload(const void *Domain, const Payload *, size_t) {
  return popIn(Domain);
}

uint64_t startPayload(const void *Domain, const Payload *List, size_t Count) {
  void *Frame = __builtin_frame_address(0);
  uint64_t Handle = 0;
  shielded(
      [&] { Handle = start(StartSite, nameIn(Domain, List, Count), Frame); });
  return Handle;
}

void endPayload(const void *, uint64_t Range, const Payload *, size_t) {
  end(Range);
}

/// A copy, since the module that gave them may be unloaded.
std::array<TypeLayout, 128> KnownTypes{};

void keepTypes(const TypeLayout *Types) {
  static std::atomic<bool> AreKept{false};
  if (!Types || AreKept.exchange(true))
    return;
  const size_t Count = std::min<size_t>(Types->Size, KnownTypes.size());
  std::copy_n(Types, Count, KnownTypes.begin());
  KnownTypes[0].Size = static_cast<uint16_t>(Count);
}

uint64_t registerSchema(const void *Domain, const SchemaAttributes *Given) {
  uint64_t Id = 0;
  if (Given)
    shielded([&] { Id = addSchema(Domain, *Given, KnownTypes.data()); });
  return Id;
}

template <typename Character>
void nameThread(uint32_t SystemId, const Character *Name) {
  withThread([&](Process &Self, ThreadLog &) {
    Self.names().nameThread(SystemId, textOf(Name));
  });
}

template <typename ApiBackend, typename Character>
void nameStream(void *Handle, const Character *Name) {
  withThread([&](Process &Self, ThreadLog &Thread) {
    if (format::StreamRecord *Stream =
            Self.backend<ApiBackend>().streamRecord(Handle, Thread))
      Self.names().nameStream(*Stream, textOf(Name));
  });
}

template <typename Pointer> Function erased(Pointer Typed) {
  return reinterpret_cast<Function>(Typed);
}

void install(const CallbackExports &Exports, int Module,
             std::initializer_list<std::pair<unsigned, Function>> ById) {
  Function **Table = nullptr;
  unsigned Count = 0;
  if (!Exports.GetFunctionTable(Module, &Table, &Count))
    return;
  for (const auto &[Id, Handler] : ById)
    if (Id < Count && Table[Id])
      *Table[Id] = Handler;
}

template <typename ApiBackend>
void installStreamNames(const CallbackExports &Exports, int Module,
                        unsigned FirstId) {
  install(Exports, Module,
          {{FirstId, erased(&nameStream<ApiBackend, char>)},
           {FirstId + 1, erased(&nameStream<ApiBackend, wchar_t>)}});
}

} // namespace

void requestNvtx() { requestInjection(injection::Nvtx); }

} // namespace gpuinstr::ranges

// NOLINTBEGIN(readability-identifier-naming): the C ABI's names
extern "C" {

/// As gpuinstr_cuda_starting, it reaches the copy of the runtime that is in
/// use.
__attribute__((visibility("default"), noinline)) int
gpuinstr_nvtx_starting(gpuinstr::ranges::ExportGetter getExports) {
  using namespace gpuinstr::ranges;
  constexpr uint32_t Callbacks = 1;
  constexpr int Core = 1;
  constexpr int CudaDriver = 2;
  constexpr int OpenCL = 3;
  constexpr int CudaRuntime = 4;
  constexpr int Domains = 5;
  const auto *Exports =
      static_cast<const CallbackExports *>(getExports(Callbacks));
  if (!Exports || gpuinstr_probes_off)
    return 0;
  using Event = const EventAttributes *;
  using Handle = const void *;
  install(*Exports, Core,
          {{4, erased(&Handlers<Event>::onStart)},
           {5, erased(&Handlers<const char *>::onStart)},
           {6, erased(&Handlers<const wchar_t *>::onStart)},
           {7, erased(&end)},
           {8, erased(&Handlers<Event>::onPush)},
           {9, erased(&Handlers<const char *>::onPush)},
           {10, erased(&Handlers<const wchar_t *>::onPush)},
           {11, erased(+[] { return popIn(nullptr); })},
           {14, erased(&nameThread<char>)},
           {15, erased(&nameThread<wchar_t>)}});
  installStreamNames<gpuinstr::cuda::CudaBackend>(*Exports, CudaDriver, 5);
  installStreamNames<gpuinstr::opencl::OpenCLBackend>(*Exports, OpenCL, 5);
  installStreamNames<gpuinstr::cuda::CudaBackend>(*Exports, CudaRuntime, 3);
  install(
      *Exports, Domains,
      {{2, erased(&Handlers<Event, Handle>::onStart)},
       {3, erased(+[](Handle, uint64_t Range) { end(Range); })},
       {4, erased(&Handlers<Event, Handle>::onPush)},
       {5, erased(&popIn)},
       {10, erased(+[](Handle, const char *Text) { return keep(Text); })},
       {11, erased(+[](Handle, const wchar_t *Text) { return keep(Text); })},
       {12, erased(&keep<char>)},
       {13, erased(&keep<wchar_t>)}});
  return 1;
}

__attribute__((visibility("default"))) int
InitializeInjectionNvtx2(gpuinstr::ranges::ExportGetter getExports) {
  return gpuinstr_nvtx_starting(getExports);
}

/// A range may begin in NVTX's core and end in this extension, as NCCL's do.
__attribute__((visibility("default"), noinline)) int
gpuinstr_nvtx_extension_starting(const gpuinstr::ranges::Extension *extension) {
  using namespace gpuinstr::ranges;
  constexpr uint16_t Payloads = 2;
  constexpr uint16_t FirstWithRanges = 0x0103;
  if (gpuinstr_probes_off)
    return 0;
  if (extension->Module != Payloads || !extension->SegmentCount ||
      extension->Compatibility < FirstWithRanges ||
      extension->Compatibility >> 8 != 1)
    return 1;
  keepTypes(extension->Types);
  const ExtensionSegment &Table = extension->Segments[0];
  for (const auto &[Id, Handler] : {std::pair{0U, erased(&registerSchema)},
                                    {3U, erased(&pushPayload)},
                                    {4U, erased(&popPayload)},
                                    {5U, erased(&startPayload)},
                                    {6U, erased(&endPayload)}})
    if (Id < Table.Count)
      Table.Slots[Id] = Handler;
  return 1;
}

__attribute__((visibility("default"))) int
InitializeInjectionNvtxExtension(const gpuinstr::ranges::Extension *extension) {
  return gpuinstr_nvtx_extension_starting(extension);
}

/// How NVTX finds a tool that is linked into the same module.
auto *InitializeInjectionNvtx2_fnptr = &InitializeInjectionNvtx2;
auto *InitializeInjectionNvtxExtension_fnptr =
    &InitializeInjectionNvtxExtension;

} // extern "C"
// NOLINTEND(readability-identifier-naming)
