// Writes the PTX with which a warp's lanes compare notes, and one of them adds
// the result to a counter. It is all inline: a call would change where the
// program's lanes rejoin.
#ifndef GPUINSTR_INSTRUMENTER_TWINS_WARPCODE_H
#define GPUINSTR_INSTRUMENTER_TWINS_WARPCODE_H

#include "twins/Figures.h"

#include "llvm/Support/raw_ostream.h"

namespace gpuinstr::twins {

/// In the text that is given to it, a # starts the name of a register of ours.
/// These are kept up to date:
///
///   #table   this multiprocessor's copy of the table
///   #lane    the lane's number; #lower has the lanes below it
///   #active  the lanes that are here
///   #live    those of them for which the predicate #on holds
///   #before  the live lanes below this one
///   #leads   holds in the first live lane
class WarpCode {
public:
  WarpCode(const ptx::Module &Target, FigureTable &Figures,
           llvm::raw_ostream &Out)
      : Figures(Figures), Out(Out), HasMatch(Target.Architecture >= 70) {}

  /// Writes code for the same target and figures to another stream.
  WarpCode(const WarpCode &Like, llvm::raw_ostream &Out)
      : Figures(Like.Figures), Out(Out), HasMatch(Like.HasMatch) {}

  /// Writes one statement, and its semicolon.
  void emit(const llvm::Twine &Statement);
  /// At the start of a function.
  void declareRegisters();

  /// Starts a probe in which the lanes take part for which all these predicates
  /// hold.
  void begin(llvm::ArrayRef<std::string> Conditions = {});
  /// Sets Result to the active lanes whose Key equals this lane's.
  void match(llvm::StringRef Result, llvm::StringRef Key);
  /// Sets the predicate #first in the live lanes in which Lanes is 0, #firsts
  /// to those lanes, and #n to their number.
  void countFirsts(llvm::StringRef Lanes);
  /// The same as match, but it is skipped unless the warp is partial or #p
  /// holds in some lane. A match takes a turn for each different value.
  void matchUnlessPlain(llvm::StringRef Result, llvm::StringRef Key);
  /// The same as countFirsts, for the first live lane with each value of Key.
  void countDistinct(llvm::StringRef Key);
  /// These two return a new counter, to which the warp adds #n, or 1.
  uint32_t addNumber();
  uint32_t addOne();
  /// Writes the additions, which cost less side by side.
  void end();

  FigureTable &Figures;

private:
  llvm::raw_ostream &Out;
  const bool HasMatch;
  /// The counters that this probe adds to, and the operands.
  std::vector<std::pair<uint32_t, std::string>> Additions;
};

/// The name that `#table` stands for.
constexpr llvm::StringLiteral TableRegister = "%gpuinstr_table";

} // namespace gpuinstr::twins

#endif
