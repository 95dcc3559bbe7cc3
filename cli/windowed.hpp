// What the filters over a window share: their flags, and the way that they call the library.
#pragma once

#include <concepts>
#include <optional>

#include "missing.hpp"
#include "step.hpp"
#include "volumes.hpp"

namespace tamis::cli {

/// What a filter is like, beyond what the library describes.
struct Traits {
  bool same_quantity = false;  ///< A flat image stays as it is, so the file's units and display ranges still apply.
  std::optional<double> nanoseconds = {};  ///< As in `Needs`. By default, those of a separable filter.
};

/// The options of a filter in tamis::volume.
template <class Options>
concept OfVolumes = std::same_as<decltype(Options::border), volume::Borders>;

template <class Options>
concept SkipsMissing = requires(Options options) { options.missing; };

class WindowedStep : public Step {
 public:
  [[nodiscard]] bool takes_volumes() const override { return true; }

 protected:
  Flags shared_flags();
  Flag anchor_flag();
  /// --window, for a filter that takes no mask.
  Flag rectangle_flag();

  [[nodiscard]] virtual Traits traits(const Picture& /*input*/, Context& /*context*/) const { return {}; }

  /// `options` with what the flags above said.
  template <class Options>
  [[nodiscard]] Options with_shared(Options options, const Picture& input, const Context& context) const {
    if constexpr (requires { options.rounding; }) options.rounding = rounding_;
    // An FFT's error grows with the largest sample, which nodata often is.
    if constexpr (requires { options.tolerance; }) options.tolerance *= input.metadata.nodata ? 0 : 1;
    if constexpr (OfVolumes<Options>) {
      options.border = border_.value_or(options.border);
      options.region = selected_cuboid(context, input.image.size());
      if constexpr (requires { options.anchor; }) options.anchor = anchor_;
      if constexpr (requires { options.window; }) {
        if (rectangle_) options.window = *rectangle_;
      }
    } else {
      if (border_) options.border = border_->x;
      options.region = context.region;
      if constexpr (requires { options.anchor; }) {
        if (anchor_) options.anchor = Point{anchor_->x, anchor_->y};
      }
      if constexpr (requires { options.window; }) {
        if (rectangle_) options.window = rectangle_->slice();
      }
    }
    if constexpr (SkipsMissing<Options>) {
      options.missing = {.value = missing_value(input), .keep = !fill_missing_};
    } else if (fill_missing_) {
      throw UsageError(std::string(name) + " cannot leave out nodata, so it has no --fill-missing");
    }
    options.border_value = border_value_.for_samples(input.image.type());
    options.skip_alpha = input.metadata.alpha != io::Alpha::none && !filter_alpha_;
    return options;
  }

  /// Calls `filter(src, dst, arguments..., options, execution)`, with a dst of the type that --type gave.
  template <class Function, class Options, class... Arguments>
  [[nodiscard]] Results run(Inputs inputs, Context& context, Function filter, const Options& options,
                            const Arguments&... arguments) const {
    return only(run_as(type_, *inputs.front(), context, filter, options, arguments...));
  }

  /// The same with a dst of `type`, or if that is empty of the filter's default type.
  template <class Function, class Options, class... Arguments>
  [[nodiscard]] Picture run_as(std::optional<Type> type, const Picture& input, Context& context, Function filter,
                               const Options& own_options, const Arguments&... arguments) const {
    const Options options = with_shared(own_options, input, context);
    const auto call_with = [&](ConstView src, View dst, const Options& chosen, const Execution& execution) {
      if constexpr (OfVolumes<Options>) {
        filter(source_volumes(src, context), result_volumes(dst, context), arguments..., chosen, execution);
      } else {
        filter(src, dst, arguments..., chosen, execution);
      }
    };
    const auto call = [&](ConstView src, View dst, [[maybe_unused]] std::optional<long double> missing_out) {
      if constexpr (SkipsMissing<Options>) {
        Options changed = options;
        changed.missing.out = missing_out;
        call_with(src, dst, changed, context.execution);
      } else {
        call_with(src, dst, options, context.execution);
      }
    };
    Description description;
    call_with(input.image, {}, options, {.description = &description});
    return run_call({call, description, options.border, options.skip_alpha, SkipsMissing<Options>}, type, input,
                    context);
  }

  static Needs needs_of(const Description& description, volume::Borders border);

  std::optional<Type> type_;
  Rounding rounding_ = Rounding::nearest_even;

 private:
  /// A filter with its options.
  struct Call {
    std::function<void(ConstView src, View dst, std::optional<long double> missing_out)> run;
    Description description;
    volume::Borders border;
    bool skip_alpha;
    bool skips_missing;  ///< If not, a result is missing if any sample in its window is.
  };

  [[nodiscard]] Picture run_call(const Call& call, std::optional<Type> type, const Picture& input,
                                 Context& context) const;
  [[nodiscard]] Type default_type(Type input, const Description& description) const;

  std::optional<volume::Borders> border_;
  std::optional<volume::Point> anchor_;
  std::optional<volume::Size> rectangle_;
  SampleNumber border_value_{"0"};
  bool filter_alpha_ = false;
  bool fill_missing_ = false;
};

/// One that has no form in three dimensions.
class FlatStep : public WindowedStep {
 public:
  [[nodiscard]] bool takes_volumes() const override { return false; }
};

}  // namespace tamis::cli
