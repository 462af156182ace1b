// The names and enumerations that the writer and all readers of a recording
// share. The numbers are stored in recordings, so they never change.
#ifndef GPUINSTR_CONTRACT_RECORDINGTERMS_H
#define GPUINSTR_CONTRACT_RECORDINGTERMS_H

#include <array>
#include <cstdint>
#include <string_view>

namespace gpuinstr::format {

constexpr std::string_view FileExtension = ".gpuinstr";
constexpr std::string_view DefaultRunsFolder = "gpuinstr.out";

enum class Mode : uint8_t { Off = 0, Trace = 1, Profile = 2, Light = 3 };

enum class StreamRole : uint8_t {
  Created = 0,
  Default = 1,
  ThreadDefault = 2,
  /// One record shared by all of a device's streams past the limit.
  Overflow = 3,
};

enum class MessageRole : uint8_t {
  None = 0,
  Send = 1,
  Receive = 2,
  /// These three are a rank's roles in a collective. A rank that takes data
  /// cannot return before every rank that gives data has arrived.
  Gives = 3,
  Takes = 4,
  GivesAndTakes = 5,
};

/// Between which ranks a collective's bytes pass, as one member sees it.
enum class CollectiveFlow : uint8_t {
  /// The call's probe is from a release that did not say.
  Unknown = 0,
  ToPeer = 1,
  FromPeer = 2,
  /// These two apply to every other member, or to every member of the remote
  /// group.
  ToEach = 3,
  FromEach = 4,
  ToHigherRanks = 5,
};

enum class GapCause : uint8_t {
  /// Some device work may be in no figure.
  UnseenWork = 1,
  /// Some device work is counted, but has no device time.
  UntimedWork = 2,
  /// The totals have all the work, but some of its detail did not fit.
  Limit = 3,
};

/// In a Python frame, the place of the address is taken by the string id of the
/// function's name and by the line.
constexpr unsigned ScriptLineBits = 24;
constexpr uint32_t LastScriptLine = (1 << ScriptLineBits) - 1;
constexpr uint64_t scriptAddress(uint32_t Function, uint32_t Line) {
  return uint64_t{Function} << ScriptLineBits | (Line & LastScriptLine);
}

/// Bucket N of a histogram counts durations from 2^N up to 2^(N+1) ns. The last
/// bucket also counts all longer ones.
constexpr unsigned HistogramBuckets = 40;

/// Light mode deals its samples, or its bursts of them, into groups. The
/// differences between the groups show an estimate's error.
constexpr unsigned SampleGroupCount = 8;
using SampleGroups = std::array<double, SampleGroupCount>;

/// Maps 0, -1, 1, -2... to 0, 1, 2, 3..., so that small negative numbers stay
/// short in LEB128.
constexpr uint64_t zigzag(int64_t Value) {
  return static_cast<uint64_t>(Value) << 1 ^ (Value < 0 ? ~uint64_t{0} : 0);
}
constexpr int64_t unzigzag(uint64_t Value) {
  return static_cast<int64_t>(Value >> 1 ^ (0 - (Value & 1)));
}

} // namespace gpuinstr::format

#endif
