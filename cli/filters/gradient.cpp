// The derivatives along each axis, and their length and direction, as the results of one step.
#include <algorithm>

#include "catalogue.hpp"
#include "windowed.hpp"

namespace tamis::cli {
namespace {

/// Where a measure goes in the outputs for an image, and for a volume. Null if those have no such measure.
struct Measure {
  std::optional<View> GradientOutputs::* flat;
  std::optional<volume::View> volume::GradientOutputs::* solid;

  friend bool operator==(Measure, Measure) = default;
};

constexpr Measure magnitude{&GradientOutputs::magnitude, &volume::GradientOutputs::magnitude};

ForAxes<std::vector<Measure>> to_measures(std::string_view text) {
  ForAxes<std::vector<Measure>> measures;
  for (const std::string& word : to_words(text)) {
    const auto measure = to_choice<Measure>(word, {{"x", {&GradientOutputs::x, &volume::GradientOutputs::x}},
                                                   {"y", {&GradientOutputs::y, &volume::GradientOutputs::y}},
                                                   {"z", {nullptr, &volume::GradientOutputs::z}},
                                                   {"magnitude", magnitude},
                                                   {"angle", {&GradientOutputs::angle, nullptr}}});
    if (std::ranges::count(measures.value, measure) != 0) expected("each measure at most once", text);
    measures.value.push_back(measure);
    if (measure.flat == nullptr) measures.axes = 3;
  }
  return measures;
}

class Gradient : public WindowedStep {
 public:
  Flags flags() override {
    return Flags{
               {"--measure", "WHAT",
                "magnitude (default), angle, x, y or z; or several, as in --measure x,y --as dx,dy",
                into_axes(measures_, to_measures)},
               derivative_flag(options_.kernel),
               {"--norm", "l2|l1", "The magnitude is the length (default), or |x| + |y|", into(options_.norm, to_norm)},
               {"--spacing", "NUMBER",
                "Give slopes, for this distance between pixels, or one for each axis: 0.5x2. "
                "A volume has its file's by default",
                into_axes(spacing_, to_numbers)},
               {"--steepest-channel", "", "Give one channel: at each pixel, that with the longest gradient",
                sets(options_.steepest_channel)}} +
           shared_flags();
  }

  [[nodiscard]] std::size_t result_count() const override { return measures_.size(); }

  Results apply(Inputs inputs, Context& context) const override {
    return in_volume ? of_volumes(*inputs.front(), context) : of_images(*inputs.front(), context);
  }

 private:
  Results of_images(const Picture& input, Context& context) const {
    GradientOptions options = with_shared(options_, input, context);
    if (spacing_) options.spacing = Spacing{spacing_->x, spacing_->y};
    const auto call = [](ConstView src, const auto&... rest) { gradient(src, rest...); };
    return measured<GradientOutputs>(input, context, options, &Measure::flat, std::identity{}, call);
  }

  Results of_volumes(const Picture& input, Context& context) const {
    if (options_.steepest_channel || std::ranges::count(measures_, nullptr, &Measure::solid) != 0) {
      throw UsageError(std::string("gradient has no ") + (options_.steepest_channel ? "--steepest-channel" : "angle") +
                       " in three dimensions; a --spacing with two axes takes it slice by slice");
    }
    const volume::GradientOptions options = with_shared(
        volume::GradientOptions{
            .kernel = options_.kernel, .norm = options_.norm, .spacing = voxel_spacing(spacing_, context)},
        input, context);
    const auto as_output = [&](View pages) { return result_volumes(pages, context); };
    const auto call = [&](ConstView src, const auto&... rest) {
      volume::gradient(source_volumes(src, context), rest...);
    };
    return measured<volume::GradientOutputs>(input, context, options, &Measure::solid, as_output, call);
  }

  /// `call(pages, outputs, options, execution)` is the library's function, and a measure's `place` is among its
  /// outputs.
  template <class Outputs, class Options, class Place, class AsOutput, class Call>
  Results measured(const Picture& input, Context& context, Options options, Place place, AsOutput as_output,
                   Call call) const {
    const Samples src = with_one_missing_value(input, context.execution);
    Results results;
    Outputs all;
    for (const Measure measure : measures_) {
      Outputs alone;
      alone.*(measure.*place) = as_output(View{});
      Description description;
      call(src.view, alone, options, Execution{.description = &description});
      context.needs = needs_of(description, options.border);
      const Type type = type_.value_or(description.type);
      Picture& result = results.emplace_back(
          options_.steepest_channel
              ? prepare_measurement(input, type, context.selection(), description.channels)
              : prepare_result(input, type, context.selection(), options.skip_alpha, context.execution));
      result.metadata.provenance.same_quantity = false;
      all.*(measure.*place) = alone.*(measure.*place) = as_output(result.image.view());
      if (!input.metadata.nodata) continue;
      // Each result has a nodata that suits its type, and so a call of its own.
      options.missing.out = declare_nodata(result, input, context);
      call(src.view, alone, options, context.execution);
      announce_losses(result, input, context);
    }
    if (!input.metadata.nodata) call(src.view, all, options, context.execution);
    return results;
  }

  std::vector<Measure> measures_ = {magnitude};
  std::optional<volume::PerAxis<double>> spacing_;
  GradientOptions options_;
};

}  // namespace

Filters gradient_filters() {
  return {{"gradient", "The strength and direction of edges, or the slope along each axis",
           "--kernel scharr in.png out.tif", step<Gradient>()}};
}

}  // namespace tamis::cli
