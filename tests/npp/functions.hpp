// The drop-in's table as data, so that a test can call every function, ours or NVIDIA's, by its parameters' names.
#pragma once

#include <npp.h>

#include <map>
#include <span>
#include <string>
#include <variant>
#include <vector>

namespace tamis::test {

using Value = std::variant<void*, double, NppiSize, NppiPoint>;
using Arguments = std::map<std::string, Value>;

struct Parameter {
  std::string type;
  std::string name;
};

struct Function {
  using Invoker = NppStatus (*)(void* address, std::span<const Value>, const NppStreamContext*);

  std::string name;  ///< Without _Ctx.
  std::vector<Parameter> parameters;
  Invoker invoker;

  [[nodiscard]] std::string family() const { return name.substr(4, name.find('_') - 4); }
  [[nodiscard]] std::string ending() const { return name.substr(name.find('_')); }
  [[nodiscard]] int channels() const { return name[name.find('C', name.find('_')) + 1] - '0'; }
  [[nodiscard]] bool has(const std::string& parameter) const;

  /// Whether the name holds any of `parts`.
  [[nodiscard]] bool is(std::initializer_list<const char*> parts) const;

  [[nodiscard]] bool finds_areas() const { return is({"Label", "FloodFill"}); }

  /// Calls the function at `address`: its _Ctx form if there is a `context`.
  NppStatus call(void* address, const Arguments& arguments, const NppStreamContext* context) const;
};

/// Every function that takes an image.
const std::vector<Function>& functions();

}  // namespace tamis::test
