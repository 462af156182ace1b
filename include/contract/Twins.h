// What the build puts into a module for kernel probes, and the runtime finds
// there. Programs that are already built depend on all of it.
//
// A kernel's twin takes three more parameters: the addresses of a table and of
// results (u64), and a shift (u32). One block in each run of 2^shift counts
// into the table, and the others run the kernel's plain code.
//
// The manifest is part of the name of an empty kernel. A variable would move
// the addresses in the other kernels' machine code.
#ifndef GPUINSTR_CONTRACT_TWINS_H
#define GPUINSTR_CONTRACT_TWINS_H

#include <algorithm>
#include <charconv>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace gpuinstr::twins {

/// Every name that is added to a module is a kernel's, then this, then more.
/// The device linker keeps names that start with one that the host uses.
constexpr std::string_view Mark = "__gpuinstr_";
constexpr std::string_view TwinMark = "__gpuinstr_twin_";
constexpr std::string_view ManifestMark = "__gpuinstr_manifest_";

/// With this shift, a twin only clears the table, with a thread for each
/// counter. Unless results is null, it also puts each counter's sum there, plus
/// one, so that the host can tell that it has arrived.
constexpr uint32_t Gather = 64;

/// A table has this many copies of its 64-bit counters, one after another, so
/// that multiprocessors seldom wait for each other.
constexpr uint32_t TableCopies = 16;
constexpr uint32_t MostCounters = 1 << 15;
/// The counter of the blocks that have counted.
constexpr uint32_t SampledBlocks = 0;

/// Says what a twin's counters mean, or why the kernel has no twin.
struct Manifest {
  struct Place {
    uint32_t File;
    uint32_t Line;
    /// The place at which this one is inlined. It is an earlier one.
    uint32_t Caller;
  };
  /// Adds Factor times a counter to a figure, at a place.
  struct Term {
    uint32_t Figure;
    uint32_t Where;
    uint32_t Counter;
    uint32_t Factor;
  };

  /// Empty if there is a twin.
  std::string Refusal;
  /// Those of the original kernel.
  uint32_t Parameters = 0;
  uint32_t Counters = SampledBlocks + 1;
  /// It polls global memory, so it may need all its blocks to be resident.
  uint32_t MayAwaitBlocks = 0;
  /// The figures' names, and the files' paths.
  std::vector<std::string> Texts;
  /// They are numbered from 1; 0 is no place.
  std::vector<Place> Places;
  std::vector<Term> Terms;

  /// Each field ends with _. In text, $ and two hex digits stand for a byte.
  std::string write() const;
  /// Empty for a damaged one, or one of a later version.
  static std::optional<Manifest> read(std::string_view Bytes);

  /// It depends on the manifest, because modules can have different kernels of
  /// one name.
  std::string nameOfTwin(std::string_view Kernel) const;

private:
  static constexpr uint32_t Version = 1;
  bool isConsistent() const;
};

inline std::string Manifest::write() const {
  std::string Bytes;
  const auto Put = [&](std::initializer_list<size_t> Numbers) {
    for (const size_t Number : Numbers)
      Bytes += std::to_string(Number) + '_';
  };
  const auto PutText = [&](std::string_view Text) {
    constexpr std::string_view Digits = "0123456789abcdef";
    for (const unsigned char Next : Text)
      if ((Next | ' ') >= 'a' && (Next | ' ') <= 'z')
        Bytes += static_cast<char>(Next);
      else
        Bytes += {'$', Digits[Next >> 4], Digits[Next & 15]};
    Bytes += '_';
  };
  Put({Version, Parameters, Counters, MayAwaitBlocks, Texts.size(),
       Places.size(), Terms.size()});
  PutText(Refusal);
  for (const std::string &Text : Texts)
    PutText(Text);
  for (const Place &Next : Places)
    Put({Next.File, Next.Line, Next.Caller});
  for (const Term &Next : Terms)
    Put({Next.Figure, Next.Where, Next.Counter, Next.Factor});
  return Bytes;
}

inline std::optional<Manifest> Manifest::read(std::string_view Bytes) {
  bool IsWhole = true;
  const auto NextField = [&] {
    const std::string_view Field = Bytes.substr(0, Bytes.find('_'));
    IsWhole &= Field.size() < Bytes.size();
    Bytes.remove_prefix(std::min(Field.size() + 1, Bytes.size()));
    return Field;
  };
  const auto Parse = [&](std::string_view Digits, int Base) {
    uint32_t Value = 0;
    IsWhole &= std::from_chars(Digits.begin(), Digits.end(), Value, Base).ec ==
               std::errc();
    return Value;
  };
  const auto Number = [&] { return Parse(NextField(), 10); };
  const auto Text = [&] {
    const std::string_view Field = NextField();
    std::string Plain;
    for (size_t At = 0; At < Field.size(); At += Field[At] == '$' ? 3 : 1)
      Plain += Field[At] == '$'
                   ? static_cast<char>(Parse(Field.substr(At + 1, 2), 16))
                   : Field[At];
    return Plain;
  };
  Manifest Read;
  IsWhole = Number() == Version && IsWhole;
  Read.Parameters = Number();
  Read.Counters = Number();
  Read.MayAwaitBlocks = Number();
  const uint32_t TextCount = Number();
  const uint32_t PlaceCount = Number();
  const uint32_t TermCount = Number();
  Read.Refusal = Text();
  while (IsWhole && Read.Texts.size() < TextCount)
    Read.Texts.emplace_back(Text());
  while (IsWhole && Read.Places.size() < PlaceCount)
    Read.Places.push_back({Number(), Number(), Number()});
  while (IsWhole && Read.Terms.size() < TermCount)
    Read.Terms.push_back({Number(), Number(), Number(), Number()});
  if (!IsWhole || !Read.isConsistent())
    return std::nullopt;
  return Read;
}

inline std::string Manifest::nameOfTwin(std::string_view Kernel) const {
  // FNV-1a, which must stay as it is.
  uint32_t Hash = 2166136261;
  for (const unsigned char Next : write())
    Hash = (Hash ^ Next) * 16777619;
  return std::string(Kernel).append(TwinMark) + std::to_string(Hash);
}

inline bool Manifest::isConsistent() const {
  for (size_t Index = 0; Index < Places.size(); ++Index)
    if (Places[Index].File >= Texts.size() || Places[Index].Caller > Index)
      return false;
  return Counters > SampledBlocks && Counters <= MostCounters &&
         std::all_of(Terms.begin(), Terms.end(), [&](const Term &Next) {
           return Next.Figure < Texts.size() && Next.Where <= Places.size() &&
                  Next.Counter < Counters;
         });
}

} // namespace gpuinstr::twins

#endif
