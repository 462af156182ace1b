// Gives programs their twins, and lets the twins take launches. Any thread may
// use it.
#ifndef GPUINSTR_RUNTIME_OPENCL_TWINS_SESSION_H
#define GPUINSTR_RUNTIME_OPENCL_TWINS_SESSION_H

#include "contract/OpenCLPeaks.h"
#include "opencl/twins/Objects.h"
#include "opencl/twins/Plan.h"
#include "opencl/twins/Readback.h"

namespace gpuinstr::opencl {

/// Whether the settings ask for anything that OpenCL's twins count.
bool areTwinsWanted();

struct BuildRequest {
  cl_program Program;
  /// Empty for all of the program's.
  std::vector<cl_device_id> Devices;
  std::string Options;
  /// Those of clCompileProgram, with their names.
  std::vector<std::pair<std::string, cl_program>> Headers = {};
};

struct LaunchRange {
  cl_uint Axes;
  const size_t *Global;
  /// Null if the driver is to choose.
  const size_t *Local;
};

class TwinSession {
public:
  explicit TwinSession(Process &Owner) : Owner(Owner) {}

  Objects &objects() { return Known; }
  /// Before the program's own build. Returns the builds to restore if that
  /// fails; nothing if the program was not made from source.
  std::optional<Builds> beginBuild(const Library &Api, ThreadLog &Thread,
                                   const BuildRequest &Asked);
  void addLinked(cl_program Linked, const std::vector<cl_program> &Parts,
                 const std::string &Options);

  /// Null if the original is to run. Otherwise the caller enqueues the twin's
  /// kernel in its place, and then calls endLaunch or cancelLaunch.
  std::unique_ptr<TwinLaunch> beginLaunch(Call &Open, cl_kernel Kernel,
                                          LaunchRange Range);
  /// Takes over a reference to the event.
  void endLaunch(std::unique_ptr<TwinLaunch> Own, ThreadLog &Thread, Call &Open,
                 cl_event Event);
  /// The driver has refused the twin, and taken the original.
  void cancelLaunch(const TwinLaunch &Own, cl_int Status);

  bool collect() { return Results.collect(); }
  void finish();

private:
  /// Returns the reason if the twin cannot take the launch.
  std::string prepare(TwinLaunch &Own, Build &Built, cl_kernel Kernel,
                      const std::string &Name, LaunchSize Size);
  std::string setArguments(TwinLaunch &Own, const Build &Built,
                           cl_kernel Kernel);
  Peaks peaksOf(const BuildTarget &For);
  void recordPeaks(const TwinLaunch &Own);

  Process &Owner;
  Objects Known;
  TwinLog Log{Owner};
  Readback Results{Owner, Log};
  std::atomic<bool> HasSeenLaunch{false};

  std::mutex PeaksLock;
  std::map<std::string, Peaks> PeaksByIdentity;
  std::set<cl_device_id> HavePeaksRecorded;
};

} // namespace gpuinstr::opencl

#endif
