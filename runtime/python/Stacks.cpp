#include "python/Stacks.h"

#include <algorithm>

namespace gpuinstr::python {

/// The Python stacks that one thread slot has seen.
class SeenStacks {
public:
  /// The present stack, innermost first.
  std::vector<Frame> Frames;

  /// Returns the recorded form of Frames, whose hash is Hash.
  const std::vector<uint64_t> *recorded(uint64_t Hash, CallPaths &Paths) {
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
    return &Place->second;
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

bool isAutogradThread() {
  thread_local const bool Is = os::threadName().rfind("pt_autograd_", 0) == 0;
  return Is;
}

/// The thread for which an autograd thread is working, and which waits until
/// that work is done. It is 0 if there are several such threads.
uintptr_t backwardCaller(Catalog &Names) {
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

void addFrames(Process &Owner, ThreadLog &Thread, CallPath &Path) {
  SeenStacks *&Seen = Thread.backends().PythonStacks;
  if (!Seen) {
    Seen = new SeenStacks;
    if (UnknownRelease)
      Owner.names().note("the work has no Python lines: gpuinstr reads CPython "
                         "3.10 to 3.14, and this is " +
                         *UnknownRelease);
  }
  if (!Running)
    return;
  std::vector<Frame> &Frames = Seen->Frames;
  Frames.clear();
  const uintptr_t Own = Running->currentThread();
  if (Own)
    Running->readFrames(Own, Frames);
  if (isAutogradThread()) {
    if (const uintptr_t Caller = backwardCaller(Owner.names()))
      Running->readFrames(Caller, Frames);
  } else if (Own) {
    GpuUsers[Thread.id() % GpuUsers.size()].store(Own,
                                                  std::memory_order_relaxed);
  }
  if (Frames.empty())
    return;
  dropMiddle(Frames);
  uint64_t Hash = 0;
  for (const Frame Place : Frames)
    Hash = mixHash(Hash, Running->hashOf(Place));
  Path.Script = Seen->recorded(Hash, Owner.paths());

  const uintptr_t *First = Path.Unwound ? Path.Unwound : Path.Addresses.data();
  Path.Depth = std::find_if(First, First + Path.Depth,
                            [](uintptr_t Address) {
                              return Running->code().holds(Address);
                            }) -
               First;
  Path.Hash = hashBytes(First, Path.Depth * sizeof *First,
                        mixHash(Hash, os::modulesUnloaded()));
}

} // namespace gpuinstr::python
