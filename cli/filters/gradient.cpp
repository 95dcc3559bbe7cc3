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
    Results results;
    GradientOutputs outputs;
    for (const Measure measure : measures_) {
      GradientOutputs described;
      described.*measure.flat = View{};
      Description description;
      gradient(input.image, described, options, {.description = &description});
      context.needs = needs_of(description, options.border);
      const Type type = type_.value_or(description.type);
      results.push_back(options.steepest_channel
                            ? prepare_measurement(input, type, context.selection(), description.channels)
                            : prepare_result(input, type, context.selection(), options.skip_alpha, context.execution));
      results.back().metadata.provenance.same_quantity = false;
      outputs.*measure.flat = results.back().image.view();
    }
    gradient(input.image, outputs, options, context.execution);
    Image missing = find_missing(input, context.execution);
    spread_missing(missing, *context.needs.reach, options.border, context);
    for (Picture& result : results) mark_missing(result, input, {&missing, 1}, context);
    return results;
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
    const volume::ConstView src = source_volumes(input.image, context);
    Results results;
    volume::GradientOutputs outputs;
    for (const Measure measure : measures_) {
      volume::GradientOutputs described;
      described.*measure.solid = volume::View{};
      Description description;
      volume::gradient(src, described, options, {.description = &description});
      context.needs = needs_of(description, options.border);
      const Type type = type_.value_or(description.type);
      results.push_back(prepare_result(input, type, context.selection(), options.skip_alpha, context.execution));
      results.back().metadata.provenance.same_quantity = false;
      outputs.*measure.solid = result_volumes(results.back().image, context);
    }
    volume::gradient(src, outputs, options, context.execution);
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
