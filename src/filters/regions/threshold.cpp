// The recipes of tamis/threshold.hpp.
#include <cfloat>

#include "filters/regions/call.hpp"
#include "ops/histogram/op.hpp"
#include "ops/threshold/op.hpp"

namespace tamis {
namespace {

using namespace detail;
constexpr auto any_channels = RegionCall::Channels::any;

/// A type that holds any of an image's samples, and where it can, the levels between them.
Type level_type(Type type) { return is_wide_integer(type) ? type : Type::f64; }

template <class Options>
MissingTest missing_in(const RegionCall& call, const Options& options) {
  return checked_missing(call, "missing", options.missing, call.type());
}

void check_bins(const RegionCall& call, const ConstView& counts) {
  call.check_counts("counts", counts.type);
  if (!call.is_describing() && (counts.size.width < 1 || counts.size.height != 1))
    call.refuse(ErrorCode::bad_size, "counts is ", counts.size, "; it must be one row of at least one bin");
}

void count(const In& src, const HistogramOutputs& outputs, const HistogramOptions& options,
           const Execution& execution) {
  RegionCall call("histogram", src, execution, any_channels);
  if (!outputs.counts && !outputs.limits)
    call.refuse(ErrorCode::bad_value, "no output is given; give counts or limits");
  if (options.range) {
    call.check_number("the range's low end", options.range->low, {-DBL_MAX, DBL_MAX});
    call.check_number("the range's high end", options.range->high, {options.range->low, DBL_MAX});
  }
  const int channels = src.view.front.channels;
  const View counts = call.table("counts", outputs.counts, outputs.counts.value_or(View{}).size, channels, Type::i64);
  if (outputs.counts) check_bins(call, counts);
  const View limits = call.table("limits", outputs.limits, {2, 1}, channels, level_type(call.type()));
  const volume::ConstView samples = call.src_apart();
  const Binning job{with_joined_rows(call.pixels(), {samples}),
                    samples,
                    options.range,
                    counts,
                    limits,
                    {},
                    missing_in(call, options)};
  call.perform([&] { run(job, call); });
}

void find_level(const In& src, const View& level, const OtsuOptions& options, const Execution& execution) {
  RegionCall call("otsu", src, execution, any_channels);
  const View out = call.table("level", level, {1, 1}, src.view.front.channels, level_type(call.type()));
  const volume::ConstView samples = call.src_apart();
  const Binning job{.pixels = with_joined_rows(call.pixels(), {samples}),
                    .src = samples,
                    .level = out,
                    .is_missing = missing_in(call, options)};
  call.perform([&] { run(job, call); });
}

void compare(const In& src, const Out& dst, const ThresholdOptions& options, const Execution& execution) {
  RegionCall call("threshold", src, execution, any_channels);
  const int channels = src.view.front.channels;
  Thresholding job{.pixels = call.pixels(),
                   .dst = call.output("dst", dst, Type::boolean, channels),
                   .below = options.below,
                   .is_missing = missing_in(call, options)};
  if (options.level && options.level->image) {
    job.levels = call.small_input("level", *options.level->image, {1, 1}, channels);
  } else if (options.level) {
    call.check_number("level", job.level = options.level->number, {-HUGE_VAL, HUGE_VAL});
  }
  job.src = call.src_apart();
  const bool has_one_level = options.level && !options.level->image;
  job.pixels = with_joined_rows(job.pixels, {job.src.view, job.dst},
                                has_one_level ? RowsJoin::across_images : RowsJoin::within_images);
  const auto work = [&] {
    const Call::ScratchScope scope(call);
    if (!options.level) {
      const View levels = call.scratch_like(
          {.type = level_type(call.type()), .size = {1, 1}, .channels = channels, .batch = job.pixels.items});
      run(Binning{.pixels = job.pixels, .src = job.src, .level = levels, .is_missing = job.is_missing}, call);
      job.levels = volume::ConstView{levels, 1};
    }
    run(job, call);
  };
  call.perform(work, options.level ? std::optional(Reach{}) : std::nullopt);
}

}  // namespace

void histogram(ConstView src, const HistogramOutputs& outputs, const HistogramOptions& options,
               const Execution& execution) {
  count(src, outputs, options, execution);
}
void volume::histogram(ConstView src, const HistogramOutputs& outputs, const HistogramOptions& options,
                       const Execution& execution) {
  count(src, outputs, options, execution);
}

void otsu(ConstView src, View level, const OtsuOptions& options, const Execution& execution) {
  find_level(src, level, options, execution);
}
void volume::otsu(ConstView src, tamis::View level, const OtsuOptions& options, const Execution& execution) {
  find_level(src, level, options, execution);
}

void otsu_bin(ConstView counts, View bin, const Execution& execution) {
  RegionCall call("otsu_bin", counts, execution, any_channels, "counts");
  check_bins(call, counts);
  const View out = call.table("bin", bin, {1, 1}, counts.channels, Type::i64);
  const Splitting job{call.src_apart().front, out};
  call.perform([&] { run(job, call); });
}

void threshold(ConstView src, View dst, const ThresholdOptions& options, const Execution& execution) {
  compare(src, dst, options, execution);
}
void volume::threshold(ConstView src, View dst, const ThresholdOptions& options, const Execution& execution) {
  compare(src, dst, options, execution);
}

}  // namespace tamis
