#include "core/Os.h"
#include "core/linux/Uncancellable.h"

#include <array>
#include <atomic>
#include <cerrno>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <unistd.h>
#include <utility>

/// Stores the stack pointer in Left, and calls Run(Argument) below Top. Its
/// frame pointer leads unwinders from one stack to the other.
extern "C" __attribute__((visibility("hidden"))) void
callOnOtherStack(const void *Argument, void (*Run)(const void *), uintptr_t Top,
                 uintptr_t *Left);

#if defined(__x86_64__)
#define GPUINSTR_SWITCH_STACKS                                                 \
  "push %rbp; .cfi_def_cfa_offset 16; .cfi_offset %rbp, -16\n"                 \
  "mov %rsp, %rbp; .cfi_def_cfa_register %rbp\n"                               \
  "mov %rsp, (%rcx); mov %rdx, %rsp; call *%rsi\n"                             \
  "leave; .cfi_def_cfa %rsp, 8; ret\n"
#elif defined(__aarch64__)
#define GPUINSTR_SWITCH_STACKS                                                 \
  "hint 34; stp x29, x30, [sp, -16]!\n"                                        \
  ".cfi_def_cfa_offset 16; .cfi_offset 29, -16; .cfi_offset 30, -8\n"          \
  "mov x29, sp; .cfi_def_cfa_register 29\n"                                    \
  "str x29, [x3]; mov sp, x2; blr x1; mov sp, x29; ldp x29, x30, [sp], 16\n"   \
  ".cfi_def_cfa 31, 0; .cfi_restore 29; .cfi_restore 30; ret\n"
#endif

#ifdef GPUINSTR_SWITCH_STACKS
__asm__(".pushsection .text; .p2align 4\n"
        ".globl callOnOtherStack; .hidden callOnOtherStack\n"
        ".type callOnOtherStack, %function\n"
        "callOnOtherStack: .cfi_startproc\n" GPUINSTR_SWITCH_STACKS
        ".cfi_endproc; .size callOnOtherStack, . - callOnOtherStack\n"
        ".popsection");
#else
void callOnOtherStack(const void *Argument, void (*Run)(const void *),
                      uintptr_t, uintptr_t *) {
  Run(Argument);
}
#endif

namespace gpuinstr::os {
namespace {

/// The least that glibc gives a thread by default, so vendors' code fits in it.
constexpr size_t SpareSize = size_t{2} << 20;
/// A whole page of any size.
constexpr size_t GuardSize = size_t{64} << 10;

/// Each holds the start of a spare stack that is not in use, or 0.
std::array<std::atomic<uintptr_t>, 16> IdleSpares;

struct Excursion {
  AddressRange Spare;
  /// The lowest address in use on the program's stack.
  uintptr_t LeftAt;
};
thread_local Excursion Away;

/// Otherwise Valgrind takes a switch for a huge frame, and reports errors. The
/// rotations add up to nothing, and are how it is addressed.
void tellValgrind(AddressRange Stack) {
  constexpr uintptr_t RegisterStack = 0x1501;
  [[maybe_unused]] const std::array<uintptr_t, 6> Request = {
      RegisterStack, Stack.Begin, Stack.End};
#if defined(__x86_64__)
  __asm__ volatile("rol $3, %%rdi; rol $13, %%rdi; rol $61, %%rdi\n"
                   "rol $51, %%rdi; xchg %%rbx, %%rbx"
                   :
                   : "a"(Request.data())
                   : "rdx", "cc", "memory");
#elif defined(__aarch64__)
  __asm__ volatile("mov x4, %0; ror x12, x12, 3; ror x12, x12, 13\n"
                   "ror x12, x12, 51; ror x12, x12, 61; orr x10, x10, x10"
                   :
                   : "r"(Request.data())
                   : "x3", "x4", "memory");
#endif
}

/// 0 on failure.
uintptr_t takeSpare() {
  for (std::atomic<uintptr_t> &Idle : IdleSpares)
    if (Idle.load(std::memory_order_relaxed))
      if (const uintptr_t Begin = Idle.exchange(0))
        return Begin;
  void *Mapping = mmap(nullptr, SpareSize, PROT_READ | PROT_WRITE,
                       MAP_PRIVATE | MAP_ANONYMOUS | MAP_STACK, -1, 0);
  if (Mapping == MAP_FAILED)
    return 0;
  mprotect(Mapping, GuardSize, PROT_NONE);
  const auto Begin = reinterpret_cast<uintptr_t>(Mapping);
  tellValgrind({Begin, Begin + SpareSize});
  return Begin;
}

void returnSpare(uintptr_t Begin) {
  for (std::atomic<uintptr_t> &Idle : IdleSpares)
    if (uintptr_t None = 0; Idle.compare_exchange_strong(None, Begin))
      return;
  munmap(reinterpret_cast<void *>(Begin), SpareSize);
}

class SpareInUse {
public:
  explicit SpareInUse(uintptr_t Begin)
      : Begin(Begin),
        Before(std::exchange(Away, {{Begin, Begin + SpareSize}, 0})) {}
  ~SpareInUse() {
    Away = Before;
    returnSpare(Begin);
  }
  SpareInUse(const SpareInUse &) = delete;
  SpareInUse &operator=(const SpareInUse &) = delete;

private:
  uintptr_t Begin;
  Excursion Before;
};

AddressRange stackOf(pthread_t Thread) {
  const Uncancellable Guard;
  pthread_attr_t Attributes;
  if (pthread_getattr_np(Thread, &Attributes) != 0)
    return {};
  void *Lowest = nullptr;
  size_t Size = 0;
  pthread_attr_getstack(&Attributes, &Lowest, &Size);
  pthread_attr_destroy(&Attributes);
  const auto Begin = reinterpret_cast<uintptr_t>(Lowest);
  return {Begin, Begin + Size};
}

std::optional<pthread_t> MainThread;
AddressRange MainStack;

} // namespace

void rememberMainThread() {
  if (threadId() == processId())
    MainThread = pthread_self();
}

bool knowsMainThread() { return MainThread.has_value(); }

void rememberMainStack() {
  if (MainThread && !MainStack.End)
    MainStack = stackOf(*MainThread);
}

AddressRange threadStack() {
  if (MainThread == pthread_self())
    return MainStack;
  // For the main thread, the C library opens a file.
  if (!MainThread && threadId() == processId() && !mayOpenFiles())
    return {};
  return stackOf(pthread_self());
}

void runOnSpareStack(LambdaRef<> Body) {
  const uintptr_t Begin = Away.Spare.holds(stackPointer()) ? 0 : takeSpare();
  if (!Begin) {
    Body();
    return;
  }
  const SpareInUse Guard(Begin);
  callOnOtherStack(Body.Body, Body.Run, Away.Spare.End, &Away.LeftAt);
}

void runOnProgramStack(LambdaRef<> Body) {
  if (!Away.Spare.holds(stackPointer())) {
    Body();
    return;
  }
  uintptr_t LeftSpareAt = 0;
  callOnOtherStack(Body.Body, Body.Run, Away.LeftAt, &LeftSpareAt);
}

// This call reads the new mask before it rejects the invalid first argument, so
// it changes nothing. Sandboxes allow it, because the C library relies on it.
bool isReadable(uintptr_t Address) {
  constexpr int NoSuchAction = -1;
  const int Before = errno;
  syscall(SYS_rt_sigprocmask, NoSuchAction, Address, nullptr, sizeof(uint64_t));
  return std::exchange(errno, Before) == EINVAL;
}

bool copyIfMapped(void *To, uintptr_t From, size_t Size) {
  const iovec Local{To, Size};
  const iovec Remote{reinterpret_cast<void *>(From), Size};
  return syscall(SYS_process_vm_readv, getpid(), &Local, 1, &Remote, 1, 0) ==
         static_cast<ssize_t>(Size);
}

uintptr_t placeOnProgramStack(uintptr_t Address) {
  return Away.Spare.holds(Address) ? Away.LeftAt - (Away.Spare.End - Address)
                                   : Address;
}

} // namespace gpuinstr::os
