#include "recording/Progress.h"

#include "llvm/Support/Process.h"
#include "llvm/Support/raw_ostream.h"

#include <chrono>
#include <utility>

namespace gpuinstr {
namespace {

using Clock = std::chrono::steady_clock;
using namespace std::chrono_literals;

constexpr unsigned LineWidth = 48;
Clock::time_point NextShowing = Clock::time_point::max();
bool IsShown = false;

} // namespace

void Progress::startClock() {
  if (llvm::sys::Process::StandardErrIsDisplayed())
    NextShowing = Clock::now() + 2s;
}

// Erases the line with spaces, because a dumb terminal has no escape sequences.
Progress::~Progress() {
  if (std::exchange(IsShown, false))
    llvm::errs() << '\r' + std::string(LineWidth, ' ') + '\r';
}

void Progress::advance(uint64_t By) {
  Done += By;
  if (NextShowing == Clock::time_point::max() || Clock::now() < NextShowing)
    return;
  NextShowing = Clock::now() + 100ms;
  IsShown = true;
  std::string Line =
      std::string("\rgpuinstr: ") + Step + ", " +
      std::to_string(Done * 100 / std::max<uint64_t>({Total, Done, 1})) + "%";
  Line.resize(LineWidth, ' ');
  llvm::errs() << Line;
}

} // namespace gpuinstr
