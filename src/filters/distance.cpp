#include "tamis/distance.hpp"

#include "core/volume/call.hpp"
#include "ops/count/op.hpp"
#include "ops/distance/op.hpp"
#include "ops/volume_distance/op.hpp"
#include "tamis/volume/distance.hpp"

namespace tamis {
namespace {

using namespace detail;

template <class Options>
void check_options(const Call& call, ConstView src, const Options& options, std::initializer_list<double> spacing) {
  if (src.channels != 1) call.refuse(ErrorCode::bad_size, "src has ", src.channels, " channels; it must have 1");
  check_rounding(call.function(), options.rounding);
  call.check_range("sites", options.sites);
  // Within these limits no square overflows or vanishes.
  if (!std::ranges::all_of(spacing, [](double length) { return length >= 1e-30 && length <= 1e30; }))
    call.refuse(ErrorCode::bad_value, "spacing is ", options.spacing, "; each must be from 1e-30 to 1e30");
  if (options.max_distance && !(*options.max_distance >= 0)) {
    call.refuse(ErrorCode::bad_value, "max_distance is ", *options.max_distance, "; it must be 0 or more");
  }
}

template <class Outputs>
void check_any_output(const Call& call, const Outputs& outputs) {
  if (!outputs.distance && !outputs.squared && !outputs.nearest) {
    call.refuse(ErrorCode::bad_value, "no output is given; give distance, squared or nearest");
  }
}

template <class AnySize>
void check_nearest(const Call& call, Type type, AnySize size, std::int64_t longest_side) {
  if (type != Type::i32 && !(type == Type::i16 && longest_side <= INT16_MAX)) {
    call.refuse(ErrorCode::bad_type, "nearest is ", type, " and src is ", size,
                "; it must be i32, or i16 for sides up to 32767");
  }
}

/// The greatest distance that `type` stores as no more than it would store `limit`. An integer type shows too little to
/// go by, so there only the rounding errors of a spacing are forgiven.
double greatest_within(double limit, Type type) {
  if (!is_float(type)) return limit * (1 + 0x1p-50);
  return dispatch(type, [&]<class T>() {
    const double stored = value_of(to_sample<T>(limit));
    if (stored == HUGE_VAL) return limit;
    // Doubles that are not negative are in the order of their bits.
    auto low = bits_as<std::uint64_t>(limit + 0.0);
    for (auto high = bits_as<std::uint64_t>(HUGE_VAL); low < high;) {
      const std::uint64_t middle = high - (high - low) / 2;
      value_of(to_sample<T>(bits_as<double>(middle))) <= stored ? low = middle : high = middle - 1;
    }
    return bits_as<double>(low);
  });
}

/// An image has an infinite spacing along z.
std::optional<Reach> reach_of(std::optional<double> max_distance, volume::Spacing spacing) {
  if (max_distance.value_or(HUGE_VAL) == HUGE_VAL) return {};
  // The output's type is not known yet, so this allows for the coarsest rounding of the limit.
  const auto pixels = [limit = *max_distance * (1 + 0x1p-6) + 0x1p-24](double length) {
    return length == HUGE_VAL ? 0 : static_cast<std::int64_t>(std::min<double>(limit / length, max_image_side));
  };
  const auto [x, y, z] = spacing;
  return Reach{pixels(x), pixels(y), pixels(x), pixels(y), pixels(z), pixels(z)};
}

/// The job of a volume of one slice, which can tell values apart.
VolumeDistanceMap by_value(const DistanceMap& job) {
  return {.src = {job.src, 1},
          .sites = job.sites,
          .by_value = true,
          .region = {job.region.x, job.region.y, 0, job.region.width, job.region.height, 1},
          .spacing = {job.spacing.x, job.spacing.y, job.spacing.x},
          .max_distance = job.max_distance,
          .signed_distance = job.signed_distance,
          .rounding = job.rounding,
          .distance = {job.distance, 1},
          .squared = {job.squared, 1},
          .nearest = {job.nearest, 1}};
}

}  // namespace

void distance_transform(ConstView src, const DistanceOutputs& outputs, const DistanceOptions& options,
                        const Execution& execution) {
  Call call("distance_transform", execution);
  src = call.check_source(src);
  check_options(call, src, options, {options.spacing.x, options.spacing.y});
  OutputShape shape = call.shape_for(src, options.region);
  const auto checked = [&](const char* argument, const std::optional<View>& output, int channels, Type default_type) {
    shape.channels = channels;
    return output ? call.check_output(argument, *output, shape, default_type) : View{};
  };
  check_any_output(call, outputs);
  DistanceMap job{.src = src,
                  .sites = options.sites,
                  .region = options.region.value_or(Rect{0, 0, src.size.width, src.size.height}),
                  .spacing = options.spacing,
                  .max_distance = HUGE_VAL,
                  .signed_distance = options.signed_distance,
                  .rounding = options.rounding,
                  .distance = checked("distance", outputs.distance, 1, Type::f32),
                  .squared = checked("squared", outputs.squared, 1, Type::f64),
                  .nearest = checked("nearest", outputs.nearest, 2, Type::i32)};
  if (outputs.nearest) check_nearest(call, job.nearest.type, src.size, std::max(src.size.width, src.size.height));
  if (call.is_describing())
    return call.reaches(reach_of(options.max_distance, {job.spacing.x, job.spacing.y, HUGE_VAL}));
  if (options.max_distance) job.max_distance = greatest_within(*options.max_distance, job.distance.type);
  if (job.region.size().area() == 0 || src.batch == 0) return;
  job.src = call.apart_from_outputs(src);
  options.by_value ? run(by_value(job).with_small_slices(), call) : run(job, call);
}

void distance_transform(ConstView src, View distance, const DistanceOptions& options, const Execution& execution) {
  distance_transform(src, DistanceOutputs{.distance = distance}, options, execution);
}

void volume::distance_transform(ConstView src, const DistanceOutputs& outputs, const DistanceOptions& options,
                                const Execution& execution) {
  VolumeCall call("distance_transform", src, options.region, execution);
  check_options(call, src.front, options, {options.spacing.x, options.spacing.y, options.spacing.z});
  check_any_output(call, outputs);
  const auto checked = [&](const char* argument, const std::optional<View>& output, int channels, Type default_type) {
    return output ? call.check_output(argument, *output, channels, default_type) : View{};
  };
  VolumeDistanceMap job{.sites = options.sites,
                        .by_value = options.by_value,
                        .region = call.region(),
                        .spacing = options.spacing,
                        .max_distance = HUGE_VAL,
                        .signed_distance = options.signed_distance,
                        .rounding = options.rounding,
                        .distance = checked("distance", outputs.distance, 1, Type::f32),
                        .squared = checked("squared", outputs.squared, 1, Type::f64),
                        .nearest = checked("nearest", outputs.nearest, 3, Type::i32)};
  const auto [width, height, depth] = src.size();
  if (outputs.nearest) check_nearest(call, job.nearest.front.type, src.size(), std::max({width, height, depth}));
  if (call.is_describing()) return call.reaches(reach_of(options.max_distance, options.spacing));
  if (options.max_distance) job.max_distance = greatest_within(*options.max_distance, job.distance.front.type);
  if (job.region.size().count() == 0 || src.front.batch == 0) return;
  job.src = call.src_apart();
  run(job.with_small_slices(), call);
}

void volume::distance_transform(ConstView src, View distance, const DistanceOptions& options,
                                const Execution& execution) {
  distance_transform(src, DistanceOutputs{.distance = distance}, options, execution);
}

void count_in_range(ConstView src, View counts, Range range, const Execution& execution) {
  Call call("count_in_range", execution);
  src = call.check_source(src);
  call.check_range("range", range);
  counts = call.check_output("counts", counts, {"a count", {1, 1}, src.channels, src.batch}, Type::i64);
  if (counts.type != Type::i32 && counts.type != Type::i64) {
    call.refuse(ErrorCode::bad_type, "counts is ", counts.type, "; it must be i32 or i64");
  }
  if (call.is_describing()) return call.reaches({});
  if (counts.empty()) return;
  src = call.apart_from_outputs(src);
  if (src.row_stride == src.row_bytes()) src.size = {src.size.area(), 1};  // Short rows would leave lanes idle.
  run(RangeCount{src, counts, range}, call);
}

}  // namespace tamis
