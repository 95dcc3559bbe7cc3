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

/// Triples are (slices, rows, columns).
using Triple = std::array<std::int64_t, 3>;
using RealTriple = std::array<double, 3>;

/// As one of the types of tamis::volume that list x, y and z, such as its `Size`.
template <class Xyz, class T>
Xyz to_xyz(const std::array<T, 3>& triple) {
  const auto& [z, y, x] = triple;
  return {x, y, z};
}
template <class Xyz, class T>
std::optional<Xyz> to_xyz(const std::optional<std::array<T, 3>>& triple) {
  return triple ? std::optional(to_xyz<Xyz>(*triple)) : std::nullopt;
}
inline volume::Spacing to_spacing(RealTriple triple) { return to_xyz<volume::Spacing>(triple); }

/// The weights or mask in one of the package's `Cells`. A mask is bytes, so that any but 0 counts.
inline ConstView to_view(nanobind::handle cells) {
  View view = nanobind::cast<const Array&>(cells.attr("core")).image(false);
  if (view.type == Type::boolean) view.type = Type::u8;
  return view;
}
inline volume::ConstView to_volume_view(nanobind::handle cells) {
  return nanobind::cast<const Array&>(cells.attr("core")).bools_as_bytes().volume(false);
}

/// A rectangle of `size` if `cells` is None, and flat if `heights` is None.
inline Mask to_mask(Pair size, nanobind::handle cells, nanobind::handle heights = nanobind::none()) {
  const Mask mask = cells.is_none() ? Mask(to_size(size)) : Mask(to_view(cells));
  return heights.is_none() ? mask : mask.with_heights(to_view(heights));
}

inline volume::Mask to_mask(Triple size, nanobind::handle cells, nanobind::handle heights = nanobind::none()) {
  const auto mask = cells.is_none() ? volume::Mask(to_xyz<volume::Size>(size)) : volume::Mask(to_volume_view(cells));
  return heights.is_none() ? mask : mask.with_heights(to_volume_view(heights));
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
auto usual(Function function, const Options& options, const Arguments&... arguments) {
  return [=](const auto& call) {
    function(*call.inputs[0], *call.outputs[0], arguments..., call.with_shared(options), call.execution);
  };
}

/// The dictionaries `_core.filters` and `_core.volume_filters`.
class Bindings {
 public:
  /// `make` is a lambda from the filter's own arguments, as the package passes them, to a `Filter::Body`.
  template <class Make>
  void add(const char* name, Make make) {
    of_images_[name] = maker<View>(name, make, &Make::operator());
  }

  /// The package reorders every argument that is a triple or a block of cells, to go with the volume's axes in memory.
  template <class Make>
  void add_for_volumes(const char* name, Make make) {
    of_volumes_[name] = maker<volume::View>(name, make, &Make::operator());
  }

  [[nodiscard]] const nanobind::dict& of_images() const { return of_images_; }
  [[nodiscard]] const nanobind::dict& of_volumes() const { return of_volumes_; }

 private:
  template <class AnyView, class Make, class Result, class... Arguments>
  static nanobind::object maker(const char* name, Make make, Result (Make::* /*signature*/)(Arguments...) const) {
    return nanobind::cpp_function(
        [=](Arguments... arguments) { return Filter(name, Filter::Body<AnyView>(make(arguments...))); },
        (static_cast<void>(sizeof(Arguments)), nanobind::arg().none())...);
  }

  nanobind::dict of_images_;
  nanobind::dict of_volumes_;
};

// Each of these is the file of that name in filters/.
void bind_adaptive(Bindings& filters);
void bind_distance(Bindings& filters);
void bind_edges(Bindings& filters);
void bind_gaussian(Bindings& filters);
void bind_gradient(Bindings& filters);
void bind_linear(Bindings& filters);
void bind_order(Bindings& filters);
void bind_pointwise(Bindings& filters);
void bind_pyramid(Bindings& filters);
void bind_regions(Bindings& filters);

/// The functions that draw masks, in masks.cpp.
void bind_masks(nanobind::module_& module);
/// In slices.cpp.
void bind_slices(nanobind::module_& module);

}  // namespace tamis::python
