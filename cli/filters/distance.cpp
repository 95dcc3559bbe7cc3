// Distances to the samples in a range, and their number.
#include "catalogue.hpp"
#include "pictures.hpp"

namespace tamis::cli {
namespace {

using Measure = std::optional<View> DistanceOutputs::*;

Measure to_measure(std::string_view text) {
  return to_choice<Measure>(text, {{"distance", &DistanceOutputs::distance},
                                   {"squared", &DistanceOutputs::squared},
                                   {"nearest", &DistanceOutputs::nearest}});
}

class Distance : public Step {
 public:
  Flags flags() override {
    return {{"--sites", "LOW:HIGH", "The samples to measure to, such as 255, 1:9 or 128: (and above); by default 0",
             [this](Text text) { sites_ = SampleRange(text); }},
            {"--measure", "WHAT", "distance (f32, the default), squared (f64), or the nearest site's x and y (i32)",
             into(measure_, to_measure)},
            {"--spacing", "NUMBER", "The distance between pixels, or one for each axis, such as 0.5x2",
             into(options_.spacing, to_pair)},
            {"--max-distance", "NUMBER", "A pixel farther than this from every site has none",
             into(options_.max_distance, to_number)},
            {"--signed", "", "On a site, give minus the distance to the nearest pixel that is not one",
             sets(options_.signed_distance)},
            region_flag(region),
            type_flag(type_),
            rounding_flag(options_.rounding)};
  }

  Results apply(Inputs inputs, Context& context) const override {
    const Picture& input = *inputs.front();
    if (input.image.channels() != 1) {
      throw Error(ErrorCode::bad_size,
                  "distance takes one channel, not " + std::to_string(input.image.channels()) +
                      "; put 'convert --colour grey --drop-alpha then' or 'convert --channel 0 then' before it");
    }
    DistanceOptions options = options_;
    options.region = context.region;
    options.sites = sites_.for_samples(input.image.type());
    DistanceOutputs outputs;
    outputs.*measure_ = View{};
    Description description;
    distance_transform(input.image, outputs, options, {.description = &description});
    // The nearest site's place counts from the page's corner.
    context.needs = {.other_pages = false,
                     .reach = measure_ == &DistanceOutputs::nearest ? std::nullopt : description.reach,
                     .nanoseconds = tuning::per_distance};
    Picture result = prepare_measurement(input, type_.value_or(description.type), options.region, description.channels);
    outputs.*measure_ = result.image.view();
    distance_transform(input.image, outputs, options, context.execution);
    return only(std::move(result));
  }

 private:
  Measure measure_ = &DistanceOutputs::distance;
  std::optional<Type> type_;
  SampleRange sites_{"0"};
  DistanceOptions options_;
};

class Count : public Step {
 public:
  Flags flags() override {
    return {required({"--range", "LOW:HIGH", "The samples to count, such as 255, 1:9 or 128: (and above)",
                      [this](Text text) { range_ = SampleRange(text); }}),
            region_flag(region)};
  }

  Results apply(Inputs inputs, Context& context) const override {
    const Picture& input = *inputs.front();
    const ConstView src = context.region ? input.image.view().crop(*context.region) : input.image.view();
    const Range range = range_.for_samples(src.type);
    const Description description = describe(count_in_range, src, range);
    Picture result{Image(description.type, {1, 1}, description.channels, src.device, src.batch), {}, io::Format::csv};
    context.needs = {.other_pages = false};
    count_in_range(src, result.image, range, context.execution);
    return only(std::move(result));
  }

 private:
  SampleRange range_{"0"};
};

}  // namespace

Filters distance_filters() {
  return {
      {"distance", "The exact Euclidean distance to the nearest site", "--sites 128: --type u8 in.png out.png",
       step<Distance>()},
      {"count", "The number of samples in a range, for each channel and page", "--range 128: in.png -", step<Count>()},
  };
}

}  // namespace tamis::cli
