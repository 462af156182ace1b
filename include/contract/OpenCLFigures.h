// The figures of OpenCLFigures.def, as an enumeration and as a table.
#ifndef GPUINSTR_CONTRACT_OPENCLFIGURES_H
#define GPUINSTR_CONTRACT_OPENCLFIGURES_H

#include <cstdint>
#include <string_view>

namespace gpuinstr::opencl {

enum class Figure : uint8_t {
#define ITEM(Identifier, ...) Identifier,
#define SUB_GROUP ITEM
#include "contract/OpenCLFigures.def"
};

struct FigureFacts {
  std::string_view Name;
  std::string_view Unit;
  bool IsOfSubGroups;
};
inline constexpr FigureFacts Figures[] = {
#define ITEM(Identifier, Name, Unit) {Name, Unit, false},
#define SUB_GROUP(Identifier, Name, Unit) {Name, Unit, true},
#include "contract/OpenCLFigures.def"
};

constexpr const FigureFacts &factsOf(Figure Which) {
  return Figures[static_cast<size_t>(Which)];
}
constexpr std::string_view nameOf(Figure Which) { return factsOf(Which).Name; }

} // namespace gpuinstr::opencl

#endif
