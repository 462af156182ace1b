#include "twins/Figures.h"

namespace gpuinstr::twins {

uint32_t FigureTable::textOf(llvm::StringRef Text) {
  const auto [Known, IsNew] = Texts.try_emplace(Text, Made.Texts.size());
  if (IsNew)
    Made.Texts.push_back(Text.str());
  return Known->second;
}

uint32_t FigureTable::placeOf(const Position &At, uint32_t Caller) {
  const auto [Number, Line, Column] = At;
  const auto File = Code.Files.find(Number);
  if (File == Code.Files.end() || !Line)
    return Caller;
  uint32_t &Known = Places[{Number, Line, Caller}];
  if (!Known) {
    Made.Places.push_back({textOf(File->second), Line, Caller});
    Known = Made.Places.size();
  }
  return Known;
}

void FigureTable::moveTo(llvm::StringRef Location) {
  const auto Read = [](llvm::StringRef Text) {
    Position At;
    for (unsigned *Number :
         {&std::get<0>(At), &std::get<1>(At), &std::get<2>(At)})
      (Text = Text.ltrim()).consumeInteger(10, *Number);
    return At;
  };
  const auto [Own, Outer] = Location.split(".loc").second.split("inlined_at");
  uint32_t Caller = 0;
  if (!Outer.empty()) {
    const auto Known = Latest.find(Read(Outer));
    Caller = Known == Latest.end() ? placeOf(Read(Outer), 0) : Known->second;
  }
  Current = Latest[Read(Own)] = placeOf(Read(Own), Caller);
}

void FigureTable::add(Figure Which, uint32_t Counter, uint32_t Factor) {
  static constexpr const char *Names[] = {
#define FIGURE(Identifier, Name, ...) Name,
#include "contract/ProbeFigures.def"
  };
  Factors[{textOf(Names[static_cast<size_t>(Which)]), Current, Counter}] +=
      Factor;
  Recent.push_back({Which, Counter, Factor});
}

Manifest FigureTable::finish() && {
  for (const auto &[Key, Factor] : Factors) {
    const auto [Name, Place, Counter] = Key;
    Made.Terms.push_back({Name, Place, Counter, Factor});
  }
  return std::move(Made);
}

} // namespace gpuinstr::twins
