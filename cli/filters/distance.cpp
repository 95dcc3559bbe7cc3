// Distances to the samples in a range, and their number.
#include "catalogue.hpp"
#include "pictures.hpp"
#include "volumes.hpp"

namespace tamis::cli {
namespace {

/// Where a measure goes in the outputs for an image, and for a volume.
struct Measure {
  std::optional<View> DistanceOutputs::* flat = &DistanceOutputs::distance;
  std::optional<volume::View> volume::DistanceOutputs::* solid = &volume::DistanceOutputs::distance;
};

Measure to_measure(std::string_view text) {
  return to_choice<Measure>(text, {{"distance", {}},
                                   {"squared", {&DistanceOutputs::squared, &volume::DistanceOutputs::squared}},
                                   {"nearest", {&DistanceOutputs::nearest, &volume::DistanceOutputs::nearest}}});
}

class Distance : public Step {
 public:
  Flags flags() override {
    return {
        {"--sites", "LOW:HIGH", "The samples to measure to, such as 255, 1:9 or 128: (and above); by default 0",
         [this](Text text) { sites_ = SampleRange(text); }},
        {"--measure", "WHAT", "distance (f32, the default), squared (f64), or the nearest site's x, y and any z (i32)",
         into(measure_, to_measure)},
        {"--spacing", "NUMBER",
         "The distance between pixels, or one for each axis, such as 0.5x2. "
         "A volume has its file's by default",
         into_axes(spacing_, to_numbers)},
        {"--max-distance", "NUMBER", "A pixel farther than this from every site has none",
         into(options_.max_distance, to_number)},
        {"--signed", "", "On a site, give minus the distance to the nearest pixel that is not one",
         sets(options_.signed_distance)},
        {"--by-value", "", "Measure to the nearest pixel of any other value: each label's own distance map",
         sets(options_.by_value)},
        region_flag(region),
        type_flag(type_),
        rounding_flag(options_.rounding)};
  }

  [[nodiscard]] bool takes_volumes() const override { return true; }

  Results apply(Inputs inputs, Context& context) const override {
    const Picture& input = *inputs.front();
    check_one_channel(input, name);
    const auto transform = in_volume ? &Distance::transform_volumes : &Distance::transform_images;
    Description description;
    (this->*transform)(input.image, {}, context, {.description = &description});
    // The nearest site's place counts from the corner of the page, or of the volume.
    context.needs = {.other_pages = false,
                     .reach = measure_.flat == &DistanceOutputs::nearest ? std::nullopt : description.reach,
                     .nanoseconds = tuning::per_distance};
    Picture result =
        prepare_measurement(input, type_.value_or(description.type), context.selection(), description.channels);
    (this->*transform)(input.image, result.image, context, context.execution);
    return only(std::move(result));
  }

 private:
  void transform_images(ConstView src, View dst, const Context& context, const Execution& execution) const {
    DistanceOptions options = options_;
    options.sites = sites_.for_samples(src.type);
    if (spacing_) options.spacing = {spacing_->x, spacing_->y};
    options.region = context.region;
    DistanceOutputs outputs;
    outputs.*measure_.flat = dst;
    distance_transform(src, outputs, options, execution);
  }

  void transform_volumes(ConstView src, View dst, const Context& context, const Execution& execution) const {
    const volume::DistanceOptions options{.sites = sites_.for_samples(src.type),
                                          .spacing = voxel_spacing(spacing_, context).value_or(volume::Spacing{}),
                                          .max_distance = options_.max_distance,
                                          .signed_distance = options_.signed_distance,
                                          .rounding = options_.rounding,
                                          .region = selected_cuboid(context, src.size),
                                          .by_value = options_.by_value};
    volume::DistanceOutputs outputs;
    outputs.*measure_.solid = result_volumes(dst, context);
    volume::distance_transform(source_volumes(src, context), outputs, options, execution);
  }

  Measure measure_;
  std::optional<volume::PerAxis<double>> spacing_;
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
