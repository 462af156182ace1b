// Formats numbers, and text from the user's program, for a terminal.
#ifndef GPUINSTR_ANALYZER_OUTPUT_TEXT_H
#define GPUINSTR_ANALYZER_OUTPUT_TEXT_H

#include "profile/Totals.h"

#include "llvm/Support/raw_ostream.h"

namespace gpuinstr {

constexpr const char *NoValue = "-";

// Times, sizes and real numbers are printed with three significant digits.
// Bytes use powers of 1000, to match GB/s.
std::string durationText(Count Ns);
/// Like durationText, but puts "~" before an estimate.
std::string timeText(Count Ns, bool IsEstimate);
std::string bytesText(Count Bytes);
std::string numberText(std::optional<double> Value);

std::string countText(Count Number);
std::string nonzeroText(uint64_t Number);
/// "1 call", "2 calls".
std::string countOf(uint64_t Number, llvm::StringRef One, llvm::StringRef Many);
std::string percentText(uint64_t Part, uint64_t Whole);
/// Formats a fraction as a percentage, such as "42%".
std::string shareText(std::optional<double> Fraction);
/// Returns text such as "256" or "16x16". Trailing dimensions of size 1 are
/// left out.
std::string extentText(const std::optional<Extent> &Size);

/// Control characters and bytes that are not UTF-8 become \xNN.
std::string printable(llvm::StringRef Text);
size_t columnsOf(llvm::StringRef Printable);

enum class Tone : uint8_t { Plain, Strong, Good, Warning, Bad, Faint };
/// Returns Text with colour codes if Out is a terminal that supports colour and
/// NO_COLOR is unset or empty.
std::string toned(const llvm::raw_ostream &Out, Tone How, llvm::StringRef Text);

/// The columns that a table may fill: COLUMNS if that is set, or else the width
/// of the terminal. Elsewhere there is no limit, so nothing has to be cut.
size_t widthOf(const llvm::raw_ostream &Out);

/// Prints Lead and then Text, wrapped at spaces. Later lines are indented by
/// the length of Lead.
void printWrapped(llvm::raw_ostream &Out, llvm::StringRef Lead,
                  llvm::StringRef Text);

} // namespace gpuinstr

#endif
