// Both derivatives, and their length and direction, as the results of one step.
#include <algorithm>

#include "catalogue.hpp"
#include "windowed.hpp"

namespace tamis::cli {
namespace {

using Measure = std::optional<View> GradientOutputs::*;

std::vector<Measure> to_measures(std::string_view text) {
  std::vector<Measure> measures;
  for (const std::string& word : to_words(text)) {
    const auto measure = to_choice<Measure>(word, {{"x", &GradientOutputs::x},
                                                   {"y", &GradientOutputs::y},
                                                   {"magnitude", &GradientOutputs::magnitude},
                                                   {"angle", &GradientOutputs::angle}});
    if (std::ranges::count(measures, measure) != 0) expected("each measure at most once", text);
    measures.push_back(measure);
  }
  return measures;
}

Derivative to_derivative(std::string_view text) {
  using D = Derivative;
  return to_choice<D>(text,
                      {{"sobel", D::sobel}, {"scharr", D::scharr}, {"prewitt", D::prewitt}, {"sobel5", D::sobel5}});
}

Norm to_norm(std::string_view text) { return to_choice<Norm>(text, {{"l2", Norm::l2}, {"l1", Norm::l1}}); }

class Gradient : public WindowedStep {
 public:
  Flags flags() override {
    return Flags{
               {"--measure", "WHAT", "magnitude (default), angle, x or y; or several, as in --measure x,y --as dx,dy",
                into(measures_, to_measures)},
               {"--kernel", "NAME", "sobel (default), scharr, prewitt or sobel5", into(options_.kernel, to_derivative)},
               {"--norm", "l2|l1", "The magnitude is the length (default), or |x| + |y|", into(options_.norm, to_norm)},
               {"--spacing", "NUMBER", "Give slopes, for this distance between pixels, or one for each axis: 0.5x2",
                into(options_.spacing, to_pair)},
               {"--steepest-channel", "", "Give one channel: at each pixel, that with the longest gradient",
                sets(options_.steepest_channel)}} +
           shared_flags();
  }

  [[nodiscard]] std::size_t result_count() const override { return measures_.size(); }

  Results apply(Inputs inputs, Context& context) const override {
    const Picture& input = *inputs.front();
    const GradientOptions options = with_shared(options_, input, context);
    Results results;
    GradientOutputs outputs;
    for (const Measure measure : measures_) {
      GradientOutputs described;
      described.*measure = View{};
      Description description;
      gradient(input.image, described, options, {.description = &description});
      context.needs = needs_of(description, options.border);
      const Type type = type_.value_or(description.type);
      results.push_back(options.steepest_channel
                            ? prepare_measurement(input, type, options.region, description.channels)
                            : prepare_result(input, type, options.region, options.skip_alpha, context.execution));
      results.back().metadata.provenance.same_quantity = false;
      outputs.*measure = results.back().image.view();
    }
    gradient(input.image, outputs, options, context.execution);
    Image missing = find_missing(input, context.execution);
    spread_missing(missing, *context.needs.reach, options.border, context);
    for (Picture& result : results) mark_missing(result, input, {&missing, 1}, context);
    return results;
  }

 private:
  std::vector<Measure> measures_ = {&GradientOutputs::magnitude};
  GradientOptions options_;
};

}  // namespace

Filters gradient_filters() {
  return {{"gradient", "The strength and direction of edges, or the slope along each axis",
           "--kernel scharr in.png out.tif", step<Gradient>()}};
}

}  // namespace tamis::cli
