#include "filters/distance/distance.hpp"

namespace tamis {
namespace {

using namespace detail;

void check_range(const Call& call, const char* argument, Range range) {
  if (is_nan(range.low) || is_nan(range.high)) {
    call.refuse(ErrorCode::bad_value, argument, " is ", range.low, " to ", range.high, "; neither end may be NaN");
  }
}

void check_options(const Call& call, ConstView src, const DistanceOptions& options) {
  if (src.channels != 1) call.refuse(ErrorCode::bad_size, "src has ", src.channels, " channels; it must have 1");
  if (options.region) check_inside(call.function(), "region", *options.region, src.size);
  check_rounding(call.function(), options.rounding);
  check_range(call, "sites", options.sites);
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

}  // namespace

void distance_transform(ConstView src, const DistanceOutputs& outputs, const DistanceOptions& options,
                        const Execution& execution) {
  Call call("distance_transform", execution);
  call.check_source(src);
  check_options(call, src, options);
  const Rect region = options.region.value_or(Rect{0, 0, src.size.width, src.size.height});

  const auto checked = [&](const char* argument, const std::optional<View>& output, int channels) {
    if (!output) return View{};
    check_shape(call.function(), argument, *output);
    check_matches(call.function(), argument, *output, options.region ? "region" : "src", region.size(), src.batch);
    if (output->channels != channels) {
      call.refuse(ErrorCode::bad_size, argument, " has ", output->channels, " channels; it must have ", channels);
    }
    call.check_output(argument, *output);
    return *output;
  };
  if (!outputs.distance && !outputs.squared && !outputs.nearest) {
    call.refuse(ErrorCode::bad_value, "no output is given; give distance, squared or nearest");
  }
  DistanceMap job{.src = src,
                  .sites = options.sites,
                  .region = region,
                  .spacing = options.spacing,
                  .max_distance = options.max_distance.value_or(HUGE_VAL),
                  .signed_distance = options.signed_distance,
                  .rounding = options.rounding,
                  .distance = checked("distance", outputs.distance, 1),
                  .squared = checked("squared", outputs.squared, 1),
                  .nearest = checked("nearest", outputs.nearest, 2)};
  const bool fits_i16 = src.size.width <= INT16_MAX && src.size.height <= INT16_MAX;
  if (outputs.nearest && job.nearest.type != Type::i32 && !(job.nearest.type == Type::i16 && fits_i16)) {
    call.refuse(ErrorCode::bad_type, "nearest is ", job.nearest.type, " and src is ", src.size,
                "; it must be i32, or i16 for sides up to 32767");
  }

  if (region.size().area() == 0 || src.batch == 0) return;
  for (const View& output : {job.distance, job.squared, job.nearest}) job.src = call.apart_from(job.src, output);
  run(job, call);
}

void distance_transform(ConstView src, View distance, const DistanceOptions& options, const Execution& execution) {
  distance_transform(src, DistanceOutputs{.distance = distance}, options, execution);
}

void count_in_range(ConstView src, View counts, Range range, const Execution& execution) {
  Call call("count_in_range", execution);
  call.check_source(src);
  check_range(call, "range", range);
  check_shape(call.function(), "counts", counts);
  check_matches(call.function(), "counts", counts, "a count", {1, 1}, src.batch);
  if (counts.channels != src.channels) {
    call.refuse(ErrorCode::bad_size, "counts has ", counts.channels, " channels but src has ", src.channels);
  }
  if (counts.type != Type::i32 && counts.type != Type::i64) {
    call.refuse(ErrorCode::bad_type, "counts is ", counts.type, "; it must be i32 or i64");
  }
  call.check_output("counts", counts);
  if (!counts.empty()) run(RangeCount{call.apart_from(src, counts), counts, range}, call);
}

}  // namespace tamis
