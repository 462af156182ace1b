// Turns the messages between the runtime and its helper programs into bytes,
// and back. Both ends run on one machine, so plain structs go as they are. Any
// other struct has a function fields, which ties its members.
#ifndef GPUINSTR_CONTRACT_WIRE_H
#define GPUINSTR_CONTRACT_WIRE_H

#include <cstdint>
#include <cstring>
#include <optional>
#include <string>
#include <tuple>
#include <vector>

namespace gpuinstr::wire {

template <typename Value>
constexpr bool IsPlain = std::is_trivially_copyable_v<Value>;

/// A static runtime may be of another release than the helpers.
constexpr std::string_view Greeting = "gpuinstr wire 1\n";

struct Writer {
  std::string Bytes{Greeting};

  template <typename Value> void put(Value &Next) {
    if constexpr (IsPlain<Value>)
      Bytes.append(reinterpret_cast<const char *>(&Next), sizeof Next);
    else
      std::apply([&](auto &...Field) { (put(Field), ...); }, Next.fields());
  }
  void put(std::string &Text) {
    uint64_t Size = Text.size();
    put(Size);
    Bytes += Text;
  }
  template <typename Value> void put(std::vector<Value> &List) {
    uint64_t Size = List.size();
    put(Size);
    for (Value &Next : List)
      put(Next);
  }
};

struct Reader {
  std::string_view Rest;
  bool IsWhole = true;

  std::string_view take(uint64_t Size) {
    const std::string_view Taken = Rest.substr(0, Size);
    IsWhole &= Taken.size() == Size;
    Rest.remove_prefix(Taken.size());
    return Taken;
  }
  template <typename Value> void get(Value &Next) {
    if constexpr (IsPlain<Value>)
      take(sizeof Next).copy(reinterpret_cast<char *>(&Next), sizeof Next);
    else
      std::apply([&](auto &...Field) { (get(Field), ...); }, Next.fields());
  }
  void get(std::string &Text) {
    uint64_t Size = 0;
    get(Size);
    Text = take(Size);
  }
  template <typename Value> void get(std::vector<Value> &List) {
    uint64_t Size = 0;
    for (get(Size); IsWhole && List.size() < Size;)
      get(List.emplace_back());
  }
};

template <typename Message> std::string encode(Message Whole) {
  Writer Out;
  Out.put(Whole);
  return std::move(Out.Bytes);
}

template <typename Message>
std::optional<Message> decode(std::string_view Bytes) {
  Reader In{Bytes};
  if (In.take(Greeting.size()) != Greeting)
    return std::nullopt;
  Message Whole{};
  In.get(Whole);
  if (!In.IsWhole || !In.Rest.empty())
    return std::nullopt;
  return Whole;
}

} // namespace gpuinstr::wire

#endif
