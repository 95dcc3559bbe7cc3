// A filter with its own arguments filled in, which Python can then ask about or run on any arrays.
#pragma once

#include <nanobind/nanobind.h>

#include <array>
#include <functional>
#include <optional>
#include <string>

#include "tamis/tamis.hpp"

namespace tamis::python {

/// The options that filters share. Each filter takes those that its own options have a field for.
struct SharedOptions {
  int threads = 0;
  std::optional<Point> anchor = {};
  std::optional<Border> border = {};  ///< If empty, the filter's own default stays.
  double border_value = 0;
  Rounding rounding = Rounding::nearest_even;
  std::optional<Rect> region = {};
  bool skip_alpha = false;
};

/// The most inputs, and the most outputs, that a filter has.
inline constexpr std::size_t max_images = 4;

/// Everything that one call of the library takes, apart from the filter's own arguments.
struct Invocation {
  const char* name;
  const SharedOptions& shared;
  Execution execution;
  std::array<std::optional<View>, max_images> inputs = {};
  std::array<std::optional<View>, max_images> outputs = {};  ///< Those that the caller does not want are empty.

  template <class Options>
  [[nodiscard]] Options with_shared(Options options) const {
    if constexpr (requires { options.anchor; }) {
      options.anchor = shared.anchor;
    } else if (shared.anchor) {
      throw Error(ErrorCode::bad_type, std::string(name) + " takes no anchor");
    }
    if constexpr (requires { options.border; }) {
      options.border = shared.border.value_or(options.border);
      options.border_value = shared.border_value;
    }
    if constexpr (requires { options.rounding; }) options.rounding = shared.rounding;
    if constexpr (requires { options.region; }) options.region = shared.region;
    if constexpr (requires { options.skip_alpha; }) options.skip_alpha = shared.skip_alpha;
    return options;
  }
};

/// `inputs` and `outputs` are tuples of `Array` or None. The caller keeps them alive, and any weights too.
class Filter {
 public:
  using Body = std::function<void(const Invocation&)>;

  Filter(const char* name, Body body) : name_(name), body_(std::move(body)) {}

  /// The library's default type for the output in place `output`.
  [[nodiscard]] int result_type(const nanobind::tuple& inputs, std::size_t output) const;

  /// The most rows and columns that the filter sees on either side of a pixel; empty if there is no limit.
  [[nodiscard]] std::optional<std::array<std::int64_t, 2>> halo(const nanobind::tuple& inputs,
                                                                const SharedOptions& shared) const;

  /// Runs without the GIL. The arrays' first `batch_axes` axes are the batch.
  void run(const nanobind::tuple& inputs, const nanobind::tuple& outputs, std::size_t batch_axes, std::uintptr_t stream,
           const SharedOptions& shared) const;

 private:
  [[nodiscard]] Description describe(const nanobind::tuple& inputs, std::size_t output,
                                     const SharedOptions& shared) const;

  const char* name_;
  Body body_;
};

}  // namespace tamis::python
