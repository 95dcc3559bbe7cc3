// Morphology and order statistics.
#include <algorithm>
#include <cmath>

#include "catalogue.hpp"
#include "windowed.hpp"

namespace tamis::cli {
namespace {

/// A filter over a mask. Its result has the input's type, so --type is a conversion afterwards.
class MaskedStep : public WindowedStep {
 protected:
  Flags window_flags() {
    return {{"--window", "SHAPE", "A size such as 5 or 5x3, cross:SIZE or disk:RADIUS; by default 3",
             into(window_, to_window)},
            {"--mask", "TABLE", "The window as numbers, or a file of them; a cell counts unless it is 0",
             [this](Text text) { set_cells(to_table(text)); }}};
  }

  /// The window that the flags gave, or else `otherwise`.
  [[nodiscard]] Mask window(const Mask& otherwise) const {
    if (cells_.empty()) return window_.value_or(otherwise);
    if (window_) throw UsageError("give either --window or --mask, not both");
    return Mask(host_view(cells_.data(), cells_size_));
  }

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

 private:
  void set_cells(const io::Table& table) {
    cells_size_ = table.size;
    for (const double value : table.values) cells_.push_back(value != 0 ? 1 : 0);
  }

  std::optional<Mask> window_;
  std::vector<std::uint8_t> cells_;
  Size cells_size_;
};

/// The weights are `i32` if all heights are whole numbers, however they were written.
Kernel to_heights(Text text) {
  io::Table table = to_table(text);
  for (double& value : table.values) value /= table.divisor;
  return {table.size, table.values};
}

class Morphology : public MaskedStep {
 public:
  explicit Morphology(decltype(&erode) filter) : filter_(filter) {}

  Flags flags() override {
    return window_flags() +
           Flags{{"--heights", "TABLE", "A height for each cell of the window, for grey morphology",
                  into(heights_, to_heights)},
                 anchor_flag(options_.anchor)} +
           shared_flags();
  }

  Results apply(Inputs inputs, Context& context) const override {
    MorphologyOptions options = options_;
    options.window = window(heights_ ? heights_->size() : options.window);
    if (heights_) {
      const Type type = inputs.front()->image.type();
      if (is_float(heights_->weights().type) && !is_float(type)) {
        throw Error(ErrorCode::bad_type, "--heights must be whole numbers for an image of " +
                                             std::string(tamis::name(type)) +
                                             "; round them, or put 'convert --type f32 then' before this step");
      }
      options.window = options.window.with_heights(heights_->weights());
    }
    return run_and_convert(inputs, context, filter_, options);
  }

 protected:
  MorphologyOptions options_;

 private:
  Traits traits(const Picture& /*input*/, Context& /*context*/) const override {
    const auto is_among = [&](std::initializer_list<decltype(&erode)> filters) {
      return std::ranges::count(filters, filter_) != 0;
    };
    Traits traits{.same_quantity = !is_among({top_hat, black_hat, morphological_gradient})};
    // Only the first pass meets missing samples: each window that the second takes for a pixel holds that pixel.
    if (is_among({minimum, erode, open, top_hat})) traits.of_present = standing_for(HUGE_VAL);
    if (is_among({maximum, dilate, close, black_hat})) traits.of_present = standing_for(-HUGE_VAL);
    if (heights_) {
      traits.nanoseconds = tuning::per_sample + tuning::per_tap * heights_->size().area();
    } else if (!window(options_.window).cells()) {
      traits.nanoseconds = tuning::per_sample;
    }
    return traits;
  }

  decltype(&erode) filter_;
  std::optional<Kernel> heights_;
};

/// Morphology that has a dilation in it.
class Dilating : public Morphology {
 public:
  using Morphology::Morphology;

  Flags flags() override {
    return Morphology::flags() + Flags{{"--no-reflect", "", "Dilate with the window as written, as NPP and OpenCV do",
                                        sets(options_.reflect_dilation, false)}};
  }
};

class OrderStatistic : public MaskedStep {
 public:
  Flags flags() override { return window_flags() + Flags{anchor_flag(anchor_)} + shared_flags(); }

 protected:
  [[nodiscard]] RankOptions options() const { return {.window = window(RankOptions{}.window), .anchor = anchor_}; }

  /// The two ranks whose mean is the result, if only so many of the window's cells are present.
  [[nodiscard]] virtual std::pair<std::int64_t, std::int64_t> ranks(std::int64_t present, std::int64_t cells) const = 0;

 private:
  Traits traits(const Picture& input, Context& context) const override {
    const RankOptions all = with_shared(options(), input, context);
    const bool small = all.window.size().area() <= tuning::most_small_rank_cells;
    return {true, ranked(all, [this](std::int64_t present, std::int64_t cells) { return ranks(present, cells); }),
            small ? tuning::per_sample : tuning::per_large_rank};
  }

  std::optional<Point> anchor_;
};

class Median : public OrderStatistic {
 public:
  Results apply(Inputs inputs, Context& context) const override {
    return run_and_convert(inputs, context, median, options());
  }

 private:
  std::pair<std::int64_t, std::int64_t> ranks(std::int64_t present, std::int64_t /*cells*/) const override {
    return {(present - 1) / 2, present / 2};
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
    return run_and_convert(inputs, context, rank, options(), index_);
  }

 private:
  std::pair<std::int64_t, std::int64_t> ranks(std::int64_t present, std::int64_t cells) const override {
    const std::int64_t index = index_ == cells - 1 ? present - 1 : index_ * present / cells;
    return {index, index};
  }

  std::int64_t index_ = 0;
};

class Percentile : public OrderStatistic {
 public:
  Flags flags() override {
    return Flags{required({"--percent", "NUMBER", "From 0 to 100", into(percent_, to_number)})} +
           OrderStatistic::flags();
  }

  Results apply(Inputs inputs, Context& context) const override {
    return run_and_convert(inputs, context, percentile, options(), percent_);
  }

 private:
  std::pair<std::int64_t, std::int64_t> ranks(std::int64_t present, std::int64_t /*cells*/) const override {
    const auto index = std::min(static_cast<std::int64_t>(static_cast<double>(present) * percent_ / 100), present - 1);
    return {index, index};
  }

  double percent_ = 0;
};

}  // namespace

Filters order_filters() {
  return {
      {"minimum", "The least sample in a window", "--window 7 in.png out.png", step<Morphology>(minimum)},
      {"maximum", "The greatest sample in a window", "--window 7x1 in.png out.png", step<Morphology>(maximum)},
      {"erode", "Shrink what is bright", "--window disk:3 in.png out.png", step<Morphology>(erode)},
      {"dilate", "Grow what is bright", "--mask '0 1 0; 1 1 1; 0 1 0' in.png out.png", step<Dilating>(dilate)},
      {"open", "Erode, then dilate: remove bright specks", "--window 5 in.png out.png", step<Dilating>(open)},
      {"close", "Dilate, then erode: fill dark gaps", "--window cross:5 in.png out.png", step<Dilating>(close)},
      {"top-hat", "What opening removes: small bright things", "--window disk:15 in.png out.png",
       step<Dilating>(top_hat)},
      {"black-hat", "What closing fills: small dark things", "--window disk:15 in.png out.png",
       step<Dilating>(black_hat)},
      {"morphological-gradient", "Dilation minus erosion: outlines", "--window 3 in.png out.png",
       step<Dilating>(morphological_gradient)},
      {"median", "The middle sample in a window: remove speckle, keep edges", "--window 5 in.png out.png",
       step<Median>()},
      {"rank", "The Nth least sample in a window", "--rank 2 --window 5 in.png out.png", step<Rank>()},
      {"percentile", "A percentile of the samples in a window", "--percent 10 --window disk:7 in.png out.png",
       step<Percentile>()},
  };
}

}  // namespace tamis::cli
