// What the runtime and gpuinstr-rewrite tell each other about the twins of
// OpenCL kernels. docs/architecture.md explains regions, scopes and slots.
#ifndef GPUINSTR_CONTRACT_OPENCLTWINS_H
#define GPUINSTR_CONTRACT_OPENCLTWINS_H

#include "contract/OpenCLFigures.h"
#include "contract/Wire.h"

namespace gpuinstr::opencl {

/// The rewriter's arguments for the two requests, which come on its input.
constexpr const char *ExpandOption = "--opencl-expand";
constexpr const char *TwinOption = "--opencl-twins";

constexpr std::string_view TwinSuffix = "__gpuinstr_twin";
/// A question's kernel writes its text, and a zero, into a buffer of this size.
constexpr const char *QuestionKernel = "gpuinstr_answer";
constexpr size_t AnswerBytes = 1 << 16;

struct SourceFile {
  /// Empty for the text that the program was made from.
  std::string Path;
  std::string Text;

  auto fields() { return std::tie(Path, Text); }
};

struct Compilation {
  std::string Source;
  std::string Options;

  auto fields() { return std::tie(Source, Options); }
};

struct Answer {
  Compilation Question;
  std::string Text;

  auto fields() { return std::tie(Question, Text); }
};

/// Asks for a source to be preprocessed as its device would.
struct ExpandRequest {
  Compilation Given;
  /// Those of clCompileProgram, by the names that the source includes.
  std::vector<SourceFile> Headers;
  /// Tells apart the compilers whose macros may differ.
  std::string Device;
  std::string Extensions;
  std::vector<Answer> Answers;

  auto fields() {
    return std::tie(Given, Headers, Device, Extensions, Answers);
  }
};

/// One of the three is set.
struct ExpandReply {
  std::string Refusal;
  /// The device must run this, to tell how it defines some macros.
  Compilation Question;
  /// Only the rewriter looks inside.
  std::string Unit;

  auto fields() { return std::tie(Refusal, Question, Unit); }
};

struct TwinRequest {
  std::vector<std::string> Units;
  bool CountsAllGroups = false;
  bool IsForCpu = false;

  auto fields() { return std::tie(Units, CountsAllGroups, IsForCpu); }
};

struct Place {
  uint32_t File;
  uint32_t Line;
  uint32_t Column;
};

constexpr uint32_t NoSlot = UINT32_MAX;

/// Each run of a region adds Factor to a figure.
struct Term {
  Figure To;
  uint32_t Where;
  uint32_t Factor;
};

struct Access {
  enum class Kind : uint8_t { Load, Store, Atomic };
  enum class Space : uint8_t { Global, Local, Constant };

  Kind Does;
  Space In;
  uint32_t Where;
  uint32_t Bytes;
  /// The slot that has the low half of the address, or NoSlot.
  uint32_t Slot;
  /// Unless it is 0, the next slot has an offset in units of this size.
  uint32_t OffsetUnit;
};

/// The work-items that reach a branch may go on to these regions, which have
/// their slots in the same scope.
struct Branch {
  uint32_t Where;
  std::vector<uint32_t> Sides;

  auto fields() { return std::tie(Where, Sides); }
};

/// Code that a work-item runs either all of or none of.
struct Region {
  /// Slots are numbered within their scope. This one is 1 if the region ran.
  uint32_t Slot = 0;
  std::vector<Term> Terms = {};
  std::vector<Access> Accesses = {};
  std::vector<Branch> Branches = {};

  auto fields() { return std::tie(Slot, Terms, Accesses, Branches); }
};

/// One call of a function, or one round of a loop, that has slots in the log.
struct Visit {
  uint32_t Scope;
  uint32_t FirstSlot;
};

struct KernelTwin {
  std::string Name;
  /// Empty if there is a twin.
  std::string Refusal;
  uint32_t Parameters = 0;
  /// It polls global memory, so it may need all its groups to be resident.
  bool MayAwaitGroups = false;
  /// The region of each counter. Every work-item runs the first one once.
  std::vector<uint32_t> Counters = {};
  uint32_t Slots = 0;
  std::vector<Visit> Visits = {};

  auto fields() {
    return std::tie(Name, Refusal, Parameters, MayAwaitGroups, Counters, Slots,
                    Visits);
  }
};

struct TwinProgram {
  /// Empty unless no kernel can have a twin.
  std::string Refusal;
  std::vector<Compilation> Units = {};
  std::vector<SourceFile> Files = {};
  std::vector<Place> Places = {};
  std::vector<Region> Regions = {};
  /// The regions in each scope.
  std::vector<std::vector<uint32_t>> Scopes = {};
  std::vector<KernelTwin> Kernels = {};

  auto fields() {
    return std::tie(Refusal, Units, Files, Places, Regions, Scopes, Kernels);
  }
};

/// A twin's last parameter. The one before it is a buffer of 32-bit words, all
/// 0 at first. It has, in order:
/// - in its first word, the stride that the twin has used;
/// - from ScratchStart, words that are written and never read;
/// - from SumsStart, SumCopies copies of two words for each counter, which are
///   used when all groups count;
/// - logs for the first group, the last, and the one that is sampled in each
/// run.
///   A log has a row for each slot, a row that is
///   never read, and two rows for each counter, low half first. A row has a
///   word for each work-item.
struct LaunchPlan {
  /// One group in each run of 2^Shift is sampled.
  uint32_t Shift : 8;
  /// Launches with different draws sample different groups.
  uint32_t Draw : 24;
  /// The words in a row; 0 stands for the size of a group.
  uint32_t Stride;
  uint32_t LogsStart;
  uint32_t Words;
};
static_assert(sizeof(LaunchPlan) == 4 * sizeof(uint32_t), "it is a uint4");
constexpr uint32_t EdgeLogs = 2;
constexpr uint32_t ScratchStart = 32;
constexpr uint32_t ScratchWords = 1024;
constexpr uint32_t SumsStart = ScratchStart + ScratchWords;
constexpr uint32_t SumCopies = 16;

} // namespace gpuinstr::opencl

#endif
