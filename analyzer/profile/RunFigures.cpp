#include "profile/RunFigures.h"

namespace gpuinstr {
namespace {

/// Returns the device time of one kind of work. If there is none, the result is
/// 0 only if all device work was timed, and is unknown otherwise.
Count deviceNsOfKind(const Totals &Sum, unsigned Kind) {
  if (const auto Found = Sum.DeviceNsByKind.find(Kind);
      Found != Sum.DeviceNsByKind.end())
    return Found->second;
  return Sum.Untimed || !Sum.Timed ? Count() : Count(0);
}

const char *modeName(format::Mode Mode) {
  return Mode == format::Mode::Trace   ? "trace"
         : Mode == format::Mode::Light ? "light"
                                       : "profile";
}

// Scripts rely on the names and their order, so add new rows at a table's end.
// clang-format off
#define RUN(Value) [](const Profile &Run) { return figureValue(Value); }
constexpr FigureOf<Profile> OfRun[] = {
  {"lost", Unit::Number, "Calls and device records that were lost, and are missing from all totals.", RUN(Run.Lost)},
  {"lost_events", Unit::Number, "Events that are in the totals, but not in the event log.", RUN(Run.LostEvents)},
  {"untimed", Unit::Number, "Calls that should have a device time and have none.", RUN(Run.Overall.Untimed)},
  {"device_estimated", Unit::Flag, "Device times include estimates, for launches that gave counters or were not sampled. In `light` mode, busy time is unknown.", RUN(Run.Overall.DeviceIsEstimate)},
  {"wall_ns", Unit::Nanoseconds, "The time from the program's start to its exit. A job counts as its longest rank.", RUN(Run.WallNs)},
  {"gpu_busy_ns", Unit::Nanoseconds, "The sum of the devices' `busy_ns`.", RUN(Run.busyNs())},
  {"peak_bytes", Unit::Bytes, "The peak of device memory, summed over devices and processes.", RUN(Run.Overall.PeakBytes)},
  {"kernel_ns", Unit::Nanoseconds, "The device time of all kernels.", RUN(deviceNsOfKind(Run.Overall, GPUINSTR_KIND_KERNEL))},
  {"copy_ns", Unit::Nanoseconds, "The device time of all copies.", RUN(deviceNsOfKind(Run.Overall, GPUINSTR_KIND_COPY))},
  {"memset_ns", Unit::Nanoseconds, "The device time of all memsets.", RUN(deviceNsOfKind(Run.Overall, GPUINSTR_KIND_MEMSET))},
  {"recorded_ns", Unit::Nanoseconds, "`wall_ns`, less the time in which recording was stopped.", RUN(Run.recordedNs())},
  {"device_error_ns", Unit::Nanoseconds, "In `light` mode, the error bar of the sum of all device times.", RUN(Run.Overall.IsSampled ? Run.Overall.Doubt.ns() : Count())},
  {"sampling_cost", Unit::Fraction, "In `light` mode, the measured cost of the samples, as a fraction of the wall time. With several processes it is the highest.", RUN(Run.samplingCost())},
  {"sampling_budget", Unit::Fraction, "The budget for `sampling_cost`.", RUN(Run.samplingBudget())},
};

#define PROCESS(Value) [](const Process &Own) { return figureValue(Value); }
constexpr FigureOf<Process> OfProcess[] = {
  {"pid", Unit::Identifier, "The process id.", PROCESS(Own.Pid)},
  {"host", Unit::Text, "The host's name.", PROCESS(Own.Host)},
  {"rank", Unit::Identifier, "The rank in the job.", PROCESS(Own.Rank)},
  {"complete", Unit::Flag, "The process ended normally.", PROCESS(Own.Complete)},
  {"running", Unit::Flag, "The process is still running.", PROCESS(Own.IsRunning)},
  {"mode", Unit::Text, "`trace`, `profile` or `light`.", PROCESS(modeName(Own.Mode))},
  {"device_error", Unit::Identifier, "The first error that left a device unusable.", PROCESS(Own.DeviceError ? std::optional(Own.DeviceError) : std::nullopt)},
  {"parent_pid", Unit::Identifier, "The parent's process id.", PROCESS(Own.ParentPid)},
  {"program", Unit::Text, "The program's path.", PROCESS(Own.Program)},
  {"run_id", Unit::Text, "The same text in all the processes of one run.", PROCESS(Own.RunId)},
  {"start_unix_ns", Unit::Nanoseconds, "When the process started, by its own host's clock.", PROCESS(Own.StartUnixNs)},
  {"wall_ns", Unit::Nanoseconds, "The time from its start to its exit, or to its last recorded call.", PROCESS(Own.WallNs)},
  {"stopped", Unit::Flag, "Recording is stopped, or was when the process ended.", PROCESS(Own.Recorded && Own.Recorded->Header.IsStopped)},
};

#define DEVICE(Value) [](const Device &Own, [[maybe_unused]] const Profile &Run) { return figureValue(Value); }
constexpr FigureOf<Device, Profile> OfDevice[] = {
  {"device", Unit::Identifier, "The device's number.", DEVICE(Own.Ordinal)},
  {"api", Unit::Text, "`cuda` or `opencl`.", DEVICE(Own.Family == ApiFamily::Cuda ? "cuda" : "opencl")},
  {"name", Unit::Text, "The device's name.", DEVICE(Own.Name)},
  {"uuid", Unit::Text, "The device's UUID.", DEVICE(Own.Uuid)},
  {"host", Unit::Text, "The host that it is in.", DEVICE(Own.Host)},
  {"busy_ns", Unit::Nanoseconds, "The time in which it ran any work. Overlapping work counts once.", DEVICE(Run.Overall.IsSampled ? Count() : Count(Own.BusyNs))},
  {"busy_estimated", Unit::Flag, "`busy_ns` is only an upper bound.", DEVICE(Own.BusyIsEstimate)},
  {"multiprocessors", Unit::Number, "Its multiprocessors, or OpenCL compute units.", DEVICE(unlessZero(Own.Limits.Units))},
  {"memory_bytes_per_s", Unit::BytesPerSecond, "The peak bandwidth of its memory.", DEVICE(unlessZero(Own.Limits.MemoryBytesPerSecond))},
  {"link_bytes_per_s", Unit::BytesPerSecond, "The peak bandwidth of its link to the host, in one direction.", DEVICE(unlessZero(Own.Limits.LinkBytesPerSecond))},
  {"measured_bytes_per_s", Unit::BytesPerSecond, "The bandwidth of its memory that `gpuinstr peaks` has measured, for OpenCL's kernel probes.", DEVICE(unlessZero(Own.Limits.Measured.MemoryBytesPerSecond))},
  {"measured_sp_flops_per_s", Unit::Number, "Its measured rate of single-precision additions and multiplications.", DEVICE(unlessZero(Own.Limits.Measured.SingleFlopsPerSecond))},
  {"measured_dp_flops_per_s", Unit::Number, "The same for double precision.", DEVICE(unlessZero(Own.Limits.Measured.DoubleFlopsPerSecond))},
};
// clang-format on

} // namespace

llvm::ArrayRef<FigureOf<Profile>> runFigures() { return OfRun; }
llvm::ArrayRef<FigureOf<Process>> processFigures() { return OfProcess; }
llvm::ArrayRef<FigureOf<Device, Profile>> deviceFigures() { return OfDevice; }

} // namespace gpuinstr
