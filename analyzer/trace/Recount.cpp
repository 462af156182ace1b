#include "trace/Recount.h"

#include "llvm/ADT/DenseMap.h"
#include "llvm/ADT/bit.h"

namespace gpuinstr {
namespace {

/// Finds the records in a copy of a recording that an event belongs to.
class RecordFinder {
public:
  RecordFinder(const Process &Owner, Recording &Copy) {
    // Of the records of one operation, which has one for each thread, the first
    // stands for all.
    for (record::CallTotals &Record : Copy.CallTotals)
      if (Owner.CallSubjects.count(Record.Operation))
        Calls.try_emplace(&Owner.CallSubjects.at(Record.Operation), &Record);
    for (auto &[Id, Record] : Copy.WorkTotals)
      if (Owner.WorkSubjects.count(Id))
        Work[&Owner.WorkSubjects.at(Id)] = &Record;
  }

  /// These two return null if the record was lost.
  record::CallTotals *of(const TimedCall &Made) const {
    return Calls.lookup(Made.Of);
  }
  record::WorkTotals *of(const TimedWork &Done) const {
    return Work.lookup(Done.Of);
  }

private:
  llvm::DenseMap<const Subject *, record::CallTotals *> Calls;
  llvm::DenseMap<const Subject *, record::WorkTotals *> Work;
};

class EachTime final : public EventVisitor {
public:
  EachTime(const Process &Owner, Recording &Copy) : Records(Owner, Copy) {}

  void call(const TimedCall &Made) override { add(Made); }
  void work(const TimedWork &Done) override { add(Done); }

private:
  template <typename Event> void add(const Event &Own) {
    if (auto *Record = Records.of(Own))
      Record->Each.add(Own.StartNs, Own.ns());
  }

  const RecordFinder Records;
};

void addTime(std::optional<record::Times> &Into, uint64_t Ns) {
  Into = Into ? record::Times{Into->SumNs + Ns, std::min(Into->MinNs, Ns),
                              std::max(Into->MaxNs, Ns)}
              : record::Times{Ns, Ns, Ns};
}

class Recounter final : public EventVisitor {
public:
  Recounter(const Process &Owner, const KeptCalls &Kept, Recording &Copy,
            Span &Period)
      : Source(*Owner.Recorded), Kept(Kept), Copy(Copy), Period(Period),
        Records(Owner, Copy) {
    for (record::CallTotals &Record : Copy.CallTotals) {
      record::CallTotals &All = Before[Record.Operation];
      All.Calls += Record.Calls;
      All.Failed += Record.Failed;
      All.Captured += Record.Captured;
      All.WithoutWork += Record.WithoutWork;
      const uint32_t Operation = Record.Operation;
      (Record = {}).Operation = Operation;
    }
    findInitialCopies();
    for (auto &[Id, Record] : Copy.WorkTotals) {
      Record.Timed = Record.Untimed = Record.Bytes = Record.QueuedNs = 0;
      Record.OnDevice.reset();
      Record.Durations = {};
    }
  }

  void call(const TimedCall &Made) override {
    // Both CUDA APIs return this from a query, and it is no failure.
    constexpr int64_t NotReady = 600;
    record::CallTotals *Record = Records.of(Made);
    if (!Record || !Kept.has(Made.Id.Thread, Made.Id.Sequence))
      return;
    widen(Made);
    const record::CallTotals &All = Before[Record->Operation];
    Record->HostWeight = ++Record->Calls;
    Record->Bytes += Made.Bytes;
    addTime(Record->Host, Made.ns());
    Record->Each.add(Made.StartNs, Made.ns());
    if (All.Failed && Made.Status && Made.Status != NotReady) {
      ++Record->Failed;
      Record->LastError = Made.Status;
    } else if (All.Captured && All.Captured + All.Failed >= All.Calls) {
      ++Record->Captured;
    } else if (record::CallTotals *Filling =
                   InitialCopies.lookup(Record->Operation);
               Filling && Filling->Calls < Before[Filling->Operation].Calls) {
      ++Filling->Calls;
      Filling->Bytes += Made.Bytes;
    }
  }

  void work(const TimedWork &Done) override {
    record::WorkTotals *Record = Records.of(Done);
    if (!Record || !Kept.has(Done.IssuedBy.Thread, Done.IssuedBy.Sequence))
      return;
    widen(Done);
    ++Record->Timed;
    ++Issued[Record->Operation];
    Record->Bytes += Done.Bytes;
    addTime(Record->OnDevice, Done.ns());
    Record->Each.add(Done.StartNs, Done.ns());
    ++Record->Durations[std::min<size_t>(llvm::bit_width(Done.ns() | 1),
                                         format::HistogramBuckets) -
                        1];
    auto &[BusyNs, UntilNs] = Busy[Record->Device];
    BusyNs += minus(Done.EndNs, std::max(Done.StartNs, UntilNs));
    UntilNs = std::max(UntilNs, Done.EndNs);
  }

  void finish() {
    // An event does not say that its call had no work to issue, or was captured
    // where other calls of the operation were not.
    for (record::CallTotals &Record : Copy.CallTotals) {
      const record::CallTotals &All = Before[Record.Operation];
      Record.WithoutWork = std::min(
          All.WithoutWork + (Record.Captured ? 0 : All.Captured),
          minus(Record.Calls, Record.Failed + Issued[Record.Operation]));
    }
    for (auto &[Id, Record] : Copy.Devices) {
      Record.BusyNs = Busy[Id].first;
      Record.BusyIsUpperBound = false;
    }
    // Counters are means for one launch, so they hold for any part of the run.
    for (const auto &[Id, Record] : Source.WorkTotals)
      if (!Copy.WorkTotals[Id].Timed &&
          !(Record.IsProfiled && Issued[Record.Operation]))
        Copy.WorkTotals.erase(Id);
    Copy.Memory.clear();
    Copy.Traffic.clear();
    Copy.Collectives.clear();
  }

private:
  /// An allocation with CL_MEM_COPY_HOST_PTR also counts as a copy, which has
  /// no event of its own.
  void findInitialCopies() {
    std::map<std::tuple<uint32_t, uint32_t, uint32_t>, record::CallTotals *>
        Copies;
    for (const unsigned Kind : {GPUINSTR_KIND_COPY, GPUINSTR_KIND_ALLOC})
      for (record::CallTotals &Record : Copy.CallTotals) {
        const record::Operation &Own = Source.Operations.get(Record.Operation);
        const std::tuple Place(Own.Site, Own.Path, Own.Range);
        if (Own.Kind == Kind && Kind == GPUINSTR_KIND_COPY)
          Copies.try_emplace(Place, &Record);
        else if (Own.Kind == Kind && Copies.count(Place))
          InitialCopies[Record.Operation] = Copies[Place];
      }
  }

  void widen(const Span &When) {
    Period = {std::min(Period.StartNs, When.StartNs),
              std::max(Period.EndNs, When.EndNs)};
  }

  const Recording &Source;
  const KeptCalls &Kept;
  Recording &Copy;
  Span &Period;
  const RecordFinder Records;
  // These three are keyed by operation id.
  llvm::DenseMap<uint64_t, record::CallTotals *> InitialCopies;
  std::map<uint32_t, record::CallTotals> Before;
  std::map<uint32_t, uint64_t> Issued;
  /// For each device id, its busy time and the end of its latest work.
  std::map<uint32_t, std::pair<uint64_t, uint64_t>> Busy;
};

} // namespace

void addEachTime(const Trace &Events, size_t Process, Recording &Copy) {
  EachTime Adder(Events.profile().Processes[Process], Copy);
  Events.visit(Process, Adder);
}

void recount(const Trace &Events, size_t Process, const KeptCalls &Kept,
             Recording &Copy, Span &Period) {
  Recounter Counter(Events.profile().Processes[Process], Kept, Copy, Period);
  Events.visit(Process, Counter);
  Counter.finish();
}

} // namespace gpuinstr
