// Calls the library with what a step's flags said, on the device that the picture is on.
#pragma once

#include "pictures.hpp"
#include "step.hpp"

namespace tamis::cli {

/// The window that --window, --mask and --heights describe, and the memory behind it.
class Window {
 public:
  explicit Window(const Settings& settings);
  Window(const Window&) = delete;
  Window& operator=(const Window&) = delete;

  Mask mask = {3, 3};

 private:
  std::vector<std::uint8_t> cells_;
  std::optional<Kernel> heights_;
};

/// `table` after --normalize and, if `divide`, --divisor.
Kernel kernel_of(io::Table table, const Settings& settings, bool divide);

/// Runs `filter(src, dst, arguments..., options, execution)` with the shared flags added to `options`.
template <class Options, class Function, class... Arguments>
io::Picture call(const io::Picture& input, const Settings& settings, const Execution& execution, Type type,
                 Options options, Function filter, const Arguments&... arguments) {
  if constexpr (requires { options.anchor; }) options.anchor = settings.anchor;
  if constexpr (requires { options.rounding; }) options.rounding = settings.rounding;
  options.border = settings.border.value_or(options.border);
  options.border_value = settings.border_value;
  options.region = settings.region;
  options.skip_alpha = input.metadata.alpha != io::Alpha::none && !settings.filter_alpha;
  io::Picture result = prepare_result(input, type, settings.region, options.skip_alpha, execution);
  filter(input.image, result.image, arguments..., options, execution);
  return result;
}

/// For the filters that can write any type.
template <class Options, class Function, class... Arguments>
io::Picture call_linear(const io::Picture& input, const Settings& settings, const Execution& execution, Options options,
                        Function filter, const Arguments&... arguments) {
  return call(input, settings, execution, settings.type.value_or(input.image.type()), options, filter, arguments...);
}

/// For the filters that take a mask and keep the type, so that --type is a conversion afterwards.
template <class Options, class Function, class... Arguments>
io::Picture call_masked(const io::Picture& input, const Settings& settings, const Execution& execution, Options options,
                        Function filter, const Arguments&... arguments) {
  const Window window(settings);
  options.window = window.mask;
  io::Picture result = call(input, settings, execution, input.image.type(), options, filter, arguments...);
  if (!settings.type || settings.type == input.image.type()) return result;
  return convert(result, {.type = settings.type, .rounding = settings.rounding}, execution);
}

template <auto Whole, auto Separable>
io::Picture apply_kernel(const io::Picture& input, const Settings& settings, const Execution& execution) {
  if (settings.kernel.has_value() == (settings.kernel_x || settings.kernel_y)) {
    throw UsageError("give the weights either with --kernel, or with --kernel-x and --kernel-y");
  }
  if (settings.kernel) {
    return call_linear(input, settings, execution, ConvolveOptions{}, Whole,
                       kernel_of(*settings.kernel, settings, true));
  }
  const io::Table identity{{1, 1}, {1}};
  return call_linear(input, settings, execution, ConvolveOptions{}, Separable,
                     kernel_of(settings.kernel_x.value_or(identity), settings, true),
                     kernel_of(settings.kernel_y.value_or(identity), settings, false));
}

template <auto Function>
io::Picture apply_derivative(const io::Picture& input, const Settings& settings, const Execution& execution) {
  return call_linear(input, settings, execution, ConvolveOptions{}, Function, settings.axis);
}

template <auto Function>
io::Picture apply_morphology(const io::Picture& input, const Settings& settings, const Execution& execution) {
  return call_masked(input, settings, execution, MorphologyOptions{.reflect_dilation = settings.reflect_dilation},
                     Function);
}

io::Picture apply_gaussian(const io::Picture& input, const Settings& settings, const Execution& execution);
io::Picture apply_laplace(const io::Picture& input, const Settings& settings, const Execution& execution);
io::Picture apply_box(const io::Picture& input, const Settings& settings, const Execution& execution);
io::Picture apply_box_sum(const io::Picture& input, const Settings& settings, const Execution& execution);
io::Picture apply_median(const io::Picture& input, const Settings& settings, const Execution& execution);
io::Picture apply_rank(const io::Picture& input, const Settings& settings, const Execution& execution);
io::Picture apply_percentile(const io::Picture& input, const Settings& settings, const Execution& execution);
io::Picture apply_distance(const io::Picture& input, const Settings& settings, const Execution& execution);
io::Picture apply_count(const io::Picture& input, const Settings& settings, const Execution& execution);

}  // namespace tamis::cli
