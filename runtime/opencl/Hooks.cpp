#include "opencl/Hooks.h"

#include "Probes.h"
#include "contract/SiteText.h"
#include "opencl/OpenCLBackend.h"

// It must come last.
#include "opencl/HookedRows.h"

namespace gpuinstr::opencl {
namespace {

using row::Phase;

/// Each driver, and each loader's layer, has its own real functions. A plain
/// function pointer carries no data, so each of them needs its own hook.
constexpr size_t MostTargets = 8;

/// The function that a hook passes its calls on to.
struct Target {
  void *Real;
  Station At;

  template <typename Function> Function real() const {
    return reinterpret_cast<Function>(Real);
  }
};
using Targets = std::array<Target, MostTargets>;
using HookList = std::array<void *, MostTargets>;

/// Returns Real itself if it is null or a hook for that station already, or if
/// no hook is left.
GPUINSTR_SLOW_PATH void *claimHook(Targets &Known, const HookList &Hooks,
                                   void *Real, Station At) {
  if (!Real)
    return nullptr;
  for (size_t I = 0; I < MostTargets; ++I) {
    if (Real == Hooks[I] && Known[I].At == At)
      return Real;
    void *Held = nullptr;
    if (replace(Known[I].Real, Held, Real) || Held == Real) {
      __atomic_store(&Known[I].At, &At, __ATOMIC_RELAXED);
      return Hooks[I];
    }
  }
  RanOutOfHooks = true;
  return Real;
}

template <typename Handler> Targets TargetsOf;

template <typename Handler, size_t Index, typename Result,
          typename... Arguments>
Result hook(Arguments... Given) {
  return Handler::call(Given..., TargetsOf<Handler>[Index]);
}

template <typename Handler, typename Result, typename... Arguments,
          size_t... Indices>
auto hooked(Result (*Real)(Arguments...), Station At,
            std::index_sequence<Indices...>) {
  const HookList Hooks = {reinterpret_cast<void *>(
      &hook<Handler, Indices, Result, Arguments...>)...};
  return reinterpret_cast<decltype(Real)>(
      claimHook(TargetsOf<Handler>, Hooks, reinterpret_cast<void *>(Real), At));
}

/// Returns a function that calls Handler::call with its arguments and a Target.
template <typename Handler, typename Function>
Function hooked(Function Real, Station At) {
  return hooked<Handler>(Real, At, std::make_index_sequence<MostTargets>());
}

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
  return Real;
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
