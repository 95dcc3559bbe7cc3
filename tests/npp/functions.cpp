#include "functions.hpp"

#include <algorithm>
#include <sstream>
#include <type_traits>
#include <utility>

namespace tamis::test {
namespace {

/// Passed the same way as `T`. It leaves a few dozen signatures to compile.
template <class T>
using Erased = std::conditional_t<std::is_pointer_v<T>, void*, std::conditional_t<std::is_enum_v<T>, int, T>>;

template <class T>
T as(const Value& value) {
  if constexpr (std::is_arithmetic_v<T>) {
    return static_cast<T>(std::get<double>(value));
  } else {
    return std::get<T>(value);
  }
}

template <class... P>
NppStatus invoke(void* address, std::span<const Value> values, const NppStreamContext* context) {
  return [&]<std::size_t... I>(std::index_sequence<I...>) {
    if (context == nullptr) return reinterpret_cast<NppStatus (*)(P...)>(address)(as<P>(values[I])...);
    return reinterpret_cast<NppStatus (*)(P..., NppStreamContext)>(address)(as<P>(values[I])..., *context);
  }(std::index_sequence_for<P...>{});
}

template <class Signature>
constexpr Function::Invoker invoker_for = nullptr;
template <class... P>
constexpr Function::Invoker invoker_for<NppStatus(P...)> = invoke<Erased<P>...>;

struct Row {
  const char* name;
  const char* parameters;
  Function::Invoker invoker;
};

#define SPELLED(...) #__VA_ARGS__
#define ROW(name, parameters, ...) {#name, SPELLED parameters, invoker_for<decltype(name)>},
constexpr Row rows[] = {TAMIS_NPP_FUNCTIONS(ROW)};

std::vector<Parameter> parse(const char* list) {
  std::vector<Parameter> parameters;
  std::istringstream stream(list);
  for (std::string text; std::getline(stream >> std::ws, text, ',');) {
    text.erase(text.find_last_not_of(' ') + 1);
    const std::size_t name = text.find_last_of(" *") + 1;
    parameters.push_back({text.substr(0, name), text.substr(name)});
  }
  return parameters;
}

}  // namespace

bool Function::has(const std::string& parameter) const {
  return std::ranges::count(parameters, parameter, &Parameter::name) > 0;
}

bool Function::is(std::initializer_list<const char*> parts) const {
  return std::ranges::any_of(parts, [&](const char* part) { return name.find(part) != std::string::npos; });
}

NppStatus Function::call(void* address, const Arguments& arguments, const NppStreamContext* context) const {
  std::vector<Value> values;
  values.reserve(parameters.size());
  for (const Parameter& parameter : parameters) values.push_back(arguments.at(parameter.name));
  return invoker(address, values, context);
}

const std::vector<Function>& functions() {
  static const std::vector<Function> all = [] {
    std::vector<Function> found;
    for (const Row& row : rows) {
      Function function{row.name, parse(row.parameters), row.invoker};
      if (function.parameters.front().name.starts_with("pSrc")) found.push_back(std::move(function));
    }
    return found;
  }();
  return all;
}

}  // namespace tamis::test
