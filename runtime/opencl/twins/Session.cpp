#include "opencl/twins/Session.h"

#include "contract/Metrics.h"
#include "opencl/Queue.h"
#include "opencl/Shapes.h"
#include "opencl/twins/Helpers.h"
#include "opencl/twins/Models.h"

#include <CL/cl_icd.h>

namespace gpuinstr::opencl {
namespace {

constexpr const char *NotFromSource =
    "its program was made from a binary or from SPIR-V, or before gpuinstr "
    "could "
    "see it; if the program keeps a cache of binaries, turn that off";

std::string sourceOf(const Library &Api, cl_program Program) {
  TextBuffer Buffer;
  return std::string(
      queryText(Api.GetProgramInfo, Program, CL_PROGRAM_SOURCE, Buffer));
}

std::vector<cl_device_id> devicesOf(const Library &Api, cl_program Program) {
  std::vector<cl_device_id> All(
      query<cl_uint>(Api.GetProgramInfo, Program, CL_PROGRAM_NUM_DEVICES)
          .value_or(0));
  if (Api.GetProgramInfo(Program, CL_PROGRAM_DEVICES,
                         All.size() * sizeof(cl_device_id),
                         static_cast<void *>(All.data()), nullptr))
    return {};
  return All;
}

/// Every OpenCL object starts with a pointer to its driver's functions.
std::string driverOf(cl_device_id Device) {
  const auto *Table = *reinterpret_cast<cl_icd_dispatch **>(Device);
  return os::libraryHolding(reinterpret_cast<void *>(Table->clGetDeviceInfo))
      .value_or("");
}

LaunchSize sizeOf(const gpuinstr_probe &Probe, const BuildTarget &On) {
  LaunchSize Size{1, 1, Probe.block[0] != 0};
  for (size_t Axis = 0; Axis < std::size(Probe.grid); ++Axis) {
    Size.Items *= std::max<uint64_t>(Probe.grid[Axis], 1);
    Size.GroupItems *= std::max<uint64_t>(Probe.block[Axis], 1);
  }
  if (!Size.IsGroupKnown)
    Size.GroupItems =
        std::clamp<uint64_t>(query<size_t>(On.Api.GetDeviceInfo, On.Device,
                                           CL_DEVICE_MAX_WORK_GROUP_SIZE)
                                 .value_or(1),
                             1, Size.Items);
  return Size;
}

/// Why running this twin could harm the program; empty if it cannot.
std::string dangerOf(const KernelTwin &Twin, const BuildTarget &On,
                     LaunchSize Size) {
  // Across a barrier, a CPU keeps all of a group's counters on one stack.
  constexpr uint64_t MostCountersOnStack = 1 << 17;
  if (!On.isGpu() &&
      Twin.Counters.size() * Size.GroupItems > MostCountersOnStack)
    return "the counters of one work-group might not fit the device's stack";
  const cl_uint Units = query<cl_uint>(On.Api.GetDeviceInfo, On.Device,
                                       CL_DEVICE_MAX_COMPUTE_UNITS)
                            .value_or(1);
  if (Twin.MayAwaitGroups && On.isGpu() &&
      Size.Items > Units * (Size.IsGroupKnown ? Size.GroupItems : 1))
    return "its work-groups may wait for each other, and fewer of its twin's "
           "might be resident";
  return "";
}

} // namespace

bool areTwinsWanted() {
  const Settings &Options = currentRun().Options;
  return Options.Mode != format::Mode::Light &&
         Options.Source != CounterSource::Hardware &&
         metrics::hasProbeFigure(Options.Metrics);
}

// They are measured at a build, when the device is least likely to be busy.
Peaks TwinSession::peaksOf(const BuildTarget &For) {
  const std::string Identity = identityOf(For.Device, For.Api.GetDeviceInfo);
  const std::lock_guard Guard(PeaksLock);
  const auto [Found, IsNew] = PeaksByIdentity.try_emplace(Identity);
  if (IsNew)
    Found->second = ask<Peaks>({"gpuinstr", "peaks", PeaksOption}, Identity,
                               driverOf(For.Device))
                        .value_or(Peaks{});
  return Found->second;
}

void TwinSession::recordPeaks(const TwinLaunch &Own) {
  const Peaks Rates = peaksOf(Own.On);
  const std::lock_guard Guard(PeaksLock);
  if (!Own.Description.Device ||
      !HavePeaksRecorded.insert(Own.On.Device).second)
    return;
  if (!Rates.MemoryBytesPerSecond)
    return Owner.names().note("the peak rates of an OpenCL device could not be "
                              "measured; try 'gpuinstr peaks'");
  Owner.names().define(format::PeaksRecord{
      0, Own.Description.Device->Id, Rates.MemoryBytesPerSecond,
      Rates.SingleFlopsPerSecond, Rates.DoubleFlopsPerSecond});
}

std::optional<Builds> TwinSession::beginBuild(const Library &Api,
                                              ThreadLog &Thread,
                                              const BuildRequest &Asked) {
  std::optional<Builds> Before = Known.buildsOf(Asked.Program);
  if (!Before)
    return std::nullopt;
  const uint64_t StartNs = os::monotonicNs();
  std::vector<SourceFile> Headers;
  Headers.reserve(Asked.Headers.size());
  for (const auto &[Name, Header] : Asked.Headers)
    if (Known.buildsOf(Header))
      Headers.push_back({Name, sourceOf(Api, Header)});
  cl_context Context =
      query<cl_context>(Api.GetProgramInfo, Asked.Program, CL_PROGRAM_CONTEXT)
          .value_or(nullptr);
  Builds After = *Before;
  for (cl_device_id Device : devicesOf(Api, Asked.Program))
    if (Asked.Devices.empty() ||
        std::count(Asked.Devices.begin(), Asked.Devices.end(), Device)) {
      const BuildTarget For{Api, Context, Device};
      After[Device] = std::make_shared<Build>(expandSource(
          For, {sourceOf(Api, Asked.Program), Asked.Options}, Headers));
      peaksOf(For);
    }
  Known.setBuilds(Asked.Program, std::move(After));
  Log.addDelay(StartNs, std::nullopt);
  if (Call *Open = Thread.innermost())
    Thread.startClock(*Open);
  return Before;
}

void TwinSession::addLinked(cl_program Linked,
                            const std::vector<cl_program> &Parts,
                            const std::string &Options) {
  std::map<cl_device_id, Recipe> Recipes;
  for (cl_program Part : Parts) {
    const std::optional<Builds> Built = Known.buildsOf(Part);
    if (!Built)
      return;
    for (const auto &[Device, Own] : *Built) {
      Recipe &Into = Recipes[Device];
      Into.Units.insert(Into.Units.end(), Own->From.Units.begin(),
                        Own->From.Units.end());
      Into.Refusal = std::max(Into.Refusal, Own->From.Refusal);
      Into.Folder = Own->From.Folder;
      Into.LinkOptions = Options;
    }
  }
  Builds All;
  for (auto &[Device, Own] : Recipes)
    All[Device] = std::make_shared<Build>(std::move(Own));
  Known.addProgram(Linked, std::move(All));
}

std::string TwinSession::setArguments(TwinLaunch &Own, const Build &Built,
                                      cl_kernel Kernel) {
  const Library &Api = Own.On.Api;
  const cl_uint Count = Own.Twin->Parameters;
  const std::optional<KnownKernel> Original = Known.find(Kernel);
  if (!Original ||
      query<cl_program>(Api.GetKernelInfo, Kernel, CL_KERNEL_PROGRAM) !=
          Original->Program ||
      query<cl_uint>(Api.GetKernelInfo, Kernel, CL_KERNEL_NUM_ARGS) != Count)
    return "it is not the kernel that gpuinstr has read";
  Own.Words.resize(Own.Plan.Words);
  Own.Buffer.reset(Api.CreateBuffer(Own.On.Context, CL_MEM_COPY_HOST_PTR,
                                    Own.Words.size() * sizeof(uint32_t),
                                    Own.Words.data(), nullptr));
  if (!Own.Buffer)
    return "the device had no room for its counts";
  // Each launch has its own kernel, because threads may launch side by side.
  Own.Kernel.reset(Api.CreateKernel(
      Built.program(), (Own.Twin->Name + std::string(TwinSuffix)).c_str(),
      nullptr));
  cl_kernel Twin = Own.Kernel.get();
  cl_mem Buffer = Own.Buffer.get();
  if (!Twin ||
      std::any_of(Original->Settings.begin(), Original->Settings.end(),
                  [&](const auto &Setting) { return Setting.second(Twin); }) ||
      Api.SetKernelArg(Twin, Count, sizeof(cl_mem),
                       static_cast<void *>(&Buffer)) ||
      Api.SetKernelArg(Twin, Count + 1, sizeof Own.Plan, &Own.Plan))
    return "its twin did not take its arguments";
  return "";
}

std::string TwinSession::prepare(TwinLaunch &Own, Build &Built,
                                 cl_kernel Kernel, const std::string &Name,
                                 LaunchSize Size) {
  Own.Program = Built.twins(Own.On);
  if (!Own.Program->Refusal.empty())
    return Own.Program->Refusal;
  for (const KernelTwin &Next : Own.Program->Kernels)
    Own.Twin = Next.Name == Name ? &Next : Own.Twin;
  if (!Own.Twin)
    return "Clang does not find it in its source";
  if (!Own.Twin->Refusal.empty())
    return Own.Twin->Refusal;
  if (std::string Danger = dangerOf(*Own.Twin, Own.On, Size); !Danger.empty())
    return Danger;
  const std::optional<LaunchPlan> Plan = planLaunch(
      *Own.Twin, Size, Own.On.isGpu() || currentRun().Options.MetricsAllBlocks);
  if (!Plan)
    return "the log of one work-group would take over 32 MiB";
  Own.Plan = *Plan;
  Own.Plan.Draw = Own.Of.Draws++;
  Own.Folder = Built.From.Folder;
  Own.Model = modelOf(Own.On, Kernel, Size.GroupItems, Owner.names());
  recordPeaks(Own);
  return setArguments(Own, Built, Kernel);
}

std::unique_ptr<TwinLaunch>
TwinSession::beginLaunch(Call &Open, cl_kernel Kernel, LaunchRange Range) {
  constexpr size_t MostHeldBytes = 256 << 20;
  const Library &Api = *Open.OpenCL.Api;
  const BuildTarget On{Api, Open.OpenCL.Target->Context,
                       Open.OpenCL.Target->Target.load()->Handle};
  TextBuffer Buffer;
  const std::string Name(
      queryText(Api.GetKernelInfo, Kernel, CL_KERNEL_FUNCTION_NAME, Buffer));
  const std::shared_ptr<Build> Built = Known.buildOf(Kernel, On.Device);
  // The call's own probe gets its sizes only once the driver has taken them.
  gpuinstr_probe Sized{};
  Sized.object = reinterpret_cast<uintptr_t>(Kernel);
  std::copy_n(Range.Global, Range.Axes, Sized.grid);
  std::copy_n(Range.Local, Range.Local ? Range.Axes : 0, Sized.block);
  const LaunchSize Size = sizeOf(Sized, On);
  Work Description = workOf(Open);
  Description.Name = Open.Name;
  Description.Flags = format::Profiled;
  const format::ShapeRecord Shape = shapeOf(Api, Sized, On.Device);
  Description.Shape = Shape;
  HasSeenLaunch = true;
  Schedule::Series *Of =
      Log.seriesDue({Name.c_str(), Built ? Built->Hash : 0,
                     hashBytes(&Shape, sizeof Shape), Size.Items},
                    Description);
  if (!Of)
    return nullptr;
  Results.collect();
  if (Results.heldBytes() > MostHeldBytes) {
    Owner.names().note("some launches were not counted, because many counted "
                       "ones were under way");
    return nullptr;
  }
  const uint64_t StartNs = os::monotonicNs();
  auto Own = std::make_unique<TwinLaunch>(
      TwinLaunch{On, *Of, Description, Size.Items, StartNs});
  const std::string Refusal =
      Built ? prepare(*Own, *Built, Kernel, Name, Size) : NotFromSource;
  if (Refusal.empty())
    return Own;
  Log.refuse(*Of, Name.c_str(), Refusal);
  Log.addDelay(StartNs, std::nullopt);
  Open.StartNs = os::monotonicNs();
  return nullptr;
}

void TwinSession::endLaunch(std::unique_ptr<TwinLaunch> Own, ThreadLog &Thread,
                            Call &Open, cl_event Event) {
  Open.OpenCL.IsTakenByTwin = true;
  Thread.dropHostTimes();
  Log.addDelay(Own->StartNs, Own->Description);
  Own->Event.reset(Event);
  Own->Kernel.reset();
  Process::expectWorkAtExit();
  Results.add(std::move(Own));
}

void TwinSession::cancelLaunch(const TwinLaunch &Own, cl_int Status) {
  Log.refuse(Own.Of, Own.Twin->Name.c_str(),
             "its twin does not fit this launch (status " +
                 std::to_string(Status) + ")");
}

void TwinSession::finish() {
  // A program that uses CUDA too may have matched there.
  if (HasSeenLaunch && Log.hasMatchedNoKernel() &&
      !Owner.hasBackend(GPUINSTR_BACKEND_CUDA))
    warnOfNoMatch(Owner);
}

} // namespace gpuinstr::opencl
