// Puts probes into one function. ProbeStatements.cpp divides it into regions
// and scopes, and ProbeExpressions.cpp finds what each region does.
#ifndef GPUINSTR_INSTRUMENTER_OPENCL_PROBER_H
#define GPUINSTR_INSTRUMENTER_OPENCL_PROBER_H

#include "opencl/Outline.h"
#include "opencl/Syntax.h"

namespace gpuinstr::opencl {

constexpr const char *ProbedSuffix = "__gpuinstr_probed";

/// A unit while Clang has it parsed.
struct ParsedUnit : Syntax {
  size_t Number;
  /// For each of its files, the index in the whole program.
  std::vector<uint32_t> FileIndices;

  /// The key in Outline::Functions.
  std::string keyOf(const clang::FunctionDecl &Declared) const;
};

bool isKernel(const clang::FunctionDecl &Declared);

class Prober {
public:
  Prober(const ParsedUnit &In, Outline &Program, Function &Own)
      : In(In), Program(Program), Own(Own), Text(In.Code) {}

  /// Returns a block that declares the probes' variables and runs the body. It
  /// needs gpuinstr_own, and gpuinstr_first for its first slot.
  std::string probe(const clang::CompoundStmt &Body,
                    llvm::ArrayRef<const clang::DeclStmt *> LeftOut);

private:
  /// Where in the function a node is.
  struct Position {
    uint32_t Scope;
    uint32_t Region;
    /// The first token of the statement.
    size_t Statement = 0;
    bool IsInLoopTest = false;
  };
  struct Task {
    const clang::Stmt *Node;
    Position At;
    /// A statement's own node, and not a part of an expression.
    bool IsStatement;
  };

  uint32_t newScope(bool IsLoop);
  Position newRegion(Position Within);
  /// Adds a loop or a call to a scope, and returns its first slot, as code.
  std::string addPart(uint32_t To, uint32_t Inner, std::string Callee = {});
  static std::string slotText(uint32_t Scope, uint32_t Slot);
  std::string runText(Position Entered) const;
  uint32_t placeOf(size_t Token, Position At);
  void add(Figure To, uint32_t Factor, size_t Token, Position At);
  void addBranch(size_t Token, Position Test, std::vector<uint32_t> Sides);
  void statement(const clang::Stmt *Node, Position At) {
    Ahead.push_back({Node, At, true});
  }
  void expression(const clang::Stmt *Node, Position At) {
    Ahead.push_back({Node, At, false});
  }

  void visitStatement(const clang::Stmt &Node, Position At);
  void visitBlock(const clang::CompoundStmt &Block, Position At);
  const char *closingOf(const clang::Stmt &Body, bool IsConditional);
  Position enterBody(size_t Before, const clang::Stmt &Body, Position Within,
                     const std::string &Start = {});
  void visitIf(const clang::IfStmt &If, Position At);
  void visitSwitch(const clang::SwitchStmt &Switch, Position At);
  void visitLabel(size_t Colon, const clang::Stmt &Node,
                  const clang::Stmt *Labelled, Position At);
  /// Returns the loop's position, and the code that begins a round.
  std::pair<Position, std::string> enterLoop(Position Outside);
  void visitLoop(const clang::Expr *Test, const clang::Expr *Step,
                 clang::SourceLocation Parenthesis, const clang::Stmt &Body,
                 Position At);
  void visitDo(const clang::DoStmt &Loop, Position At);
  void visitDeclaration(const clang::DeclStmt &Declaration, Position At);

  void visitExpression(const clang::Stmt &Node, Position At);
  void visitOptional(const clang::Expr &Part, Position At);
  void visitCall(const clang::CallExpr &Call, Position At);
  void visitBuiltin(const clang::CallExpr &Call, llvm::StringRef Name,
                    Position At);
  void visitVectorAccess(const clang::CallExpr &Call, llvm::StringRef Name,
                         Position At);
  void visitAtomic(const clang::CallExpr &Call, llvm::StringRef Name,
                   Position At);
  void visitAccess(const clang::Expr &Object, bool Loads, bool Stores,
                   Position At);
  /// Empty for private memory, and for a generic pointer, which it counts.
  std::optional<Access::Space> spaceOf(clang::QualType Object, size_t Token,
                                       Position At);
  /// Logs the value of an expression, or its address, and returns the slot.
  uint32_t log(const clang::Expr &Node, bool TakesAddress, Position At);

  const ParsedUnit &In;
  Outline &Program;
  Function &Own;
  Edits Text;
  std::vector<Task> Ahead;
  llvm::ArrayRef<const clang::DeclStmt *> Hoisted;
  /// The region of each case's switch, and the index of its branch there.
  std::map<const clang::Stmt *, std::pair<Position, size_t>> Switches;
  bool ReadsVolatile = false;
  bool Exchanges = false;
};

} // namespace gpuinstr::opencl

#endif
