// Counts a process's totals again from its events.
#ifndef GPUINSTR_ANALYZER_TRACE_RECOUNT_H
#define GPUINSTR_ANALYZER_TRACE_RECOUNT_H

#include "trace/Trace.h"

namespace gpuinstr {

/// Gives the totals in Copy, a copy of the process's recording, the time of
/// each call.
void addEachTime(const Trace &Events, size_t Process, Recording &Copy);

/// Replaces the totals in Copy by those of the kept calls and their work.
/// Totals that events cannot give are removed. Period is widened to cover the
/// events.
void recount(const Trace &Events, size_t Process, const KeptCalls &Kept,
             Recording &Copy, Span &Period);

} // namespace gpuinstr

#endif
