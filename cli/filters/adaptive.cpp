// Filters that adapt to each window's content.
#include "catalogue.hpp"
#include "masked.hpp"

namespace tamis::cli {
namespace {

class Bilateral : public MaskedStep {
 public:
  Flags flags() override {
    return window_flags() +
           Flags{
               required({"--sigma-space", "NUMBER", "In pixels, or one for each axis", into_axes(space_, to_numbers)}),
               required({"--sigma-range", "NUMBER", "Differences well above this are edges", into(range_, to_number)}),
               {"--norm", "l2|l1", "Of the difference between two colours", into(norm_, to_norm)},
               {"--per-channel", "", "Filter each channel alone", sets(per_channel_)}} +
           shared_flags();
  }

  Results apply(Inputs inputs, Context& context) const override {
    if (in_volume)
      return run(inputs, context, volume::bilateral, filled_in(volume::BilateralOptions{.sigma_space = space_}));
    return run(inputs, context, bilateral,
               filled_in(BilateralOptions{.sigma_space = space_.x, .sigma_space_y = space_.y}));
  }

 private:
  template <class Options>
  [[nodiscard]] Options filled_in(Options options) const {
    options.sigma_range = range_;
    options.norm = norm_;
    options.per_channel = per_channel_;
    return with_window(options);
  }

  Traits traits(const Picture& /*input*/, Context& /*context*/) const override {
    const std::int64_t cells = in_volume ? with_window(volume::BilateralOptions{}).window.size().count()
                                         : with_window(BilateralOptions{}).window.size().area();
    return {.same_quantity = true, .nanoseconds = tuning::per_bilateral_cell * static_cast<double>(cells)};
  }

  volume::PerAxis<double> space_;
  double range_ = 0;
  Norm norm_ = Norm::l2;
  bool per_channel_ = false;
};

/// A smoother that is made from a window's variance.
class VarianceStep : public FlatStep {
  Traits traits(const Picture& /*input*/, Context& /*context*/) const override {
    return {.same_quantity = true, .nanoseconds = tuning::per_variance};
  }
};

class Guided : public VarianceStep {
 public:
  Flags flags() override {
    return Flags{rectangle_flag(),
                 required({"--epsilon", "NUMBER", "Where the guide's variance is well below this, the result is smooth",
                           into(options_.epsilon, to_number)}),
                 {"--guide", "NAME|FILE", "The image whose edges to keep; by default the input",
                  [this](Text text) { guide_ = {text}; }}} +
           shared_flags();
  }

  [[nodiscard]] std::vector<std::string> other_inputs() const override { return guide_; }

  Results apply(Inputs inputs, Context& context) const override {
    const Samples guide = guide_.empty() ? Samples(ConstView{}) : guide_for(*inputs[0], *inputs[1], context.execution);
    const auto filter = [&](ConstView src, View dst, const GuidedOptions& options, const Execution& execution) {
      guided(src, guide_.empty() ? src : repeated(guide.view, src.batch), dst, options, execution);
    };
    return run(inputs, context, filter, options_);
  }

 private:
  /// Each file has its own nodata. The library looks for the input's in a guide of the same type, and else for NaN.
  static Samples guide_for(const Picture& input, const Picture& guide, const Execution& execution) {
    if (!missing_value(input)) {
      refuse_nodata(guide, "--guide", " unless the input has some too");
      return guide.image.view();
    }
    Image result = Image::like(guide.image, Type::f64);
    scale(guide.image, result, {}, execution);
    if (const Image missing = find_missing(guide, execution); !missing.view().empty())
      where(missing, input.image.type() == Type::f64 ? *input.metadata.nodata : NAN, result, result, {}, execution);
    return result;
  }

  GuidedOptions options_;
  std::vector<std::string> guide_;
};

class Wiener : public VarianceStep {
 public:
  Flags flags() override {
    return Flags{rectangle_flag(),
                 required({"--noise", "NUMBER", "The noise's variance", into(options_.noise, to_number)}),
                 anchor_flag()} +
           shared_flags();
  }

  Results apply(Inputs inputs, Context& context) const override { return run(inputs, context, wiener, options_); }

 private:
  WienerOptions options_;
};

LocalLevel to_level(std::string_view text) {
  using enum LocalLevel;
  return to_choice<LocalLevel>(text, {{"mean", mean}, {"gaussian", gaussian}, {"sauvola", sauvola}});
}

class LocalThreshold : public FlatStep {
 public:
  Flags flags() override {
    return Flags{
               required(rectangle_flag()),
               {"--level", "KIND", "mean (default), gaussian or sauvola", into(options_.level, to_level)},
               {"--offset", "NUMBER", "Take this from the level", into(options_.offset, to_number)},
               {"--sigma", "NUMBER", "For gaussian; by default 0.15 x the side + 0.35",
                into(options_.sigma, to_number)},
               {"--k", "NUMBER", "For sauvola; by default 0.2", into(options_.k, to_number)},
               {"--r", "NUMBER", "For sauvola; by default half the type's range, or 1", into(options_.r, to_number)}} +
           shared_flags();
  }

  Results apply(Inputs inputs, Context& context) const override {
    refuse_nodata(*inputs.front(), name);
    return run(inputs, context, local_threshold, options_);
  }

 private:
  LocalThresholdOptions options_;
};

}  // namespace

Filters adaptive_filters() {
  return {
      {"bilateral", "Smooth, but keep edges", "--window disk:4 --sigma-space 2 --sigma-range 25 in.png out.png",
       step<Bilateral>()},
      {"guided", "Smooth, but keep the edges of a guide", "--window 17 --epsilon 400 in.png out.png", step<Guided>()},
      {"wiener", "Smooth where the variance is no more than the noise's", "--noise 100 in.png out.png", step<Wiener>()},
      {"local-threshold", "True where a pixel is above its window's level",
       "--window 31 --level sauvola in.png out.png", step<LocalThreshold>()}};
}

}  // namespace tamis::cli
