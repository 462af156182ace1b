#include "output/Fields.h"

#include "profile/RunFigures.h"

namespace gpuinstr {
namespace {

using llvm::json::Value;

Value jsonOf(const FigureValue &Figure) {
  return std::visit(
      [](const auto &Own) -> Value {
        using Type = std::decay_t<decltype(Own)>;
        if constexpr (std::is_same_v<Type, std::monostate>)
          return nullptr;
        else if constexpr (std::is_same_v<Type, std::string>)
          return validUtf8(Own);
        else if constexpr (std::is_same_v<Type, Extent>)
          return llvm::json::Array(Own);
        else
          return Own;
      },
      Figure);
}

template <typename Table, typename... Sources>
Fields fieldsFrom(const Table &Figures, const Sources &...From) {
  Fields List;
  for (const auto &Which : Figures)
    List.emplace_back(Which.Name, jsonOf(Which.ValueOf(From...)));
  return List;
}

/// Returns the subject's fields, with the event's own fields inserted before
/// those that say where the event ran.
Fields around(const Subject &Of, const Fields &Own) {
  return fieldsOf(Of, {Topic::What, Topic::Source}) + Own +
         fieldsOf(Of, {Topic::Where});
}

/// Overwrites the values of the event's own fields, which begin at start_ns.
const Fields &withValues(Fields &List, std::initializer_list<Value> Values) {
  auto Field = llvm::find_if(
      List, [](const auto &Entry) { return Entry.first == "start_ns"; });
  for (const Value &Own : Values)
    Field++->second = Own;
  return List;
}

/// Limits the cache in EventFields, which would otherwise grow without bound if
/// the grid changed at every launch.
constexpr size_t MostKnown = 4096;

} // namespace

std::string validUtf8(const std::string &Text) {
  return llvm::json::isUTF8(Text) ? Text : llvm::json::fixUTF8(Text);
}

Value textValue(const std::string &Text) {
  return Text.empty() ? Value(nullptr) : validUtf8(Text);
}

Fields fieldsOf(const Profile &Run) { return fieldsFrom(runFigures(), Run); }

Fields fieldsOf(const Process &Owner) {
  return fieldsFrom(processFigures(), Owner);
}

Fields fieldsOf(const Device &On, const Profile &Run) {
  return fieldsFrom(deviceFigures(), On, Run);
}

Fields fieldsOf(const Row &Whole) {
  return fieldsFrom(rowFigures(), FigureSource(Whole));
}

Fields fieldsOf(const FigureSource &From, std::initializer_list<Topic> Topics) {
  return fieldsFrom(llvm::make_filter_range(rowFigures(),
                                            [&](const Figure &Which) {
                                              return llvm::is_contained(
                                                  Topics, Which.About);
                                            }),
                    From);
}

Fields fieldsOf(const Row &Whole, std::initializer_list<FigureId> Ids) {
  return fieldsFrom(llvm::map_range(Ids, figure), FigureSource(Whole));
}

Fields fieldsOf(const Subject &Of) { return around(Of, {}); }

Fields fieldsOf(const Location &Place) {
  return fieldsOf(Place, {Topic::Source});
}

Fields fieldsOf(const Shape &Launch) {
  return fieldsOf(Launch, {Topic::Launch});
}

Fields fieldsOf(const UnfinishedLine &Unfinished) {
  return around(Unfinished.Of, {{"launches", Unfinished.Launches},
                                {"oldest_ns", Unfinished.OldestNs}});
}

Fields fieldsOf(const Cost &Own) {
  return {{"calls", Own.Calls},
          {"device_ns", unlessZero(Own.DeviceNs)},
          {"host_ns", unlessZero(Own.HostNs)},
          {"device_estimated", Own.DeviceIsEstimate},
          {"host_estimated", Own.HostIsEstimate}};
}

Fields fieldsOf(const PathShare &Share) {
  static const Location Nowhere;
  const Location &Place = Share.Of ? Share.Of->From->Where : Nowhere;
  const Location &Until = Share.Until ? Share.Until->From->Where : Nowhere;
  const bool IsNamed = Share.Of && Share.Is != PathShare::Kind::Host;
  return {{"kind", Share.kindName()},
          {"api", textValue(IsNamed ? Share.Of->Api : "")},
          {"name", textValue(IsNamed ? Share.Of->Name : "")},
          {"file", textValue(Place.File)},
          {"line", unlessZero(Place.Line)},
          {"source", textValue(Place.Source)},
          {"until_file", textValue(Until.File)},
          {"until_line", unlessZero(Until.Line)},
          {"wall_ns", Share.WallNs}};
}

Fields fieldsOf(const FunctionTree &Tree, size_t Index) {
  static const Location Nowhere;
  const auto &[Parent, Depth, Function, Of, At, Inclusive] = Tree.Nodes[Index];
  const Location &Place = At ? *At : Nowhere;
  return Fields{{"id", Index},
                {"parent", unlessZero(Parent)},
                {"depth", Depth},
                {"kind", Of ? kindName(Of->Kind.value_or(0)) : "function"},
                {"name", textValue(Of         ? Of->Name
                                   : Function ? Function->Function
                                              : "")},
                {"label", textValue(Of && Of->Label ? *Of->Label : "")},
                {"file", textValue(Place.File)},
                {"line", unlessZero(Place.Line)},
                {"source", textValue(Place.Source)}} +
         fieldsOf(Inclusive);
}

const Fields &EventFields::of(const TimedCall &Made) {
  if (Known.size() == MostKnown)
    Known.clear();
  Fields &List = Known[{Made.Of, nullptr}];
  if (List.empty())
    List = around(*Made.Of, {{"start_ns", 0},
                             {"host_ns", 0},
                             {"bytes", 0},
                             {"status", 0},
                             {"thread", 0}});
  if (Made.Of->RecordedName)
    for (auto &[Name, Own] : List)
      if (Name == "name")
        Own = textValue(Made.Of->instanceName(Made.Numbers));
  return withValues(List, {Made.StartNs, Made.ns(), unlessZero(Made.Bytes),
                           Made.Status, Made.Id.Thread});
}

const Fields &EventFields::of(const TimedWork &Done) {
  if (Known.size() == MostKnown)
    Known.clear();
  Fields &List = Known[{Done.Of, Done.Launch}];
  if (List.empty())
    List = around(*Done.Of, {{"start_ns", 0}, {"device_ns", 0}, {"bytes", 0}}) +
           fieldsOf(Done.Launch ? *Done.Launch : Shape());
  return withValues(List, {Done.StartNs, Done.ns(), unlessZero(Done.Bytes)});
}

llvm::json::Object objectOf(const Fields &List) {
  llvm::json::Object Result;
  for (const auto &[Name, Own] : List)
    Result[Name] = Own;
  return Result;
}

void writeFields(llvm::json::OStream &Json, const Fields &List) {
  for (const auto &[Name, Own] : List)
    Json.attribute(Name, Own);
}

} // namespace gpuinstr
