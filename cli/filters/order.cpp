// Morphology and order statistics.
#include "catalogue.hpp"
#include "masked.hpp"

namespace tamis::cli {
namespace {

/// Its result has the input's type, so --type is a conversion afterwards.
class OrderStep : public MaskedStep {
 protected:
  template <class Function, class Options, class... Arguments>
  [[nodiscard]] Results run_and_convert(Inputs inputs, Context& context, Function filter, const Options& options,
                                        const Arguments&... arguments) const {
    if (inputs.front()->metadata.provenance.expanded_palette) {
      context.warnings.insert("filtering a palette's colours can make new ones; --palette keep filters its indices");
    }
    Picture result = run_as({}, *inputs.front(), context, filter, options, arguments...);
    if (!type_ || type_ == result.image.type()) return only(std::move(result));
    return only(convert_present(result, {.type = type_, .rounding = rounding_}, context));
  }
};

/// The weights are `i32` if all heights are whole numbers, however they were written.
ForAxes<volume::Kernel> to_heights(Text text) {
  auto [cells, axes] = to_cells(text);
  for (double& value : cells.values) value /= cells.divisor;
  return {{cells.size, cells.values}, axes};
}

class Morphology : public OrderStep {
 public:
  Morphology(decltype(&erode) of_images, decltype(&volume::erode) of_volumes)
      : of_images_(of_images), of_volumes_(of_volumes) {}

  Flags flags() override {
    return window_flags() +
           Flags{{"--heights", "TABLE", "A height for each cell of the window, for grey morphology",
                  into_axes(heights_, to_heights)},
                 anchor_flag()} +
           shared_flags();
  }

  Results apply(Inputs inputs, Context& context) const override {
    const Type type = inputs.front()->image.type();
    if (heights_ && is_float(heights_->weights().front.type) && !is_float(type)) {
      throw Error(ErrorCode::bad_type, "--heights must be whole numbers for an image of " +
                                           std::string(tamis::name(type)) +
                                           "; round them, or put 'convert --type f32 then' before this step");
    }
    if (in_volume) return run_and_convert(inputs, context, of_volumes_, solid_options());
    return run_and_convert(inputs, context, of_images_, flat_options());
  }

 protected:
  bool reflect_dilation_ = true;

 private:
  [[nodiscard]] MorphologyOptions flat_options() const {
    MorphologyOptions options{.reflect_dilation = reflect_dilation_};
    if (heights_) options.window = heights_->size().slice();
    options = with_window(options);
    if (heights_) options.window = options.window.with_heights(heights_->weights().front);
    return options;
  }

  [[nodiscard]] volume::MorphologyOptions solid_options() const {
    volume::MorphologyOptions options{.reflect_dilation = reflect_dilation_};
    if (heights_) options.window = heights_->size();
    options = with_window(options);
    if (heights_) options.window = options.window.with_heights(heights_->weights());
    return options;
  }

  Traits traits(const Picture& /*input*/, Context& /*context*/) const override {
    Traits traits{.same_quantity =
                      of_images_ != top_hat && of_images_ != black_hat && of_images_ != morphological_gradient};
    if (heights_) {
      traits.nanoseconds = tuning::per_sample + tuning::per_tap * heights_->size().count();
    } else if (in_volume ? !solid_options().window.cells() : !flat_options().window.cells()) {
      traits.nanoseconds = tuning::per_sample;
    }
    return traits;
  }

  decltype(&erode) of_images_;
  decltype(&volume::erode) of_volumes_;
  std::optional<volume::Kernel> heights_;
};

/// Morphology that has a dilation in it.
class Dilating : public Morphology {
 public:
  using Morphology::Morphology;

  Flags flags() override {
    return Morphology::flags() + Flags{{"--no-reflect", "", "Dilate with the window as written, as NPP and OpenCV do",
                                        sets(reflect_dilation_, false)}};
  }
};

class OrderStatistic : public OrderStep {
 public:
  Flags flags() override { return window_flags() + Flags{anchor_flag()} + shared_flags(); }

 protected:
  /// Calls a filter of images, or its namesake for volumes.
  template <class Flat, class Solid, class... Arguments>
  [[nodiscard]] Results run_either(Inputs inputs, Context& context, Flat of_images, Solid of_volumes,
                                   const Arguments&... arguments) const {
    if (in_volume)
      return run_and_convert(inputs, context, of_volumes, with_window(volume::RankOptions{}), arguments...);
    return run_and_convert(inputs, context, of_images, with_window(RankOptions{}), arguments...);
  }

 private:
  Traits traits(const Picture& /*input*/, Context& /*context*/) const override {
    const std::int64_t cells = in_volume ? with_window(volume::RankOptions{}).window.size().count()
                                         : with_window(RankOptions{}).window.size().area();
    return {true, cells <= tuning::most_small_rank_cells ? tuning::per_sample : tuning::per_large_rank};
  }
};

class Median : public OrderStatistic {
 public:
  Results apply(Inputs inputs, Context& context) const override {
    return run_either(inputs, context, median, volume::median);
  }
};

class Rank : public OrderStatistic {
 public:
  Flags flags() override {
    const auto set_index = [this](Text text) { index_ = to_integer(text, 0, max_window_area - 1); };
    return Flags{required({"--rank", "N", "The place in ascending order; 0 is the least", set_index})} +
           OrderStatistic::flags();
  }

  Results apply(Inputs inputs, Context& context) const override {
    return run_either(inputs, context, rank, volume::rank, index_);
  }

 private:
  std::int64_t index_ = 0;
};

class Percentile : public OrderStatistic {
 public:
  Flags flags() override {
    return Flags{required({"--percent", "NUMBER", "From 0 to 100", into(percent_, to_number)})} +
           OrderStatistic::flags();
  }

  Results apply(Inputs inputs, Context& context) const override {
    return run_either(inputs, context, percentile, volume::percentile, percent_);
  }

 private:
  double percent_ = 0;
};

}  // namespace

Filters order_filters() {
  return {
      {"minimum", "The least sample in a window", "--window 7 in.png out.png",
       step<Morphology>(minimum, volume::minimum)},
      {"maximum", "The greatest sample in a window", "--window 7x1 in.png out.png",
       step<Morphology>(maximum, volume::maximum)},
      {"erode", "Shrink what is bright", "--window disk:3 in.png out.png", step<Morphology>(erode, volume::erode)},
      {"dilate", "Grow what is bright", "--mask '0 1 0; 1 1 1; 0 1 0' in.png out.png",
       step<Dilating>(dilate, volume::dilate)},
      {"open", "Erode, then dilate: remove bright specks", "--window 5 in.png out.png",
       step<Dilating>(open, volume::open)},
      {"close", "Dilate, then erode: fill dark gaps", "--window cross:5 in.png out.png",
       step<Dilating>(close, volume::close)},
      {"top-hat", "What opening removes: small bright things", "--window disk:15 in.png out.png",
       step<Dilating>(top_hat, volume::top_hat)},
      {"black-hat", "What closing fills: small dark things", "--window disk:15 in.png out.png",
       step<Dilating>(black_hat, volume::black_hat)},
      {"morphological-gradient", "Dilation minus erosion: outlines", "--window 3 in.png out.png",
       step<Dilating>(morphological_gradient, volume::morphological_gradient)},
      {"median", "The middle sample in a window: remove speckle, keep edges", "--window 5 in.png out.png",
       step<Median>()},
      {"rank", "The Nth least sample in a window", "--rank 2 --window 5 in.png out.png", step<Rank>()},
      {"percentile", "A percentile of the samples in a window", "--percent 10 --window disk:7 in.png out.png",
       step<Percentile>()},
  };
}

}  // namespace tamis::cli
