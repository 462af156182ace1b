#include "views/Fields.h"

#include "model/Occupancy.h"
#include "views/Labels.h"

#include "llvm/ADT/STLExtras.h"

namespace gpuinstr {
namespace {

using llvm::json::Value;

Value extentValue(const std::optional<Extent> &Size) {
  return Size ? Value(llvm::json::Array(*Size)) : Value(nullptr);
}

Fields whatFields(const Subject &Of) {
  Fields Result = {
      {"kind", Of.Kind ? Value(kindName(*Of.Kind)) : Value(nullptr)},
      {"api", textValue(Of.Api)},
      {"name", textValue(Of.Name)}};
  llvm::append_range(Result, fieldsOf(Of.From ? Of.From->Where : Location()));
  return Result;
}

Fields whereFields(const Subject &Of) {
  return {
      {"pid", Of.In ? Value(Of.In->Pid) : Value(nullptr)},
      {"stream", Of.OnStream ? Value(Of.OnStream->Id) : Value(nullptr)},
      {"device", Of.OnDevice ? Value(Of.OnDevice->Ordinal) : Value(nullptr)},
      {"device_name", textValue(Of.OnDevice ? Of.OnDevice->Name : "")},
      {"range", textValue(Of.InRange ? Of.InRange->path() : "")},
      {"rank", Of.Rank},
      {"device_uuid", textValue(Of.OnDevice ? Of.OnDevice->Uuid : "")},
      {"source_device", Of.Source ? Value(Of.Source->Ordinal) : Value(nullptr)},
      {"destination_device",
       Of.Destination ? Value(Of.Destination->Ordinal) : Value(nullptr)}};
}

Fields jobFields(const Totals &Sum) {
  std::set<int64_t> Peers;
  for (const auto *Side : {&Sum.Sent, &Sum.Received})
    for (const auto &[Peer, Part] : *Side)
      Peers.insert(Peer);
  const auto Of = [](const std::optional<Spread> &Times, auto Spread::*Which) {
    return Times ? Value(*Times.*Which) : Value(nullptr);
  };
  return {{"peer", Peers.size() == 1 && *Peers.begin() >= 0
                       ? Value(*Peers.begin())
                       : Value(nullptr)},
          {"buffer", textValue(bufferName(Sum))},
          {"mpi_ns", Sum.MpiNs},
          {"through_host_bytes",
           Sum.StagedBytes ? Count(Sum.StagedBytes) : Count()},
          {"rank_device_min_ns", Of(Sum.DeviceSpread, &Spread::MinNs)},
          {"rank_device_mean_ns", Of(Sum.DeviceSpread, &Spread::MeanNs)},
          {"rank_device_max_ns", Of(Sum.DeviceSpread, &Spread::MaxNs)},
          {"device_slowest_rank", Of(Sum.DeviceSpread, &Spread::SlowestRank)},
          {"rank_host_min_ns", Of(Sum.HostSpread, &Spread::MinNs)},
          {"rank_host_mean_ns", Of(Sum.HostSpread, &Spread::MeanNs)},
          {"rank_host_max_ns", Of(Sum.HostSpread, &Spread::MaxNs)},
          {"host_slowest_rank", Of(Sum.HostSpread, &Spread::SlowestRank)}};
}

Fields memoryFields(const std::optional<HeldMemory> &Memory) {
  const HeldMemory Held = Memory.value_or(HeldMemory());
  const format::ManagedActivity &Moved = Held.Managed;
  const bool Migrates = Moved.MigrationNs || Moved.GpuFaults || Moved.CpuFaults;
  const auto If = [](bool Known, uint64_t Figure) {
    return Known ? Count(Figure) : Count();
  };
  return {{"peak_bytes", If(Memory.has_value(), Held.BytesAtPeak)},
          {"unfreed_bytes", If(Memory.has_value(), Held.UnfreedBytes)},
          {"migrated_to_device_bytes", If(Migrates, Moved.BytesToDevice)},
          {"migrated_to_host_bytes", If(Migrates, Moved.BytesToHost)},
          {"migration_ns", If(Migrates, Moved.MigrationNs)},
          {"gpu_faults", If(Migrates, Moved.GpuFaults)},
          {"cpu_faults", If(Migrates, Moved.CpuFaults)}};
}

} // namespace

std::string validUtf8(const std::string &Text) {
  return llvm::json::isUTF8(Text) ? Text : llvm::json::fixUTF8(Text);
}

Value textValue(const std::string &Text) {
  return Text.empty() ? Value(nullptr) : validUtf8(Text);
}

Fields fieldsOf(const Profile &Run) {
  const auto OfKind = [&](unsigned Kind) -> Count {
    const auto Found = Run.Overall.DeviceNsByKind.find(Kind);
    if (Found != Run.Overall.DeviceNsByKind.end())
      return Found->second;
    return Run.Overall.Untimed || !Run.Overall.Timed ? Count() : Count(0);
  };
  return {{"lost", Run.Lost},
          {"lost_events", Run.LostEvents},
          {"untimed", Run.Overall.Untimed},
          {"device_estimated", Run.Overall.DeviceIsEstimate},
          {"wall_ns", Run.wallNs()},
          {"gpu_busy_ns", Run.busyNs()},
          {"peak_bytes", Run.Overall.Memory
                             ? Count(Run.Overall.Memory->BytesAtPeak)
                             : Count()},
          {"kernel_ns", OfKind(GPUINSTR_KIND_KERNEL)},
          {"copy_ns", OfKind(GPUINSTR_KIND_COPY)},
          {"memset_ns", OfKind(GPUINSTR_KIND_MEMSET)}};
}

Fields fieldsOf(const Process &Next) {
  return {{"pid", Next.Pid},
          {"host", textValue(Next.Host)},
          {"rank", Next.Rank},
          {"complete", Next.Complete},
          {"running", Next.IsRunning},
          {"mode", Next.Mode == format::Mode::Trace   ? "trace"
                   : Next.Mode == format::Mode::Light ? "light"
                                                      : "profile"},
          {"device_error",
           Next.DeviceError ? std::optional(Next.DeviceError) : std::nullopt},
          {"parent_pid", Next.ParentPid},
          {"program", textValue(Next.Program)},
          {"run_id", textValue(Next.RunId)},
          {"start_unix_ns", Next.StartUnixNs},
          {"wall_ns", Next.WallNs}};
}

Fields fieldsOf(const Device &Next, bool KnowsBusyTime) {
  const auto Known = [](uint64_t Figure) {
    return Figure ? Count(Figure) : Count();
  };
  return {{"device", Next.Ordinal},
          {"api", Next.Backend == GPUINSTR_BACKEND_CUDA ? "cuda" : "opencl"},
          {"name", textValue(Next.Name)},
          {"uuid", textValue(Next.Uuid)},
          {"host", textValue(Next.Host)},
          {"busy_ns", KnowsBusyTime ? Count(Next.BusyNs) : Count()},
          {"busy_estimated", Next.BusyIsEstimate},
          {"multiprocessors", Known(Next.Limits.Units)},
          {"memory_bytes_per_s", Known(Next.Limits.MemoryBytesPerSecond)},
          {"link_bytes_per_s", Known(Next.Limits.LinkBytesPerSecond)}};
}

Fields fieldsOf(const Subject &Of) {
  Fields Result = whatFields(Of);
  llvm::append_range(Result, whereFields(Of));
  return Result;
}

Fields fieldsOf(const Location &Place) {
  return {{"file", textValue(Place.File)},
          {"line", Place.Line ? Value(Place.Line) : Value(nullptr)},
          {"function", textValue(Place.Function)},
          {"source", textValue(Place.Source)},
          {"module", textValue(Place.Module)}};
}

Fields fieldsOf(const Shape &Launch) {
  return {{"grid", extentValue(Launch.Grid)},
          {"block", extentValue(Launch.Block)},
          {"global_size", extentValue(Launch.GlobalSize)},
          {"registers", Launch.Registers},
          {"shared_bytes", Launch.SharedBytes},
          {"dynamic_shared_bytes", Launch.DynamicSharedBytes},
          {"local_bytes_per_thread", Launch.LocalBytesPerThread}};
}

Fields fieldsOf(const std::optional<Occupancy> &Fit) {
  return {
      {"occupancy", Fit ? Value(Fit->Fraction) : nullptr},
      {"occupancy_limit", textValue(Fit ? limitName(Fit->LimitedBy) : "")},
      {"blocks_per_multiprocessor", Fit ? Value(Fit->BlocksPerUnit) : nullptr},
      {"waves", Fit ? Value(Fit->Waves) : nullptr}};
}

Fields fieldsOf(const Row &Figures) {
  const Totals &Sum = Figures.Sum;
  Fields Result = whatFields(Figures.Of);
  llvm::append_range(Result, Fields{{"calls", Sum.Calls},
                                    {"failed", Sum.Failed},
                                    {"host_ns", Sum.Host.Sum},
                                    {"timed", Sum.Timed},
                                    {"device_ns", Sum.Device.Sum},
                                    {"bytes", Sum.Bytes},
                                    {"gb_per_s", Sum.bandwidth()},
                                    {"device_min_ns", Sum.Device.Min},
                                    {"device_max_ns", Sum.Device.Max},
                                    {"host_min_ns", Sum.Host.Min},
                                    {"host_max_ns", Sum.Host.Max},
                                    {"host_estimated", Sum.HostIsEstimate},
                                    {"device_estimated", Sum.DeviceIsEstimate},
                                    {"untimed", Sum.Untimed},
                                    {"captured", Sum.Captured},
                                    {"last_error", Sum.LastError}});
  llvm::append_range(Result, whereFields(Figures.Of));
  const Shape Launch =
      Sum.Launches.size() == 1 ? Sum.Launches.begin()->first : Shape();
  llvm::append_range(Result, fieldsOf(Launch));
  llvm::append_range(Result, memoryFields(Sum.Memory));
  llvm::append_range(Result, fieldsOf(Launch.Fit));
  llvm::append_range(
      Result, Fields{{"profiled", Sum.Profiled},
                     {"queued_ns", Sum.QueuedNs},
                     {"pageable_bytes",
                      Sum.PageableBytes ? Count(Sum.PageableBytes) : Count()},
                     {"link_share", Figures.linkShare()}});
  llvm::append_range(Result, jobFields(Sum));
  return Result;
}

Fields fieldsOf(const Suspect &Unfinished) {
  Fields Result = whatFields(Unfinished.Of);
  llvm::append_range(Result, Fields{{"launches", Unfinished.Launches},
                                    {"oldest_ns", Unfinished.OldestNs}});
  llvm::append_range(Result, whereFields(Unfinished.Of));
  return Result;
}

Fields fieldsOf(const TimedWork &Done) {
  Fields Result = whatFields(*Done.Of);
  llvm::append_range(Result, Fields{{"start_ns", Done.StartNs},
                                    {"device_ns", Done.DurationNs},
                                    {"bytes", Done.Bytes ? Value(Done.Bytes)
                                                         : Value(nullptr)}});
  llvm::append_range(Result, whereFields(*Done.Of));
  llvm::append_range(Result, fieldsOf(Shape::from(*Done.Launch)));
  return Result;
}

Fields fieldsOf(const TimedCall &Made) {
  Fields Result = whatFields(*Made.Of);
  llvm::append_range(
      Result, Fields{{"start_ns", Made.StartNs},
                     {"host_ns", Made.DurationNs},
                     {"bytes", Made.Bytes ? Value(Made.Bytes) : Value(nullptr)},
                     {"status", Made.Status},
                     {"thread", Made.Thread}});
  llvm::append_range(Result, whereFields(*Made.Of));
  return Result;
}

llvm::json::Object objectOf(const Fields &List) {
  llvm::json::Object Result;
  for (const auto &[Name, Next] : List)
    Result[Name] = Next;
  return Result;
}

void writeFields(llvm::json::OStream &Json, const Fields &List) {
  for (const auto &[Name, Next] : List)
    Json.attribute(Name, Next);
}

} // namespace gpuinstr
