#include "openacc/OpenAcc.h"

#include "Callers.h"
#include "contract/SiteText.h"

namespace gpuinstr::openacc {

/// The end of a data region has no line of its own in GCC's line tables, so it
/// is shown at the directive that began it.
class OpenRegions {
public:
  void enter(const CallPath &Path) {
    if (Depth++ < Entries.size())
      Entries[Depth - 1].assign(Path.Unwound, Path.Unwound + Path.Depth);
  }

  /// Both are in one call of one function: the outermost frame that differs.
  FrameSwap leave(const CallPath &Path) {
    if (!Depth)
      return {};
    if (--Depth >= Entries.size())
      return {};
    const std::vector<uintptr_t> &Entry = Entries[Depth];
    for (size_t Out = 1; Out <= std::min(Path.Depth, Entry.size()) &&
                         Path.Depth < CallPath::DeepestUnwound;
         ++Out)
      if (Path.Unwound[Path.Depth - Out] != Entry[Entry.size() - Out])
        return {Path.Unwound[Path.Depth - Out], Entry[Entry.size() - Out]};
    return {};
  }

private:
  size_t Depth = 0;
  std::array<std::vector<uintptr_t>, 16> Entries;
};

namespace {

// The parts that we use of acc_prof.h, which the OpenACC specification fixes.
// NOLINTNEXTLINE(performance-enum-size): it is passed as an int
enum Event : int {
  EnterData = 10,
  ExitData = 12,
  Update = 14,
  Compute = 16,
  Wait = 24,
};
/// An event's end has the next number.
constexpr std::array Constructs = {EnterData, ExitData, Update, Compute, Wait};

struct Place {
  int Event, ValidBytes, Version, DeviceType, DeviceNumber, Thread;
  long Async, AsyncQueue;
  const char *File;
  const char *Function;
  int Line;
};

struct Details {
  int Event, ValidBytes, Construct;
};
constexpr int DataRegion = 3;
constexpr int HostDataRegion = 6;

using Callback = void (*)(const Place *, const Details *, const void *);

/// What a construct does inside itself is part of it.
struct OpenConstruct {
  /// The event that ends it, or 0.
  int Ending;
  const ThreadLog *Log;
  HostCall Counted;
};
thread_local OpenConstruct Outermost;

const char *nameOf(int Event) {
  return Event == EnterData  ? "acc enter data"
         : Event == ExitData ? "acc exit data"
         : Event == Update   ? "acc update"
         : Event == Compute  ? "acc compute"
                             : "acc wait";
}

/// GCC gives no place, which is then found from the call path.
std::string siteOf(const Place &At) {
  std::string Fields = site::field(site::Tag::Api, nameOf(At.Event));
  if (At.File && At.Line > 0)
    Fields += site::field(site::Tag::File, At.File) +
              site::field(site::Tag::Line, std::to_string(At.Line));
  return site::make(hashText(Fields), Fields);
}

void onBegin(const Place *At, const Details *More, const void *) {
  withThread([&](Process &Self, ThreadLog &Thread) {
    if (Outermost.Ending)
      return;
    CallPath Path;
    findCallers(Self, Thread, Path);
    if (More->Construct == DataRegion || More->Construct == HostDataRegion) {
      OpenRegions *&Kept = Thread.backends().DataRegions;
      OpenRegions &Regions = *(Kept = Kept ? Kept : new OpenRegions);
      if (At->Event == EnterData) {
        Regions.enter(Path);
      } else if (At->Event == ExitData) {
        UnwindingSwap = Regions.leave(Path);
        findCallers(Self, Thread, Path);
      }
    }
    format::OperationRecord Facts{};
    Facts.Means.Family = ApiFamily::OpenAcc;
    Facts.CallKind =
        At->Event == Wait ? GPUINSTR_KIND_SYNC : GPUINSTR_KIND_OTHER;
    Outermost = {
        At->Event + 1, &Thread,
        Thread.countHostCall(siteOf(*At).c_str(), Path, Facts, os::ticks())};
  });
}

void onEnd(const Place *At, const Details *, const void *) {
  if (At->Event != Outermost.Ending)
    return;
  Outermost.Ending = 0;
  UnwindingSwap = {};
  withThread([](Process &, ThreadLog &Thread) {
    Outermost.Counted.EndNs = Thread.timeAt(os::ticks());
    if (&Thread == Outermost.Log)
      Thread.endHostCall(Outermost.Counted, 0, 0, {});
  });
}

} // namespace

void requestEvents() {
  void (*Register)(int, Callback, int) = nullptr;
  if (!os::bindSymbol(nullptr, "acc_prof_register", Register))
    return;
  for (const Event Next : Constructs) {
    Register(Next, onBegin, 0);
    Register(Next + 1, onEnd, 0);
  }
}

} // namespace gpuinstr::openacc
