#include "core/Sanitizers.h"

// NOLINTBEGIN(bugprone-reserved-identifier, readability-identifier-naming)
#define GPUINSTR_IF_PRESENT __attribute__((weak, visibility("default")))
extern "C" {
GPUINSTR_IF_PRESENT void __lsan_disable();
GPUINSTR_IF_PRESENT void __lsan_enable();
GPUINSTR_IF_PRESENT void __msan_scoped_disable_interceptor_checks();
GPUINSTR_IF_PRESENT void __msan_scoped_enable_interceptor_checks();
GPUINSTR_IF_PRESENT void __msan_unpoison(const volatile void *, size_t);
GPUINSTR_IF_PRESENT void __tsan_acquire(void *);
GPUINSTR_IF_PRESENT void AnnotateIgnoreWritesBegin(const char *, int);
GPUINSTR_IF_PRESENT void AnnotateIgnoreWritesEnd(const char *, int);
GPUINSTR_IF_PRESENT void AnnotateIgnoreSyncBegin(const char *, int);
GPUINSTR_IF_PRESENT void AnnotateIgnoreSyncEnd(const char *, int);
}
#undef GPUINSTR_IF_PRESENT
// NOLINTEND(bugprone-reserved-identifier, readability-identifier-naming)

namespace gpuinstr::sanitizers {
namespace {

thread_local bool IsUnchecked;
thread_local bool LocksAreIgnored;

bool checksThreads() {
#ifdef __SANITIZE_THREAD__
  // This build is for finding the runtime's own races.
  return false;
#else
  // Other libraries define the annotations too.
  return __tsan_acquire && AnnotateIgnoreWritesBegin && AnnotateIgnoreSyncBegin;
#endif
}

void ignoreLocks(bool Ignore) {
  if (Ignore == LocksAreIgnored)
    return;
  LocksAreIgnored = Ignore;
  (Ignore ? AnnotateIgnoreSyncBegin : AnnotateIgnoreSyncEnd)("", 0);
}

} // namespace

bool arePresent() {
  return checksThreads() || __lsan_disable || __msan_unpoison;
}

Unchecked::Unchecked() : IsOutermost(arePresent() && !IsUnchecked) {
  if (!IsOutermost)
    return;
  IsUnchecked = true;
  if (__lsan_disable)
    __lsan_disable();
  if (__msan_scoped_disable_interceptor_checks)
    __msan_scoped_disable_interceptor_checks();
  if (checksThreads()) {
    // It covers reads too.
    AnnotateIgnoreWritesBegin("", 0);
    ignoreLocks(true);
  }
}

Unchecked::~Unchecked() {
  if (IsOutermost)
    end();
}

void Unchecked::end() {
  if (!IsUnchecked)
    return;
  IsUnchecked = false;
  if (__lsan_enable)
    __lsan_enable();
  if (__msan_scoped_enable_interceptor_checks)
    __msan_scoped_enable_interceptor_checks();
  if (checksThreads()) {
    ignoreLocks(false);
    AnnotateIgnoreWritesEnd("", 0);
  }
}

ProgramsLocks::ProgramsLocks() : WereIgnored(LocksAreIgnored) {
  ignoreLocks(false);
}

ProgramsLocks::~ProgramsLocks() { ignoreLocks(WereIgnored); }

void markWritten(const void *Address, size_t Size) {
  if (__msan_unpoison && Address)
    __msan_unpoison(Address, Size);
}

} // namespace gpuinstr::sanitizers
