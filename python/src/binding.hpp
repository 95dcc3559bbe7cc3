// What the files in filters/ use to give a filter to Python.
#pragma once

#include <nanobind/nanobind.h>
#include <nanobind/stl/array.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/string_view.h>

#include "array.hpp"
#include "filter.hpp"

namespace tamis::python {

/// Pairs are (rows, columns), as everywhere in Python.
using Pair = std::array<std::int64_t, 2>;
using RealPair = std::array<double, 2>;
inline constexpr std::size_t rows = 0;
inline constexpr std::size_t columns = 1;

inline Size to_size(Pair pair) { return {pair[columns], pair[rows]}; }
inline std::optional<Size> to_size(std::optional<Pair> pair) {
  return pair ? std::optional(to_size(*pair)) : std::nullopt;
}
inline Spacing to_spacing(RealPair pair) { return {pair[columns], pair[rows]}; }

/// The weights or mask in one of the package's `Cells`. A mask is bytes, so that any but 0 counts.
inline ConstView to_view(nanobind::handle cells) {
  View view = nanobind::cast<const Array&>(cells.attr("core")).image(false);
  if (view.type == Type::boolean) view.type = Type::u8;
  return view;
}

/// The enumerator, up to `last`, whose name is `text`.
template <class Enum>
Enum to_enum(const char* option, std::string_view text, Enum last) {
  for (int value = 0; value <= static_cast<int>(last); ++value) {
    if (name(static_cast<Enum>(value)) == text) return static_cast<Enum>(value);
  }
  std::string message = std::string(option) + " is '" + std::string(text) + "'; it must be one of ";
  for (int value = 0; value <= static_cast<int>(last); ++value) {
    message.append(value == 0 ? "" : ", ").append(name(static_cast<Enum>(value)));
  }
  throw Error(ErrorCode::bad_value, message);
}

/// The body of a filter of the usual form, `function(src, dst, arguments..., options, execution)`.
template <class Function, class Options, class... Arguments>
Filter::Body usual(Function function, const Options& options, const Arguments&... arguments) {
  return [=](const Invocation& call) {
    function(*call.inputs[0], *call.outputs[0], arguments..., call.with_shared(options), call.execution);
  };
}

/// The dictionary `_core.filters`.
class Bindings {
 public:
  /// `make` is a lambda from the filter's own arguments, as the package passes them, to a `Filter::Body`.
  template <class Make>
  void add(const char* name, Make make) {
    add(name, make, &Make::operator());
  }

  [[nodiscard]] const nanobind::dict& dictionary() const { return dictionary_; }

 private:
  template <class Make, class Body, class... Arguments>
  void add(const char* name, Make make, Body (Make::* /*signature*/)(Arguments...) const) {
    dictionary_[name] = nanobind::cpp_function([=](Arguments... arguments) { return Filter(name, make(arguments...)); },
                                               (static_cast<void>(sizeof(Arguments)), nanobind::arg().none())...);
  }

  nanobind::dict dictionary_;
};

// Each of these is the file of that name in filters/.
void bind_distance(Bindings& filters);
void bind_gaussian(Bindings& filters);
void bind_gradient(Bindings& filters);
void bind_linear(Bindings& filters);
void bind_order(Bindings& filters);
void bind_pointwise(Bindings& filters);

}  // namespace tamis::python
