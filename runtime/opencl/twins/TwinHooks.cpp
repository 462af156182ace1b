#include "opencl/twins/TwinHooks.h"

#include "opencl/Hooking.h"
#include "opencl/OpenCLBackend.h"

namespace gpuinstr::opencl {
namespace {

/// Calls Use(TwinSession, ThreadLog), unless nothing is being recorded.
template <typename Action> void withTwins(Action Use) {
  withThread([&](Process &Self, ThreadLog &Thread) {
    const OwnCalls Unfollowed;
    const Library *Api = Library::get();
    if (TwinSession *Twins = Self.backend<OpenCLBackend>().twins();
        Twins && Api && Api->CanRunTwins)
      Use(*Twins, Thread);
  });
}

template <typename Action> void withObjects(Action Use) {
  withTwins([&](TwinSession &Twins, ThreadLog &) { Use(Twins.objects()); });
}

template <typename Item>
std::vector<Item> listOf(const Item *First, size_t Count) {
  return First ? std::vector<Item>(First, First + Count) : std::vector<Item>();
}

struct CreatesProgram {
  template <typename Function, typename... Arguments>
  static cl_program run(Function Real, Arguments... Given) {
    cl_program Made = Real(Given...);
    if (Made)
      withObjects([&](Objects &Known) { Known.addProgram(Made, {}); });
    return Made;
  }
};

// The build's callback may create kernels before the call returns.
template <typename Action, typename Describer>
cl_int buildBeside(cl_program Program, Describer Describe, Action Original) {
  std::optional<Builds> Before;
  withTwins([&](TwinSession &Twins, ThreadLog &Thread) {
    Before = Twins.beginBuild(*Library::get(), Thread, Describe());
  });
  const cl_int Status = Original();
  withObjects([&](Objects &Known) {
    if (const auto Old = std::exchange(Before, std::nullopt); Status && Old)
      Known.setBuilds(Program, *Old);
  });
  return Status;
}

struct BuildsProgram {
  template <typename Function, typename... Callback>
  static cl_int run(Function Real, cl_program Program, cl_uint Count,
                    const cl_device_id *Devices, const char *Options,
                    Callback... Notify) {
    return buildBeside(
        Program,
        [&] {
          return BuildRequest{Program, listOf(Devices, Count),
                              Options ? Options : ""};
        },
        [&] { return Real(Program, Count, Devices, Options, Notify...); });
  }
};

struct CompilesProgram {
  template <typename Function, typename... Callback>
  static cl_int run(Function Real, cl_program Program, cl_uint Count,
                    const cl_device_id *Devices, const char *Options,
                    cl_uint HeaderCount, const cl_program *Headers,
                    const char **Names, Callback... Notify) {
    const auto Describe = [&] {
      BuildRequest Asked{Program, listOf(Devices, Count),
                         Options ? Options : ""};
      for (cl_uint Index = 0; Headers && Names && Index < HeaderCount; ++Index)
        if (Names[Index])
          Asked.Headers.emplace_back(Names[Index], Headers[Index]);
      return Asked;
    };
    return buildBeside(Program, Describe, [&] {
      return Real(Program, Count, Devices, Options, HeaderCount, Headers, Names,
                  Notify...);
    });
  }
};

struct LinksProgram {
  template <typename Function, typename... Others>
  static cl_program run(Function Real, cl_context Context, cl_uint Count,
                        const cl_device_id *Devices, const char *Options,
                        cl_uint PartCount, const cl_program *Parts,
                        Others... Rest) {
    cl_program Made =
        Real(Context, Count, Devices, Options, PartCount, Parts, Rest...);
    if (Made)
      withTwins([&](TwinSession &Twins, ThreadLog &) {
        Twins.addLinked(Made, listOf(Parts, PartCount), Options ? Options : "");
      });
    return Made;
  }
};

struct RetainsObject {
  template <typename Function, typename Handle>
  static cl_int run(Function Real, Handle Object) {
    withObjects([&](Objects &Known) { Known.retain(Object); });
    return Real(Object);
  }
};

// Before the call: after it, another thread may be given the same handle.
struct ReleasesObject {
  template <typename Function, typename Handle>
  static cl_int run(Function Real, Handle Object) {
    withObjects([&](Objects &Known) { Known.release(Object); });
    return Real(Object);
  }
};

struct CreatesKernel {
  template <typename Function>
  static cl_kernel run(Function Real, cl_program Program, const char *Name,
                       cl_int *Error) {
    cl_kernel Made = Real(Program, Name, Error);
    if (Made)
      withObjects([&](Objects &Known) { Known.addKernel(Made, Program); });
    return Made;
  }
  template <typename Function>
  static cl_kernel run(Function Real, cl_kernel Original, cl_int *Error) {
    cl_kernel Made = Real(Original, Error);
    if (Made)
      withObjects([&](Objects &Known) { Known.addClone(Made, Original); });
    return Made;
  }
  template <typename Function>
  static cl_int run(Function Real, cl_program Program, cl_uint Room,
                    cl_kernel *Kernels, cl_uint *CountOut) {
    cl_uint Own = 0;
    cl_uint *Count = CountOut || !Kernels ? CountOut : &Own;
    const cl_int Status = Real(Program, Room, Kernels, Count);
    if (Status == CL_SUCCESS && Kernels)
      withObjects([&](Objects &Known) {
        for (cl_kernel Made : listOf(Kernels, std::min(*Count, Room)))
          Known.addKernel(Made, Program);
      });
    return Status;
  }
};

/// For arguments and for information on execution, whose names are far above
/// any argument's index.
struct SetsOnKernel {
  template <typename Function>
  static cl_int run(Function Real, cl_kernel Kernel, cl_uint Which, size_t Size,
                    const void *Value) {
    const cl_int Status = Real(Kernel, Which, Size, Value);
    if (Status == CL_SUCCESS)
      withObjects([&](Objects &Known) {
        Known.set(Kernel, Which,
                  [=, Bytes = listOf(static_cast<const char *>(Value), Size)](
                      cl_kernel Twin) {
                    return Real(Twin, Which, Size,
                                Value ? Bytes.data() : nullptr);
                  });
      });
    return Status;
  }
  template <typename Function>
  static cl_int run(Function Real, cl_kernel Kernel, cl_uint Index,
                    const void *Pointer) {
    const cl_int Status = Real(Kernel, Index, Pointer);
    if (Status == CL_SUCCESS)
      withObjects([&](Objects &Known) {
        Known.set(Kernel, Index,
                  [=](cl_kernel Twin) { return Real(Twin, Index, Pointer); });
      });
    return Status;
  }
};

/// Enqueue(kernel, event) makes the program's call with these two changed.
template <typename Action>
cl_int launchEither(cl_kernel Kernel, LaunchRange Range, cl_event *Event,
                    Action Enqueue) {
  std::unique_ptr<TwinLaunch> Taken;
  Call *Open = nullptr;
  withTwins([&](TwinSession &Twins, ThreadLog &Thread) {
    Open = Thread.innermost();
    if (Open && Open->Kind == GPUINSTR_KIND_KERNEL && Open->OpenCL.Target &&
        Open->Name && Open->Counted && !Open->Ignored)
      Taken = Twins.beginLaunch(*Open, Kernel, Range);
  });
  if (!Taken)
    return Enqueue(Kernel, Event);
  cl_event Ran = nullptr;
  const cl_int OfTwin = Enqueue(Taken->Kernel.get(), &Ran);
  if (!OfTwin && Event)
    shielded([&] {
      const OwnCalls Unfollowed;
      Taken->On.Api.RetainEvent(*Event = Ran);
    });
  const cl_int Status = OfTwin ? Enqueue(Kernel, Event) : CL_SUCCESS;
  withTwins([&](TwinSession &Twins, ThreadLog &Thread) {
    std::unique_ptr<TwinLaunch> Own = std::move(Taken);
    if (!OfTwin)
      Twins.endLaunch(std::move(Own), Thread, *Open, Ran);
    else if (Status == CL_SUCCESS)
      Twins.cancelLaunch(*Own, OfTwin);
  });
  return Status;
}

struct LaunchesKernel {
  template <typename Function>
  static cl_int run(Function Real, cl_command_queue Queue, cl_kernel Kernel,
                    cl_uint Axes, const size_t *Offset, const size_t *Global,
                    const size_t *Local, cl_uint WaitCount,
                    const cl_event *Waits, cl_event *Event) {
    const auto Enqueue = [&](cl_kernel Which, cl_event *Made) {
      return Real(Queue, Which, Axes, Offset, Global, Local, WaitCount, Waits,
                  Made);
    };
    return Global && Axes >= 1 && Axes <= 3 &&
                   !std::count(Global, Global + Axes, 0)
               ? launchEither(Kernel, {Axes, Global, Local}, Event, Enqueue)
               : Enqueue(Kernel, Event);
  }
  template <typename Function>
  static cl_int run(Function Real, cl_command_queue Queue, cl_kernel Kernel,
                    cl_uint WaitCount, const cl_event *Waits, cl_event *Event) {
    const size_t One = 1;
    return launchEither(Kernel, {1, &One, &One}, Event,
                        [&](cl_kernel Which, cl_event *Made) {
                          return Real(Queue, Which, WaitCount, Waits, Made);
                        });
  }
};

/// The innermost call that has passed one of these hooks, and its last station.
thread_local struct {
  const void *Hook;
  Station Passed;
} InTwinHook;

/// Runs the handler once for each of the program's calls, though a call may
/// pass both a layer and a driver's table. Tag keeps apart the functions that
/// share a handler and a type.
template <typename Handler, typename Function, int Tag> struct Once;
template <typename Handler, int Tag, typename Result, typename... Arguments>
struct Once<Handler, Result (*)(Arguments...), Tag> {
  static Result call(Arguments... Given, const Target &To) {
    const auto Real = To.real<Result (*)(Arguments...)>();
    const bool IsHandled =
        InTwinHook.Hook == &TargetsOf<Once> && InTwinHook.Passed < To.At;
    const auto Outer = std::exchange(InTwinHook, {&TargetsOf<Once>, To.At});
    const Result Returned = IsHandled || ThisThread.IsInOwnCalls
                                ? Real(Given...)
                                : Handler::run(Real, Given...);
    InTwinHook = Outer;
    return Returned;
  }
};

template <typename Handler, int Tag = 0, typename Function>
void watch(Function &Entry, Station At) {
  Entry = hooked<Once<Handler, Function, Tag>>(Entry, At);
}

} // namespace

void hookForTwins(cl_icd_dispatch &Table, Station At) {
  if (!areTwinsWanted())
    return;
  watch<CreatesProgram>(Table.clCreateProgramWithSource, At);
  watch<BuildsProgram>(Table.clBuildProgram, At);
  watch<CompilesProgram>(Table.clCompileProgram, At);
  watch<LinksProgram>(Table.clLinkProgram, At);
  watch<RetainsObject>(Table.clRetainProgram, At);
  watch<RetainsObject>(Table.clRetainKernel, At);
  watch<ReleasesObject>(Table.clReleaseProgram, At);
  watch<ReleasesObject>(Table.clReleaseKernel, At);
  watch<CreatesKernel>(Table.clCreateKernel, At);
  watch<CreatesKernel>(Table.clCreateKernelsInProgram, At);
  watch<CreatesKernel>(Table.clCloneKernel, At);
  watch<SetsOnKernel>(Table.clSetKernelArg, At);
  watch<SetsOnKernel>(Table.clSetKernelArgSVMPointer, At);
  watch<SetsOnKernel, 1>(Table.clSetKernelExecInfo, At);
  watch<LaunchesKernel>(Table.clEnqueueNDRangeKernel, At);
  watch<LaunchesKernel>(Table.clEnqueueTask, At);
}

void *hookExtensionForTwins(void *Real, std::string_view Name, Station At) {
  const auto Watched = [&](auto Entry) {
    Entry = reinterpret_cast<decltype(Entry)>(Real);
    watch<SetsOnKernel, 2>(Entry, At);
    return reinterpret_cast<void *>(Entry);
  };
  if (Name.rfind("clSetKernel", 0) != 0 || !areTwinsWanted())
    return Real;
  if (Name == "clSetKernelArgMemPointerINTEL" ||
      Name == "clSetKernelArgSVMPointerARM" ||
      Name == "clSetKernelArgDevicePointerEXT")
    return Watched(cl_icd_dispatch().clSetKernelArgSVMPointer);
  return Name == "clSetKernelExecInfoARM"
             ? Watched(cl_icd_dispatch().clSetKernelExecInfo)
             : Real;
}

} // namespace gpuinstr::opencl
