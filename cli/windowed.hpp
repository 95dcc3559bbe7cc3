// What the filters over a window share: their flags, and the way that they call the library.
#pragma once

#include <optional>

#include "pictures.hpp"
#include "step.hpp"

namespace tamis::cli {

class WindowedStep : public Step {
 protected:
  Flags shared_flags();

  /// `options` with what the shared flags said.
  template <class Options>
  [[nodiscard]] Options with_shared(Options options, const Picture& input) const {
    if constexpr (requires { options.rounding; }) options.rounding = rounding_;
    options.border = border_.value_or(options.border);
    options.border_value = border_value_.for_samples(input.image.type());
    options.region = region_;
    options.skip_alpha = input.metadata.alpha != io::Alpha::none && !filter_alpha_;
    return options;
  }

  /// Calls `filter(src, dst, arguments..., options, execution)`, with a dst of the type that --type gave.
  template <class Function, class Options, class... Arguments>
  [[nodiscard]] Results run(Inputs inputs, const Execution& execution, Function filter, const Options& options,
                            const Arguments&... arguments) const {
    return only(run_as(type_, *inputs.front(), execution, filter, options, arguments...));
  }

  /// The same with a dst of `type`, or if that is empty of the filter's default type.
  template <class Function, class Options, class... Arguments>
  [[nodiscard]] Picture run_as(std::optional<Type> type, const Picture& input, const Execution& execution,
                               Function filter, const Options& own_options, const Arguments&... arguments) const {
    const Options options = with_shared(own_options, input);
    if (!type) type = default_type(input.image.type(), describe(filter, input.image, arguments..., options));
    Picture result = prepare_result(input, *type, region_, options.skip_alpha, execution);
    filter(input.image, result.image, arguments..., options, execution);
    return result;
  }

  std::optional<Type> type_;
  Rounding rounding_ = Rounding::nearest_even;

 private:
  [[nodiscard]] Type default_type(Type input, const Description& description) const;

  std::optional<Border> border_;
  SampleNumber border_value_{"0"};
  std::optional<Rect> region_;
  bool filter_alpha_ = false;
};

}  // namespace tamis::cli
