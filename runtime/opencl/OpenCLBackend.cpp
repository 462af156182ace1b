#include "opencl/OpenCLBackend.h"

#include "opencl/Shapes.h"

#include <algorithm>

namespace gpuinstr::opencl {

struct QueueCreation {
  /// The copy of the program's list that the driver is given.
  PropertyList Properties;
  AddedFlag Added = AddedFlag::None;
};

namespace {

template <typename Handle> Handle handle(gpuinstr_u64 Word) {
  return reinterpret_cast<Handle>(Word);
}

/// The wrapper's `event` parameter.
cl_event *&eventArgument(const gpuinstr_probe &Probe) {
  return *static_cast<cl_event **>(Probe.event_argument);
}

/// Where the driver stores the event of a call whose program wants none.
cl_event *ownEventPlace(Call &Open) { return &Open.OpenCL.Event; }

/// Where the driver stores the program's event; null if it wants none.
cl_event *programsEventPlace(Call &Open) {
  cl_event *Place =
      Open.Probe->event_argument ? eventArgument(*Open.Probe) : nullptr;
  return Place == ownEventPlace(Open) ? nullptr : Place;
}

/// Programs often wait for an event and receive the next in the same variable.
void saveOverwrittenWait(Call &Open) {
  const gpuinstr_probe &Probe = *Open.Probe;
  cl_event *Place = programsEventPlace(Open);
  if (Place && Probe.wait_list &&
      (reinterpret_cast<uintptr_t>(Place) -
       reinterpret_cast<uintptr_t>(Probe.wait_list)) /
              sizeof(cl_event) <
          Probe.wait_count)
    Open.OpenCL.Event = *Place;
}

size_t bytesPerPixel(const Library *Api, cl_mem Image) {
  return Api && isDriversHandle(Image)
             ? query<size_t>(Api->GetImageInfo, Image, CL_IMAGE_ELEMENT_SIZE)
                   .value_or(0)
             : 0;
}

} // namespace

uint32_t OpenCLBackend::nameOf(const Library *Api, const gpuinstr_probe &Probe,
                               ThreadLog &Thread) {
  TextBuffer Buffer;
  auto *Kernel = handle<cl_kernel>(Probe.object);
  // Asked each time, because a released kernel's handle comes again.
  const std::string_view Name =
      Api && Probe.kind == GPUINSTR_KIND_KERNEL && Fakes.isReal(Kernel)
          ? queryText(Api->GetKernelInfo, Kernel, CL_KERNEL_FUNCTION_NAME,
                      Buffer)
          : directionName(Probe.direction);
  return Name.empty() ? 0 : Thread.name(Name);
}

GPUINSTR_HOT_PATH void OpenCLBackend::begin(ThreadLog &Thread, Call &Open) {
  const gpuinstr_probe &Probe = *Open.Probe;
  Open.OpenCL.Passed = Station::Probe;
  const Library *Api = Fakes.libraryOf(Probe.site, Thread);
  Open.Name = nameOf(Api, Probe, Thread);
  if (!Api) {
    Open.Probe->flags |= GPUINSTR_IS_MOCKED;
    return;
  }
  Open.OpenCL.Api = Api;
  if ((Probe.flags & GPUINSTR_HAS_WAIT_LIST) && Probe.wait_count)
    saveOverwrittenWait(Open);
  if (Probe.kind == GPUINSTR_KIND_GRAPH && !Probe.stream) {
    Open.Probe->flags |= GPUINSTR_HAS_STREAM;
    Open.Probe->stream = reinterpret_cast<uintptr_t>(
        Known.queueOfCommandBuffer(handle<void *>(Probe.object)));
  }
  if (Probe.flags & GPUINSTR_CREATES_STREAM)
    beginQueueCreation(Open);
  else if (Probe.flags & GPUINSTR_HAS_STREAM)
    beginOnQueue(*Api, Open);
}

void OpenCLBackend::beginQueueCreation(Call &Open) {
  if (!Fakes.isReal(handle<cl_device_id>(Open.Probe->object)))
    return;
  void *Argument = Open.Probe->properties_argument;
  QueueCreation &New = *(Open.OpenCL.Creation = new QueueCreation);
  New.Added = Open.Flags & GPUINSTR_PROPERTY_LIST
                  ? addProfilingFlag(
                        *static_cast<const cl_queue_properties **>(Argument),
                        New.Properties)
                  : addProfilingFlag(
                        *static_cast<cl_command_queue_properties *>(Argument));
}

void OpenCLBackend::beginOnQueue(const Library &Api, Call &Open) {
  const gpuinstr_probe &Probe = *Open.Probe;
  Queue *Target = Known.get(Api, handle<cl_command_queue>(Probe.stream));
  if (!Target)
    return;
  Open.OpenCL.Target = Target;
  Open.Stream = Target->Stream;
  Open.Device = Target->Target.load()->Record;
  // Before the call: after it, another thread may be given the same handle.
  if (Probe.flags & GPUINSTR_RELEASES_STREAM)
    --Target->References;
  if (Probe.flags & GPUINSTR_RETAINS_STREAM)
    ++Target->References;
  if (Probe.flags & GPUINSTR_BLOCKS)
    Open.Awaited = {Tickets::draw(), Open.Stream};
}

void OpenCLBackend::measure(Call &Open) {
  const gpuinstr_probe &Probe = *Open.Probe;
  const auto *Target = Open.OpenCL.Target;
  if (Target && Target->Profiles && Probe.event_argument &&
      !eventArgument(Probe))
    eventArgument(Probe) = ownEventPlace(Open);
}

void OpenCLBackend::end(ThreadLog &Thread, Call &Open) {
  gpuinstr_probe &Probe = *Open.Probe;
  const Library *Api = Open.OpenCL.Api;
  if (Probe.status == CL_SUCCESS && (Probe.flags & GPUINSTR_COUNTS_PIXELS))
    Probe.bytes *= bytesPerPixel(Api, handle<cl_mem>(Probe.object));
  if (!Api)
    return;
  if (Probe.flags & GPUINSTR_CREATES_STREAM) {
    const std::unique_ptr<QueueCreation> Made(Open.OpenCL.Creation);
    if (Probe.status == CL_SUCCESS)
      Known.describe(*Api, handle<cl_command_queue>(Probe.stream),
                     Made ? Made->Added : AddedFlag::None);
  }
  if (Probe.status == CL_SUCCESS) {
    followEvents(*Api, Thread, Open);
    if (Probe.kind == GPUINSTR_KIND_ALLOC) {
      followView(*Api, Probe);
      followInitialCopy(*Api, Thread, Open);
    }
  }
  auto *Target = Open.OpenCL.Target;
  if (Probe.status == CL_SUCCESS && Target && Open.Weight &&
      expectsWork(Probe) && Probe.event_argument)
    endEnqueue(*Api, Thread, Open, *Target);
  if (Probe.status == CL_SUCCESS && Target && Target->IsInOrder &&
      Open.IsPending)
    markEvent(Open);
  if (Probe.flags & GPUINSTR_BLOCKS)
    endWait(*Api, Open, Target);
  // Our events keep their queue and context alive, so let go of those we can.
  if ((Probe.flags & GPUINSTR_RELEASES_STREAM) && Target &&
      Target->References <= 0)
    Commands.letGoOf(*Api, *Target);
  else if (Probe.flags & (GPUINSTR_RELEASES_CONTEXT | GPUINSTR_RELEASES_STREAM))
    Commands.collectUnlessBusy(*Api);
  if (Twins && (Probe.flags & (GPUINSTR_BLOCKS | GPUINSTR_RELEASES_CONTEXT |
                               GPUINSTR_RELEASES_STREAM)))
    Twins->collect();
}

// The wait list is read only now, when the driver has accepted it.
void OpenCLBackend::followEvents(const Library &Api, ThreadLog &Thread,
                                 Call &Open) {
  const cl_event *Place = programsEventPlace(Open);
  const auto *List = Thread.recordsWaitsOf(Open)
                         ? static_cast<const cl_event *>(Open.Probe->wait_list)
                         : nullptr;
  for (size_t I = 0; List && I < Open.Probe->wait_count; ++I) {
    cl_event Event = &List[I] == Place ? Open.OpenCL.Event : List[I];
    Thread.addWait(Open, Recorded.contains(Api, Event)
                             ? reinterpret_cast<uintptr_t>(Event)
                             : 0);
  }
  if (Place && !Open.Ignored && Owner.file().mode() == format::Mode::Trace &&
      Fakes.isReal(*Place)) {
    Open.ProducedEvent = reinterpret_cast<uintptr_t>(*Place);
    Recorded.add(Api, *Place);
  }
}

// A sub-buffer, or an image over a buffer, has no memory of its own.
void OpenCLBackend::followView(const Library &Api, gpuinstr_probe &Probe) {
  auto *Made = handle<cl_mem>(Probe.address);
  const bool MayBeView = Probe.memory == GPUINSTR_MEMORY_NONE ||
                         (Probe.flags & GPUINSTR_COUNTS_PIXELS);
  if (!MayBeView || !Api.GetMemObjectInfo || !Fakes.isReal(Made))
    return;
  cl_mem Parent =
      query<cl_mem>(Api.GetMemObjectInfo, Made, CL_MEM_ASSOCIATED_MEMOBJECT)
          .value_or(nullptr);
  if (!Parent)
    return;
  Probe.memory = GPUINSTR_MEMORY_NONE;
  Probe.bytes = 0;
  Owner.memory().addView(Probe.address, reinterpret_cast<uintptr_t>(Parent));
}

void OpenCLBackend::followInitialCopy(const Library &Api, ThreadLog &Thread,
                                      const Call &Open) {
  auto *Made = handle<cl_mem>(Open.Probe->address);
  // A view has its parent's flags, but followView has taken its bytes away.
  if ((Open.Flags & GPUINSTR_GIVES_HANDLE) && Open.Probe->bytes &&
      Api.GetMemObjectInfo && isDriversHandle(Made) &&
      (query<cl_mem_flags>(Api.GetMemObjectInfo, Made, CL_MEM_FLAGS)
           .value_or(0) &
       CL_MEM_COPY_HOST_PTR))
    Thread.countInitialCopy(Open);
}

// In the other modes every launch's own times show that it has finished.
void OpenCLBackend::markEvent(Call &Open) {
  cl_event *Event = programsEventPlace(Open);
  if (Owner.file().mode() != format::Mode::Light || !Event)
    return;
  // The event stands for this launch too, so its ticket must come first.
  Open.Counted->Pending.issued();
  Open.IsPending = false;
  Marks.set(reinterpret_cast<uintptr_t>(*Event),
            {Tickets::draw(), Open.Stream});
}

void OpenCLBackend::endWait(const Library &Api, Call &Open, Queue *Target) {
  const gpuinstr_probe &Probe = *Open.Probe;
  const bool Succeeded = Probe.status == CL_SUCCESS;
  if (Target && Succeeded &&
      (Probe.kind == GPUINSTR_KIND_SYNC || Target->IsInOrder))
    Owner.tickets().leave(Open.Awaited.Ticket, Open.Awaited.On);
  if (isFatal(Probe.status) ||
      (Target && Probe.status == CL_INVALID_COMMAND_QUEUE))
    Owner.tickets().failDevice(Probe.status);
  Awaited Finished;
  if (Succeeded && Probe.event_argument && eventArgument(Probe))
    Finished = {eventArgument(Probe), 1};
  else if (Succeeded && Probe.kind == GPUINSTR_KIND_SYNC)
    Finished = {handle<const cl_event *>(Probe.address), Probe.source};
  for (size_t I = 0; I < Finished.Count; ++I) {
    const auto [Ticket, On] =
        Marks.get(reinterpret_cast<uintptr_t>(Finished.Events[I]));
    Owner.tickets().leave(Ticket, On);
  }
  Finished.On = Target;
  Commands.collect(Api, Finished);
}

void OpenCLBackend::endEnqueue(const Library &Api, ThreadLog &Thread,
                               Call &Open, Queue &Target) {
  const gpuinstr_probe &Probe = *Open.Probe;
  cl_event *Event = eventArgument(Probe);
  if (Open.OpenCL.IsTakenByTwin) {
    if (Event == ownEventPlace(Open))
      Api.ReleaseEvent(*Event);
    return;
  }
  if (!Target.Profiles) {
    if (!SaidUnprofiled.load(std::memory_order_relaxed) &&
        !SaidUnprofiled.exchange(true))
      Owner.names().gap(
          format::GapCause::UntimedWork,
          "an OpenCL queue was made without profiling, before gpuinstr "
          "could see it, so its commands have no device time");
    return;
  }
  if (!Event || !Fakes.isReal(*Event) ||
      (Event != ownEventPlace(Open) && Api.RetainEvent(*Event) != CL_SUCCESS))
    return;
  Command Enqueued{
      *Event,       &Target,    Target.Target, &Open.Counted->Samples,
      Open.StartNs, Open.EndNs, workOf(Open)};
  Enqueued.IsShared = Open.ProducedEvent != 0;
  // A kernel without a name may be a mock's.
  if (Probe.kind == GPUINSTR_KIND_KERNEL && Probe.object && Open.Name)
    Enqueued.Description.Shape = shapeOf(Api, Probe, Enqueued.Target->Handle);
  Process::expectWorkAtExit();
  Commands.add(Api, Thread, Enqueued);
}

bool OpenCLBackend::collect() {
  const Library *Api = Known.library();
  const bool AreTwinsDone = !Twins || Twins->collect();
  if (Twins)
    Twins->finish();
  return (!Api || Commands.collectAll(*Api)) && AreTwinsDone;
}

// A queue can end and its handle come again where no probe sees it.
bool OpenCLBackend::hasOurFlag(const Library &Api, const Queue &Target,
                               cl_command_queue Handle, cl_event Event) {
  if (Target.Added == AddedFlag::None)
    return false;
  if (Target.References > 0)
    return query<cl_context>(Api.GetCommandQueueInfo, Handle,
                             CL_QUEUE_CONTEXT) == Target.Context.load();
  // An event can outlast its queue, and is then older than any later queue.
  return Event && query<cl_ulong>(Api.GetEventProfilingInfo, Event,
                                  CL_PROFILING_COMMAND_QUEUED)
                          .value_or(UINT64_MAX) <= Target.LatestQueuedNs;
}

std::optional<cl_int>
OpenCLBackend::correctQuery(unsigned Query, void (*Real)(), bool MayBeMock,
                            void *Object, cl_uint Name, size_t Size,
                            void *Value, size_t *SizeOut) {
  const Library *Api = Known.library();
  if (!Api || !isDriversHandle(Object))
    return std::nullopt;
  auto *Handle = static_cast<cl_command_queue>(Object);
  cl_event Event = nullptr;
  if (Query == GPUINSTR_QUERY_EVENT_PROFILING) {
    if (ThreadLog *Thread = Process::threadIfAny())
      Thread->addTimerRead();
    Event = static_cast<cl_event>(Object);
    Handle = query<cl_command_queue>(Api->GetEventInfo, Event,
                                     CL_EVENT_COMMAND_QUEUE)
                 .value_or(nullptr);
  } else if (Name == CL_QUEUE_REFERENCE_COUNT) {
    // Each event that we hold may count.
    Commands.collectUnlessBusy(*Api);
  }
  const Queue *Target = Known.find(Handle);
  if (!Target || !hasOurFlag(*Api, *Target, Handle, Event) ||
      (MayBeMock && Fakes.replaceQuery(*Api, Event != nullptr, Real)))
    return std::nullopt;
  if (Event)
    return CL_PROFILING_INFO_NOT_AVAILABLE;
  return queryWithoutFlag(
      *Api, reinterpret_cast<decltype(&clGetCommandQueueInfo)>(Real), Handle,
      Target->Added, Name, Size, Value, SizeOut);
}

} // namespace gpuinstr::opencl
