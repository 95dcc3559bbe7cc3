// A filter with its own arguments filled in, which Python can then ask about or run on any arrays.
#pragma once

#include <nanobind/nanobind.h>

#include <array>
#include <functional>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "tamis/tamis.hpp"
#include "tamis/volume.hpp"

namespace tamis::python {

/// The options that filters share. Each filter takes those that its own options have a field for.
/// A filter of images looks at no z, and has the border of x on both axes.
struct SharedOptions {
  int threads = 0;
  std::optional<volume::Point> anchor = {};
  std::optional<volume::Borders> border = {};  ///< If empty, the filter's own default stays.
  double border_value = 0;
  Rounding rounding = Rounding::nearest_even;
  std::optional<volume::Cuboid> region = {};
  bool skip_alpha = false;
  Missing missing = {};
};

inline constexpr std::size_t max_inputs = 3;
inline constexpr std::size_t max_outputs = 13;  ///< The columns of `measure`.

/// Everything that one call of the library takes, apart from the filter's own arguments.
template <class AnyView>
struct BasicInvocation {
  const char* name;
  const SharedOptions& shared;
  Execution execution;
  std::array<std::optional<AnyView>, max_inputs> inputs = {};
  std::array<std::optional<AnyView>, max_outputs> outputs = {};  ///< Those that the caller does not want are empty.

  template <class Options>
  [[nodiscard]] Options with_shared(Options options) const {
    if constexpr (requires { options.anchor; }) {
      if (shared.anchor) options.anchor = fitted(*shared.anchor);
    } else if (shared.anchor) {
      throw Error(ErrorCode::bad_type, std::string(name) + " takes no anchor");
    }
    if constexpr (requires { options.border; }) {
      if (shared.border) options.border = fitted(*shared.border);
      options.border_value = shared.border_value;
    }
    if constexpr (requires { options.rounding; }) options.rounding = shared.rounding;
    if constexpr (requires { options.region; }) {
      if (shared.region) options.region = fitted(*shared.region);
    }
    if constexpr (requires { options.skip_alpha; }) options.skip_alpha = shared.skip_alpha;
    if constexpr (requires { options.missing.keep; }) {
      options.missing = shared.missing;
    } else if (shared.missing.value) {
      throw Error(ErrorCode::bad_type, std::string(name) + " takes neither missing nor a masked array");
    }
    return options;
  }

 private:
  static Point in_image(volume::Point point) { return {point.x, point.y}; }
  static Border in_image(volume::Borders borders) { return borders.x; }
  static Rect in_image(volume::Cuboid part) { return part.slice(); }

  /// A shared option, as the type that this call's options have for it.
  static auto fitted(const auto& option) {
    if constexpr (std::is_same_v<AnyView, View>) {
      return in_image(option);
    } else {
      return option;
    }
  }
};

using Invocation = BasicInvocation<View>;
using VolumeInvocation = BasicInvocation<volume::View>;

/// `inputs` and `outputs` are tuples of `Array` or None. The caller keeps them alive, and any weights too.
class Filter {
 public:
  template <class AnyView>
  using Body = std::function<void(const BasicInvocation<AnyView>&)>;

  template <class AnyView>
  Filter(const char* name, Body<AnyView> body) : name_(name), body_(std::move(body)) {}

  /// The library's default type for the output in place `output`.
  [[nodiscard]] int result_type(const nanobind::tuple& inputs, std::size_t output) const;

  /// For each filtered axis, how far the filter sees on either side of a pixel; empty if there is no limit.
  [[nodiscard]] std::optional<std::vector<std::int64_t>> halo(const nanobind::tuple& inputs,
                                                              const SharedOptions& shared) const;

  /// Runs without the GIL. The arrays' first `batch_axes` axes are the batch.
  void run(const nanobind::tuple& inputs, const nanobind::tuple& outputs, std::size_t batch_axes, std::uintptr_t stream,
           const SharedOptions& shared) const;

 private:
  [[nodiscard]] Description describe(const nanobind::tuple& inputs, std::size_t output,
                                     const SharedOptions& shared) const;

  const char* name_;
  std::variant<Body<View>, Body<volume::View>> body_;
};

}  // namespace tamis::python
