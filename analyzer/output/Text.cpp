#include "output/Text.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/ConvertUTF.h"
#include "llvm/Support/Format.h"
#include "llvm/Support/Unicode.h"

#include <sys/ioctl.h>
#include <unistd.h>

namespace gpuinstr {
namespace {

std::string withDecimals(double Value, int Decimals) {
  std::string Text;
  llvm::raw_string_ostream(Text) << llvm::format("%.*f", Decimals, Value);
  return Text;
}

std::string scaled(Count Amount, std::initializer_list<const char *> Units) {
  if (!Amount)
    return NoValue;
  if (*Amount < 1000)
    return std::to_string(*Amount) + " " + *Units.begin();
  auto Value = static_cast<double>(*Amount);
  const auto *Unit = Units.begin();
  for (; Value >= 999.5 && Unit + 1 != Units.end(); ++Unit)
    Value /= 1000;
  return numberText(Value) + " " + *Unit;
}

} // namespace

std::string durationText(Count Ns) {
  return scaled(Ns, {"ns", "us", "ms", "s"});
}

std::string timeText(Count Ns, bool IsEstimate) {
  return (IsEstimate && Ns ? "~" : "") + durationText(Ns);
}

std::string bytesText(Count Bytes) {
  return scaled(Bytes, {"B", "kB", "MB", "GB", "TB", "PB"});
}

std::string numberText(std::optional<double> Value) {
  if (!Value)
    return NoValue;
  if (*Value < 0.005)
    return "<0.01";
  return withDecimals(*Value, *Value < 9.995 ? 2 : *Value < 99.95 ? 1 : 0);
}

std::string countText(Count Number) {
  if (!Number)
    return NoValue;
  std::string Text = std::to_string(*Number);
  for (size_t End = Text.size(); End > 3; End -= 3)
    Text.insert(End - 3, ",");
  return Text;
}

std::string nonzeroText(uint64_t Number) {
  return Number ? countText(Number) : NoValue;
}

std::string countOf(uint64_t Number, llvm::StringRef One,
                    llvm::StringRef Many) {
  return countText(Number) + " " + (Number == 1 ? One : Many).str();
}

std::string percentText(uint64_t Part, uint64_t Whole) {
  if (!Whole)
    return NoValue;
  const double Percent =
      100.0 * static_cast<double>(Part) / static_cast<double>(Whole);
  return Part && Percent < 0.05 ? "<0.1%" : withDecimals(Percent, 1) + "%";
}

std::string shareText(std::optional<double> Fraction) {
  return Fraction
             ? withDecimals(*Fraction * 100, *Fraction < 0.095 ? 1 : 0) + "%"
             : NoValue;
}

std::string extentText(const std::optional<Extent> &Size) {
  if (!Size)
    return NoValue;
  const auto [X, Y, Z] = *Size;
  return std::to_string(X) + (Y != 1 || Z != 1 ? "x" + std::to_string(Y) : "") +
         (Z != 1 ? "x" + std::to_string(Z) : "");
}

std::string printable(llvm::StringRef Text) {
  // Most text is plain ASCII, and the tables of Unicode are slow to search.
  if (llvm::all_of(Text, llvm::isPrint))
    return Text.str();
  std::string Result;
  while (!Text.empty()) {
    const llvm::StringRef Character =
        Text.take_front(llvm::getNumBytesForUTF8(*Text.bytes_begin()));
    const bool IsSafe = llvm::sys::unicode::columnWidthUTF8(Character) >= 0;
    Result +=
        IsSafe ? Character.str() : "\\x" + llvm::toHex(Text.take_front(), true);
    Text = Text.drop_front(IsSafe ? Character.size() : 1);
  }
  return Result;
}

size_t columnsOf(llvm::StringRef Printable) {
  const int Width = llvm::sys::unicode::columnWidthUTF8(Printable);
  return Width < 0 ? Printable.size() : static_cast<size_t>(Width);
}

std::string toned(const llvm::raw_ostream &Out, Tone How,
                  llvm::StringRef Text) {
  static constexpr std::array<const char *, 6> Codes = {"",     "1",    "32",
                                                        "1;35", "1;31", "2"};
  if (How == Tone::Plain || !llvm::StringRef(std::getenv("NO_COLOR")).empty() ||
      !Out.has_colors())
    return Text.str();
  return std::string("\033[") + Codes[static_cast<size_t>(How)] + "m" +
         Text.str() + "\033[0m";
}

size_t widthOf(const llvm::raw_ostream &Out) {
  if (size_t Columns = 0;
      llvm::to_integer(std::getenv("COLUMNS"), Columns, 10) && Columns)
    return Columns;
  winsize Size{};
  if (Out.is_displayed())
    for (const int Stream : {STDOUT_FILENO, STDERR_FILENO})
      if (ioctl(Stream, TIOCGWINSZ, &Size) == 0 && Size.ws_col)
        return Size.ws_col;
  return SIZE_MAX;
}

void printWrapped(llvm::raw_ostream &Out, llvm::StringRef Lead,
                  llvm::StringRef Text) {
  // Longer lines of prose are hard to read, however wide the window is.
  const size_t PageWidth = std::min<size_t>(widthOf(Out), 100);
  const std::string Safe = printable(Text);
  Out << Lead;
  size_t Column = Lead.size();
  for (const llvm::StringRef Word : llvm::split(Safe, ' ')) {
    if (Column > Lead.size() && Column + 1 + columnsOf(Word) > PageWidth) {
      Out << '\n' << std::string(Lead.size(), ' ');
      Column = Lead.size();
    } else if (Column > Lead.size()) {
      Out << ' ';
      ++Column;
    }
    Out << Word;
    Column += columnsOf(Word);
  }
  Out << '\n';
}

} // namespace gpuinstr
