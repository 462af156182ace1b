#include "openacc/OpenAcc.h"

#include "core/Process.h"
#include "gpuinstr/SiteText.h"

namespace gpuinstr::openacc {
namespace {

// The parts that we use of acc_prof.h, which the OpenACC specification fixes.
// NOLINTNEXTLINE(performance-enum-size): it is passed as an int
enum Event : int {
  EnterData = 10,
  ExitData = 12,
  Update = 14,
  Compute = 16,
  Upload = 20,
  Download = 22,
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

struct DataEvent {
  int Event, ValidBytes, Parent, IsImplicit;
  void *ToolData;
  const char *Variable;
  size_t Bytes;
};

using Callback = void (*)(const Place *, const DataEvent *, const void *);

/// What a construct does inside itself is part of it.
struct OpenConstruct {
  /// The event that ends it, or 0.
  int Ending;
  const ThreadLog *Log;
  HostCall Counted;
  uint64_t Bytes;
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

void onBegin(const Place *At, const DataEvent *, const void *) {
  withThread([&](Process &, ThreadLog &Thread) {
    if (Outermost.Ending)
      return;
    CallPath Path;
    unwindFrames(Path);
    format::OperationRecord Facts{};
    Facts.Flags = At->Event == Wait ? 0 : format::KnowsBytes;
    Facts.CallKind =
        At->Event == Wait ? GPUINSTR_KIND_SYNC : GPUINSTR_KIND_OTHER;
    Outermost = {
        At->Event + 1, &Thread,
        Thread.countHostCall(siteOf(*At).c_str(), Path, Facts, os::ticks()), 0};
  });
}

void onEnd(const Place *At, const DataEvent *, const void *) {
  if (At->Event != Outermost.Ending)
    return;
  Outermost.Ending = 0;
  withThread([](Process &, ThreadLog &Thread) {
    Outermost.Counted.EndNs = Thread.timeAt(os::ticks());
    if (&Thread == Outermost.Log)
      Thread.endHostCall(Outermost.Counted, 0, Outermost.Bytes, {});
  });
}

void onTransfer(const Place *, const DataEvent *Data, const void *) {
  Outermost.Bytes += Data->Bytes;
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
  Register(Upload, onTransfer, 0);
  Register(Download, onTransfer, 0);
}

} // namespace gpuinstr::openacc
