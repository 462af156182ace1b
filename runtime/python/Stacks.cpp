#include "python/Stacks.h"

#include <algorithm>

namespace gpuinstr::python {

/// The Python stacks that one thread slot has seen.
class SeenStacks final : public ScriptFrames {
public:
  /// The present stack, innermost first.
  std::vector<Frame> Frames;
  uint64_t Hash = 0;
  /// For an autograd thread: where the main thread was last found waiting.
  Interpreter::Position InBackward;

  const std::vector<uint64_t> &recorded(CallPaths &Paths) override {
    // Code that is generated without end must not use memory without end.
    constexpr size_t MostKept = 1 << 14;
    if (ByHash.size() == MostKept)
      ByHash.clear();
    const auto [Place, IsNew] = ByHash.try_emplace(Hash);
    for (size_t I = 0; IsNew && I < Frames.size(); ++I)
      if (const int Line = Running->lineOf(Frames[I]); Line > 0)
        if (const uint64_t Stored =
                Paths.scriptFrame(Running->fileOf(Frames[I]),
                                  Running->functionOf(Frames[I]), Line))
          Place->second.push_back(Stored);
    return Place->second;
  }

private:
  std::unordered_map<uint64_t, std::vector<uint64_t>> ByHash;
};

namespace {

/// The name of a release that is present but cannot be read, or null.
const std::string *UnknownRelease = nullptr;

/// The Python threads that have made GPU calls, by their slots' ids. A thread
/// that calls backward() has run the forward pass, so it is among them.
std::array<std::atomic<uintptr_t>, 64> GpuUsers;
/// The main thread, while it is the only one of those.
std::atomic<uintptr_t> SoleUser{0};

void noteGpuUser(uintptr_t User, uint32_t Slot) {
  static std::atomic<bool> HasHadOne{false};
  std::atomic<uintptr_t> &Place = GpuUsers[Slot % GpuUsers.size()];
  if (Place.load(std::memory_order_relaxed) == User)
    return;
  Place = User;
  const bool IsFirst = !HasHadOne.exchange(true);
  SoleUser = IsFirst && os::threadId() == os::processId() ? User : 0;
}

bool isAutogradThread() {
  thread_local const bool Is = os::threadName().rfind("pt_autograd_", 0) == 0;
  return Is;
}

/// The thread for which an autograd thread is working, and which waits until
/// that work is done. It is 0 if there are several such threads.
uintptr_t backwardCaller(Catalog &Names, Interpreter::Position &Before) {
  // Looking at a thread that may have ended takes several system calls. The
  // main thread outlives us, and mostly waits where it did before.
  const uintptr_t Sole = SoleUser.load(std::memory_order_relaxed);
  if (Sole && Running->isAt(Sole, Before))
    return Sole;
  uintptr_t Found = 0;
  for (const std::atomic<uintptr_t> &User : GpuUsers) {
    const uintptr_t Next = User.load(std::memory_order_relaxed);
    if (!Next || Next == Found || !Running->isIn(Next, "_engine_run_backward"))
      continue;
    if (!std::exchange(Found, Next))
      continue;
    Found = 0;
    break;
  }
  if (!Found)
    Names.note("some of the work of PyTorch's autograd threads has no Python "
               "line, because no single thread could be found in backward()");
  else if (Found == Sole)
    Before = Running->positionOf(Sole);
  return Found;
}

/// The user's frames are mostly at one end or the other.
void dropMiddle(std::vector<Frame> &Frames) {
  constexpr size_t AtEachEnd = 48;
  if (Frames.size() > 2 * AtEachEnd)
    Frames.erase(Frames.begin() + AtEachEnd, Frames.end() - AtEachEnd);
}

} // namespace

void findInterpreter() {
  std::string Unknown;
  Running = Interpreter::find(Unknown);
  if (!Unknown.empty())
    UnknownRelease = new std::string(Unknown);
  IsPresent = Running || UnknownRelease;
}

Stack readStack(Process &Owner, ThreadLog &Thread) {
  const bool WantsLines = currentRun().Options.PythonLines;
  SeenStacks *&Seen = Thread.backends().PythonStacks;
  if (!Seen) {
    Seen = new SeenStacks;
    if (!WantsLines)
      Owner.names().note("Python's lines are left out on request");
    else if (UnknownRelease)
      Owner.names().note("the work has no Python lines: gpuinstr reads CPython "
                         "3.10 to 3.14, and this is " +
                         *UnknownRelease);
  }
  const uintptr_t Own = Running ? Running->currentThread() : 0;
  if (!Running || !WantsLines)
    return {Own != 0};
  std::vector<Frame> &Frames = Seen->Frames;
  Frames.clear();
  if (Own)
    Running->readFrames(Own, Frames);
  if (isAutogradThread()) {
    if (const uintptr_t Caller =
            backwardCaller(Owner.names(), Seen->InBackward))
      Running->readFrames(Caller, Frames);
  } else if (Own) {
    noteGpuUser(Own, Thread.id());
  }
  if (Frames.empty())
    return {Own != 0};
  dropMiddle(Frames);
  Seen->Hash = 0;
  for (const Frame Place : Frames)
    Seen->Hash = mixHash(Seen->Hash, Running->hashOf(Place));
  return {true, Seen, Seen->Hash};
}

void addFrames(Process &Owner, ThreadLog &Thread, CallPath &Path) {
  const Stack Outer = readStack(Owner, Thread);
  if (!Outer.Frames)
    return;
  Path.Script = Outer.Frames;
  const uintptr_t *First = Path.Addresses.data();
  Path.Depth = std::find_if(First, First + Path.Depth,
                            [](uintptr_t Address) {
                              return Running->code().holds(Address);
                            }) -
               First;
  Path.Hash = hashBytes(First, Path.Depth * sizeof *First, Outer.Hash);
}

} // namespace gpuinstr::python
