// Fetches the buffers of twins that have finished, and records their figures.
// It puts no command into the program's queues. Any thread may use it.
#ifndef GPUINSTR_RUNTIME_OPENCL_TWINS_READBACK_H
#define GPUINSTR_RUNTIME_OPENCL_TWINS_READBACK_H

#include "counting/TwinLog.h"
#include "opencl/twins/Build.h"
#include "opencl/twins/Tally.h"

#include <list>

namespace gpuinstr::opencl {

/// A launch that a twin takes.
struct TwinLaunch {
  BuildTarget On;
  Schedule::Series &Of;
  Work Description;
  uint64_t Items;
  /// When the runtime began to prepare it.
  uint64_t StartNs;
  std::string Folder = {};
  std::shared_ptr<const TwinProgram> Program = {};
  const KernelTwin *Twin = nullptr;
  DeviceModel Model = {};
  LaunchPlan Plan = {};
  std::vector<uint32_t> Words = {};
  Owned<cl_kernel> Kernel = {};
  Owned<cl_mem> Buffer = {};
  /// The twin's, and then that of the copy into Words.
  Owned<cl_event> Event = {};
  /// Ours, for that copy.
  Owned<cl_command_queue> Queue = {};
};

class Readback {
public:
  Readback(Process &Owner, TwinLog &Log) : Owner(Owner), Log(Log) {}

  void add(std::unique_ptr<TwinLaunch> Launched);
  /// The memory that unfinished launches hold.
  size_t heldBytes() const { return HeldBytes; }
  /// Does not wait for a twin. True if none is left.
  bool collect();

private:
  /// True once nothing more is to be done for it.
  bool advance(TwinLaunch &Own);
  void record(const TwinLaunch &Own);

  Process &Owner;
  TwinLog &Log;
  std::atomic<size_t> HeldBytes{0};
  std::mutex Lock;
  std::list<std::unique_ptr<TwinLaunch>> Pending;
};

} // namespace gpuinstr::opencl

#endif
