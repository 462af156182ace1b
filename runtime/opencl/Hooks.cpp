#include "opencl/Hooks.h"

#include "Probes.h"
#include "contract/SiteText.h"
#include "opencl/Hooking.h"
#include "opencl/OpenCLBackend.h"
#include "opencl/twins/TwinHooks.h"

// It must come last.
#include "opencl/HookedRows.h"

namespace gpuinstr::opencl {
namespace {

using row::Phase;

/// Whether a probe or another hook is counting this call already. A call that
/// has passed this station is waiting for a callback, whose calls are new ones.
bool isCountedAlready(gpuinstr_kind Kind, Station At) {
  ThreadLog *Thread = Process::threadIfAny();
  Call *Open = Thread ? Thread->innermost() : nullptr;
  if (!Open || Open->Kind != Kind || Open->OpenCL.Passed == Station::None ||
      Open->OpenCL.Passed >= At)
    return false;
  Open->OpenCL.Passed = At;
  return true;
}

GPUINSTR_SIDE_PATH bool isNotToBeCounted(gpuinstr_kind Kind, Station At) {
  return isCountedAlready(Kind, At) || gpuinstr_probes_off ||
         ThisThread.IsInOwnCalls;
}

GPUINSTR_SIDE_PATH void beginAt(Station At, gpuinstr_probe &Probe,
                                const char *Site) {
  Probe.size = sizeof Probe;
  Probe.backend = GPUINSTR_BACKEND_OPENCL;
  beginUnprobed(Probe, Site);
  ThreadLog *Thread = Process::threadIfAny();
  if (Call *Open = Thread ? Thread->find(Probe) : nullptr)
    Open->OpenCL.Passed = At;
}

constexpr size_t LongestSite = 80;

/// A site with the function's name and no line. Its id is spelled with letters
/// that no hexadecimal id has.
constexpr std::array<char, LongestSite> siteOf(std::string_view Function) {
  std::array<char, LongestSite> Text{};
  uint64_t Id = 0;
  size_t End = site::IdLength + 1;
  Text[End++] = static_cast<char>(site::Tag::Api);
  for (const char Next : Function)
    Id = mixHash(Id, Text[End++] = Next);
  for (size_t I = 0; I < site::IdLength; ++I, Id >>= 4)
    Text[I] = static_cast<char>('g' + (Id & 15));
  return Text;
}

template <typename Row, typename Function> struct CountsCall;
template <typename Row, typename Result, typename... Arguments>
struct CountsCall<Row, Result (*)(Arguments...)> {
  static constexpr auto Site = siteOf(Row::Name);

  GPUINSTR_SIDE_PATH static Result call(Arguments... Given, const Target &To) {
    const auto Real = To.real<Result (*)(Arguments...)>();
    if (isNotToBeCounted(Row::Kind, To.At))
      return Real(Given...);
    gpuinstr_probe Probe{};
    cl_int Error = CL_SUCCESS;
    Probe.kind = Row::Kind;
    Probe.frame = __builtin_frame_address(0);
    Row::template apply<Phase::Before>(Probe, 0, Error, Given...);
    beginAt(To.At, Probe, Site.data());
    Row::template apply<Phase::Begun>(Probe, 0, Error, Given...);
    if constexpr (std::is_void_v<Result>) {
      Real(Given...);
      gpuinstr_probe_end(&Probe);
    } else {
      const Result Returned = Real(Given...);
      if constexpr (std::is_pointer_v<Result>)
        Probe.status = Returned ? 0 : -1;
      else
        Probe.status = Returned;
      Row::template apply<Phase::Status>(Probe, Returned, Error, Given...);
      if (Probe.status == 0)
        Row::template apply<Phase::After>(Probe, Returned, Error, Given...);
      gpuinstr_probe_end(&Probe);
      return Returned;
    }
  }
};

/// Hides the profiling flag from code without probes too.
template <gpuinstr_query Query> struct CorrectsQuery {
  template <typename Handle>
  GPUINSTR_SIDE_PATH static cl_int call(Handle Object, cl_uint Name,
                                        size_t Size, void *Value,
                                        size_t *SizeOut, const Target &To) {
    const auto Real =
        To.real<cl_int (*)(Handle, cl_uint, size_t, void *, size_t *)>();
    std::optional<cl_int> Corrected;
    // The runtime's own queries need the true answer.
    if (Process *Self = Process::ifStarted(); Self && !ThisThread.ShieldDepth)
      shielded([&] {
        Corrected = Self->backend<OpenCLBackend>().correctQuery(
            Query, reinterpret_cast<void (*)()>(Real), false, Object, Name,
            Size, Value, SizeOut);
      });
    return Corrected ? *Corrected : Real(Object, Name, Size, Value, SizeOut);
  }
};

template <typename Row, typename Function>
Function hookedRow(Function Real, Station At) {
  if constexpr (std::is_same_v<Row, row::clGetCommandQueueInfo>)
    return hooked<CorrectsQuery<GPUINSTR_QUERY_QUEUE>>(Real, At);
  else if constexpr (std::is_same_v<Row, row::clGetEventProfilingInfo>)
    return hooked<CorrectsQuery<GPUINSTR_QUERY_EVENT_PROFILING>>(Real, At);
  else
    return hooked<CountsCall<Row, Function>>(Real, At);
}

/// A replay may leave out its queue, which the command buffer got here.
struct NotesCommandBuffer {
  using Function = void *(*)(cl_uint, const cl_command_queue *, const void *,
                             cl_int *);

  GPUINSTR_SIDE_PATH static void *call(cl_uint Count,
                                       const cl_command_queue *Queues,
                                       const void *Properties, cl_int *Error,
                                       const Target &To) {
    void *Made = To.real<Function>()(Count, Queues, Properties, Error);
    if (Made && Count && Queues)
      withThread([&](Process &Self, ThreadLog &) {
        Self.backend<OpenCLBackend>().queues().addCommandBuffer(Made, *Queues);
      });
    return Made;
  }
};

GPUINSTR_SLOW_PATH void *hookedExtension(void *Real, std::string_view Name,
                                         Station At) {
  if (Name == "clCreateCommandBufferKHR")
    return reinterpret_cast<void *>(hooked<NotesCommandBuffer>(
        reinterpret_cast<NotesCommandBuffer::Function>(Real), At));
#define EXTENSION(Function, ...)                                               \
  if (Name == #Function)                                                       \
    return reinterpret_cast<void *>(                                           \
        hookedRow<row::Function>(reinterpret_cast<__VA_ARGS__>(Real), At));
#include "opencl/Extensions.def"
  return hookExtensionForTwins(Real, Name, At);
}

/// Platform is one handle, or nothing for the function of OpenCL 1.0.
template <typename... Platform> struct HooksExtensions {
  static void *call(Platform... Of, const char *Name, const Target &To) {
    void *Found = To.real<void *(*)(Platform..., const char *)>()(Of..., Name);
    return Found ? hookedExtension(Found, Name, To.At) : nullptr;
  }
};

template <typename Row> constexpr bool IsExtension = false;
#define EXTENSION(Function, ...)                                               \
  template <> constexpr bool IsExtension<row::Function> = true;
#include "opencl/Extensions.def"

} // namespace

void hookTable(cl_icd_dispatch &Table, Station At) {
  // These go below the others, so that they run while a call is being counted.
  // Some loaders start a layer twice, and then give it its own table.
  auto *const Launch = Table.clEnqueueNDRangeKernel;
  if (!isHook<CountsCall<row::clEnqueueNDRangeKernel,
                         std::decay_t<decltype(Launch)>>>(Launch, At))
    hookForTwins(Table, At);
  row::forEach([&](auto Next) {
    using Row = decltype(Next);
    if constexpr (!IsExtension<Row>)
      Row::entryIn(Table) = hookedRow<Row>(Row::entryIn(Table), At);
  });
  Table.clGetExtensionFunctionAddress =
      hooked<HooksExtensions<>>(Table.clGetExtensionFunctionAddress, At);
  Table.clGetExtensionFunctionAddressForPlatform =
      hooked<HooksExtensions<cl_platform_id>>(
          Table.clGetExtensionFunctionAddressForPlatform, At);
}

} // namespace gpuinstr::opencl
