#include "opencl/Flow.h"
#include "opencl/Prober.h"

#include "clang/AST/Attr.h"
#include "llvm/Support/FormatVariadic.h"

namespace gpuinstr::opencl {
using llvm::dyn_cast;
using llvm::formatv;
using llvm::isa;

// The attribute's name differs between releases of Clang.
bool isKernel(const clang::FunctionDecl &Declared) {
  return llvm::any_of(Declared.attrs(), [](const clang::Attr *Own) {
    return Own->getAttrName() &&
           Own->getAttrName()->getName().ends_with("kernel");
  });
}

std::string ParsedUnit::keyOf(const clang::FunctionDecl &Declared) const {
  const bool IsOwn = !Declared.isExternallyVisible() ||
                     Declared.getMostRecentDecl()->isInlined();
  return Declared.getName().str() +
         (IsOwn ? " " + std::to_string(Number) : "") +
         (Declared.hasAttr<clang::OverloadableAttr>()
              ? " " + Declared.getType().getCanonicalType().getAsString()
              : "");
}

uint32_t Prober::newScope(bool IsLoop) {
  Program.Scopes.push_back({IsLoop});
  Program.Made.Scopes.emplace_back();
  return Program.Scopes.size() - 1;
}

Prober::Position Prober::newRegion(Position Within) {
  Within.Region = Program.Made.Regions.size();
  Program.Made.Regions.push_back({Program.Scopes[Within.Scope].OwnSlots++});
  Program.Made.Scopes[Within.Scope].push_back(Within.Region);
  return Within;
}

std::string Prober::addPart(uint32_t To, uint32_t Inner, std::string Callee) {
  const uint32_t Number = Program.PartCount++;
  Program.Scopes[To].Parts.push_back({Number, Inner, std::move(Callee)});
  return formatv("gpuinstr_at_{0} + gpuinstr_offset_{1}", To, Number);
}

std::string Prober::slotText(uint32_t Scope, uint32_t Slot) {
  return formatv("gpuinstr_at_{0} + {1}", Scope, Slot);
}

std::string Prober::runText(Position Entered) const {
  return formatv(
      "gpuinstr_run({0}, {1})", Entered.Region,
      slotText(Entered.Scope, Program.Made.Regions[Entered.Region].Slot));
}

// A source that was a string in the host's code may be all on one line. The
// statement's column then tells where in that code it is.
uint32_t Prober::placeOf(size_t Token, Position At) {
  Place Found = In.Code.Tokens.at(Token).From;
  if (const Place &Start = In.Code.Tokens.at(At.Statement).From;
      Start.File == Found.File && Start.Line == Found.Line)
    Found.Column = Start.Column;
  Found.File = In.FileIndices.at(Found.File);
  const auto [Known, IsNew] = Program.PlaceIndices.try_emplace(
      {Found.File, Found.Line, Found.Column}, Program.Made.Places.size());
  if (IsNew)
    Program.Made.Places.push_back(Found);
  return Known->second;
}

void Prober::add(Figure To, uint32_t Factor, size_t Token, Position At) {
  const uint32_t Where = placeOf(Token, At);
  std::vector<Term> &Terms = Program.Made.Regions[At.Region].Terms;
  // A place's terms are made close together.
  constexpr size_t Recent = 16;
  for (Term &Known : llvm::MutableArrayRef(Terms).take_back(Recent))
    if (Known.To == To && Known.Where == Where) {
      Known.Factor += To == Figure::Executions ? 0 : Factor;
      return;
    }
  Terms.push_back({To, Where, Factor});
}

void Prober::addBranch(size_t Token, Position Test,
                       std::vector<uint32_t> Sides) {
  // A switch has no sides yet. Its cases also run by falling through, so their
  // counts would not tell how often it was taken.
  if (!Sides.empty())
    add(Figure::Branches, 1, Token, Test);
  for (const uint32_t Side : Sides)
    add(Figure::BranchesTaken, 1, Token, {Test.Scope, Side, Test.Statement});
  const uint32_t Where = placeOf(Token, Test);
  Program.Made.Regions[Test.Region].Branches.push_back(
      {Where, std::move(Sides)});
}

std::string Prober::probe(const clang::CompoundStmt &Body,
                          llvm::ArrayRef<const clang::DeclStmt *> LeftOut) {
  Hoisted = LeftOut;
  Own.FirstScope = newScope(false);
  const Span Braces{In.first(Body.getLBracLoc()), In.endOf(Body)};
  const Position Entry = newRegion({Own.FirstScope, 0, Braces.First});
  for (statement(&Body, Entry); !Ahead.empty();) {
    const Task Next = Ahead.back();
    Ahead.pop_back();
    if (Next.Node && Next.IsStatement)
      visitStatement(*Next.Node, Next.At);
    else if (Next.Node)
      visitExpression(*Next.Node, Next.At);
  }
  Text.spellOutName(Braces, Own.Name);
  Own.EndScope = Program.Scopes.size();
  // A loop of exchanges reads what it is about to replace, and waits for
  // nobody.
  Own.Polls |= ReadsVolatile && !Exchanges;
  std::string Block = "{\n";
  for (uint32_t Index = Own.FirstScope; Index < Own.EndScope; ++Index) {
    Block += formatv("unsigned gpuinstr_at_{0} = gpuinstr_first;\n"
                     "GPUINSTR_COUNTER gpuinstr_rounds_{0} = 0;\n"
                     "#define gpuinstr_reset_{0} (void)0",
                     Index);
    for (const Scope::Part &Next : Program.Scopes[Index].Parts)
      if (Next.Callee.empty())
        Block += formatv(", gpuinstr_rounds_{0} = 0", Next.Inner);
    Block += '\n';
  }
  return Block + runText(Entry) + ";\n" + Text.applyTo(Braces) +
         closingOf(Body, false);
}

void Prober::visitStatement(const clang::Stmt &Node, Position At) {
  if (const auto *Block = dyn_cast<clang::CompoundStmt>(&Node))
    return visitBlock(*Block, At);
  if (const auto *Marked = dyn_cast<clang::AttributedStmt>(&Node))
    return statement(Marked->getSubStmt(), At);
  At.Statement = In.first(Node.getBeginLoc());
  if (const auto *Case = dyn_cast<clang::SwitchCase>(&Node))
    return visitLabel(In.first(Case->getColonLoc()), Node, Case->getSubStmt(),
                      At);
  // A kernel's labels are in its twin twice.
  if (const auto *Label = dyn_cast<clang::LabelStmt>(&Node)) {
    Text.append(At.Statement, ProbedSuffix);
    return visitLabel(At.Statement + 1, Node, Label->getSubStmt(), At);
  }
  if (const auto *Declaration = dyn_cast<clang::DeclStmt>(&Node))
    return visitDeclaration(*Declaration, At);
  if (isa<clang::NullStmt>(Node))
    return;
  add(Figure::Executions, 1, At.Statement, At);
  if (const auto *If = dyn_cast<clang::IfStmt>(&Node))
    return visitIf(*If, At);
  if (const auto *Switch = dyn_cast<clang::SwitchStmt>(&Node))
    return visitSwitch(*Switch, At);
  if (const auto *For = dyn_cast<clang::ForStmt>(&Node)) {
    expression(For->getInit(), At);
    return visitLoop(For->getCond(), For->getInc(), For->getRParenLoc(),
                     *For->getBody(), At);
  }
  if (const auto *While = dyn_cast<clang::WhileStmt>(&Node))
    return visitLoop(While->getCond(), nullptr, While->getRParenLoc(),
                     *While->getBody(), At);
  if (const auto *Do = dyn_cast<clang::DoStmt>(&Node))
    return visitDo(*Do, At);
  if (const auto *Jump = dyn_cast<clang::GotoStmt>(&Node))
    Text.append(In.first(Jump->getLabelLoc()), ProbedSuffix);
  if (Own.IsKernel && isa<clang::ReturnStmt>(Node)) {
    Text.wrap({At.Statement, In.endOf(Node)}, "{", " gpuinstr_end; return; }");
    Text.replace({At.Statement, At.Statement}, "");
  }
  expression(&Node, At);
}

void Prober::visitBlock(const clang::CompoundStmt &Block, Position At) {
  const clang::Stmt *Previous = nullptr;
  for (const clang::Stmt *Next : Block.body()) {
    // A label begins a region of its own.
    if (Previous && !isa<clang::SwitchCase, clang::LabelStmt>(Next) &&
        altersFlow(*Previous)) {
      At = newRegion(At);
      Text.append(In.endOf(*Previous), " " + runText(At) + ";");
    }
    statement(Next, At);
    Previous = Next;
  }
}

// PoCL copies the code after a conditional barrier for each way out of the
// barrier's block, and then sends all work-items the way of the first. Probes
// add such ways. One more barrier, at the block's end, makes them meet inside
// it.
const char *Prober::closingOf(const clang::Stmt &Body, bool IsConditional) {
  const BarrierFlow Flow(Body);
  if (Program.IsForCpu && Flow.HasBarrier && Flow.ReturnsLate &&
      (IsConditional || (Flow.LeavesEarly && Own.IsKernel)))
    Own.Refusal = "it may return after a barrier that is under a condition, "
                  "and PoCL miscompiles the twins of such kernels";
  return Program.IsForCpu && Flow.HasBarrier && !Flow.LeavesLate
             ? " barrier(CLK_LOCAL_MEM_FENCE); }"
             : " }";
}

Prober::Position Prober::enterBody(size_t Before, const clang::Stmt &Body,
                                   Position Within, const std::string &Start) {
  const Position Inside = newRegion(Within);
  Text.wrapAfter({Before, In.endOf(Body)},
                 " { " + Start + runText(Inside) + ";", closingOf(Body, true));
  statement(&Body, Inside);
  return Inside;
}

void Prober::visitIf(const clang::IfStmt &If, Position At) {
  expression(If.getCond(), At);
  const Position Then =
      enterBody(In.first(If.getRParenLoc()), *If.getThen(), At);
  if (If.getElse())
    enterBody(In.first(If.getElseLoc()), *If.getElse(), At);
  if (!In.isConstant(*If.getCond()))
    addBranch(At.Statement, At, {Then.Region});
}

void Prober::visitSwitch(const clang::SwitchStmt &Switch, Position At) {
  expression(Switch.getCond(), At);
  addBranch(At.Statement, At, {});
  for (const clang::SwitchCase *Case = Switch.getSwitchCaseList(); Case;
       Case = Case->getNextSwitchCase())
    Switches[Case] = {At, Program.Made.Regions[At.Region].Branches.size() - 1};
  Text.wrapAfter({In.first(Switch.getRParenLoc()), In.endOf(Switch)}, " {",
                 " }");
  statement(Switch.getBody(), At);
}

// Labels that follow one another lead to the same code, so they share a region.
void Prober::visitLabel(size_t Colon, const clang::Stmt &Node,
                        const clang::Stmt *Labelled, Position At) {
  if (isa<clang::SwitchCase>(Labelled))
    return statement(Labelled, At);
  At = newRegion(At);
  Text.append(Colon, " " + runText(At) + ";");
  statement(Labelled, At);
  if (const auto Of = Switches.find(&Node);
      Of != Switches.end() && Of->second.first.Scope == At.Scope)
    Program.Made.Regions[Of->second.first.Region]
        .Branches[Of->second.second]
        .Sides.push_back(At.Region);
}

std::pair<Prober::Position, std::string> Prober::enterLoop(Position Outside) {
  Position Inside = Outside;
  Inside.Scope = newScope(true);
  return {Inside,
          formatv("gpuinstr_at_{0} = gpuinstr_round(gpuinstr_rounds_{0}, "
                  "gpuinstr_logged_{0}, {1}, gpuinstr_size_{0}), "
                  "gpuinstr_reset_{0}, ",
                  Inside.Scope, addPart(Outside.Scope, Inside.Scope))};
}

void Prober::visitLoop(const clang::Expr *Test, const clang::Expr *Step,
                       clang::SourceLocation Parenthesis,
                       const clang::Stmt &Body, Position At) {
  Own.HasOpenLoop |= !Step;
  auto [Round, Start] = enterLoop(At);
  const bool Decides = Test && !In.isConstant(*Test);
  if (Decides) {
    Round = newRegion(Round);
    Text.wrap(In.spanOf(*Test),
              "(" + std::exchange(Start, "") + runText(Round) + ", ", ")");
    add(Figure::Executions, 1, In.spanOf(*Test).First, Round);
    expression(Test, {Round.Scope, Round.Region, Round.Statement, true});
  }
  Position Inside = enterBody(In.first(Parenthesis), Body, Round, Start);
  if (Decides)
    addBranch(In.spanOf(*Test).First, Round, {Inside.Region});
  if (Step && altersFlow(Body)) {
    Inside = newRegion(Inside);
    Text.wrap(In.spanOf(*Step), runText(Inside) + ", ", "");
  }
  expression(Step, Inside);
}

void Prober::visitDo(const clang::DoStmt &Loop, Position At) {
  const clang::Expr &Test = *Loop.getCond();
  bool Repeats = true;
  if (Test.EvaluateAsBooleanCondition(Repeats, In.Context) && !Repeats &&
      In.isConstant(Test)) {
    Text.wrapAfter({At.Statement, In.endOf(*Loop.getBody())}, " {", " }");
    return statement(Loop.getBody(), At);
  }
  Own.HasOpenLoop = true;
  auto [Round, Start] = enterLoop(At);
  enterBody(At.Statement, *Loop.getBody(), Round, Start);
  Round.Statement = In.first(Loop.getWhileLoc());
  Round = newRegion(Round);
  const Position Again = newRegion(Round);
  Text.wrap(In.spanOf(Test), "(" + runText(Round) + ", (",
            ") && (" + runText(Again) + ", 1))");
  add(Figure::Executions, 1, Round.Statement, Round);
  addBranch(Round.Statement, Round, {Again.Region});
  Round.IsInLoopTest = true;
  expression(&Test, Round);
}

void Prober::visitDeclaration(const clang::DeclStmt &Declaration, Position At) {
  if (llvm::is_contained(Hoisted, &Declaration))
    return Text.replace({In.firstOf(Declaration), In.endOf(Declaration)}, "");
  for (const clang::Decl *Declared : Declaration.decls()) {
    const auto *Variable = dyn_cast<clang::VarDecl>(Declared);
    if (!Variable || !Variable->hasInit() || Variable->hasGlobalStorage())
      continue;
    add(Figure::Executions, 1, At.Statement, At);
    // An array's size may rest on such a constant.
    if (!Variable->getType().isConstQualified() ||
        !In.isConstant(*Variable->getInit()))
      expression(Variable->getInit(), At);
  }
}

} // namespace gpuinstr::opencl
