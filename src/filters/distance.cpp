#include "tamis/distance.hpp"

#include "ops/count/op.hpp"
#include "ops/distance/op.hpp"

namespace tamis {
namespace {

using namespace detail;

void check_options(const Call& call, ConstView src, const DistanceOptions& options) {
  if (src.channels != 1) call.refuse(ErrorCode::bad_size, "src has ", src.channels, " channels; it must have 1");
  check_rounding(call.function(), options.rounding);
  call.check_range("sites", options.sites);
  // Within these limits no square overflows or vanishes.
  const auto is_length = [](double spacing) { return spacing >= 1e-30 && spacing <= 1e30; };
  if (!is_length(options.spacing.x) || !is_length(options.spacing.y)) {
    call.refuse(ErrorCode::bad_value, "spacing is (", options.spacing.x, ", ", options.spacing.y,
                "); each must be from 1e-30 to 1e30");
  }
  if (options.max_distance && !(*options.max_distance >= 0)) {
    call.refuse(ErrorCode::bad_value, "max_distance is ", *options.max_distance, "; it must be 0 or more");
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

std::optional<Reach> reach_of(const DistanceOptions& options) {
  if (options.max_distance.value_or(HUGE_VAL) == HUGE_VAL) return {};
  // The output's type is not known yet, so this allows for the coarsest rounding of the limit.
  const auto pixels = [limit = *options.max_distance * (1 + 0x1p-6) + 0x1p-24](double spacing) {
    return static_cast<std::int64_t>(std::min<double>(limit / spacing, max_image_side));
  };
  const auto [x, y] = options.spacing;
  return Reach{pixels(x), pixels(y), pixels(x), pixels(y)};
}

}  // namespace

void distance_transform(ConstView src, const DistanceOutputs& outputs, const DistanceOptions& options,
                        const Execution& execution) {
  Call call("distance_transform", execution);
  src = call.check_source(src);
  check_options(call, src, options);
  OutputShape shape = call.shape_for(src, options.region);
  const auto checked = [&](const char* argument, const std::optional<View>& output, int channels, Type default_type) {
    shape.channels = channels;
    return output ? call.check_output(argument, *output, shape, default_type) : View{};
  };
  if (!outputs.distance && !outputs.squared && !outputs.nearest) {
    call.refuse(ErrorCode::bad_value, "no output is given; give distance, squared or nearest");
  }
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
  const bool fits_i16 = src.size.width <= INT16_MAX && src.size.height <= INT16_MAX;
  if (outputs.nearest && job.nearest.type != Type::i32 && !(job.nearest.type == Type::i16 && fits_i16)) {
    call.refuse(ErrorCode::bad_type, "nearest is ", job.nearest.type, " and src is ", src.size,
                "; it must be i32, or i16 for sides up to 32767");
  }
  if (call.is_describing()) return call.reaches(reach_of(options));
  if (options.max_distance) job.max_distance = greatest_within(*options.max_distance, job.distance.type);
  if (job.region.size().area() == 0 || src.batch == 0) return;
  job.src = call.apart_from_outputs(src);
  run(job, call);
}

void distance_transform(ConstView src, View distance, const DistanceOptions& options, const Execution& execution) {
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
  if (!counts.empty()) run(RangeCount{call.apart_from_outputs(src), counts, range}, call);
}

}  // namespace tamis
