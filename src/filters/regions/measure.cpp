// The recipe of tamis/measure.hpp.
#include "filters/regions/call.hpp"
#include "ops/measure/op.hpp"

namespace tamis {
namespace {

using namespace detail;

template <class Options>
void fill_table(const In& labels, const MeasureOutputs& outputs, const Options& options, const Execution& execution) {
  RegionCall call("measure", labels, execution, RegionCall::Channels::one, "labels");
  call.check_integers("labels", call.type());
  for (const double percent : options.percentiles) call.check_number("a percentile", percent, {0, 100});
  if (outputs.percentiles && options.percentiles.empty())
    call.refuse(ErrorCode::bad_value, "the column percentiles is given, but the option percentiles is empty");

  std::optional<std::int64_t> lines;
  const auto column = [&](const char* name, const std::optional<View>& given, int channels, Type type, int rows = 1) {
    if (given && !lines) lines = given->size.width;
    return call.table(name, given, {lines.value_or(0), rows}, channels, type);
  };
  const ConstView image = options.image ? In(*options.image).view.front : ConstView{};
  const auto of_image = [&](const char* name, const std::optional<View>& given, int channels, Type type) {
    if (given && !options.image) call.refuse(ErrorCode::bad_value, name, " needs an image");
    return column(name, given, channels, type, image.channels);
  };
  const int axes = labels.axes;
  const volume::Spacing spacing = call.checked_spacing(options.spacing);
  const bool counts_pixels = spacing.x == 1 && spacing.y == 1 && spacing.z == 1;
  const Type sum = is_float(image.type) ? Type::f64 : image.type == Type::u64 ? Type::u64 : Type::i64;
  Measurement job{
      .pixels = call.pixels(),
      .spacing = spacing,
      .percents = options.percentiles,
      .area = column("area", outputs.area, 1, counts_pixels ? Type::i64 : Type::f64),
      .box = column("box", outputs.box, 2 * axes, Type::i64),
      .centroid = column("centroid", outputs.centroid, axes, Type::f64),
      .sum = of_image("sum", outputs.sum, 1, sum),
      .mean = of_image("mean", outputs.mean, 1, Type::f64),
      .variance = of_image("variance", outputs.variance, 1, Type::f64),
      .minimum = of_image("minimum", outputs.minimum, 1, Type::f64),
      .maximum = of_image("maximum", outputs.maximum, 1, Type::f64),
      .minimum_at = of_image("minimum_at", outputs.minimum_at, axes, Type::i64),
      .maximum_at = of_image("maximum_at", outputs.maximum_at, axes, Type::i64),
      .weighted_centroid = of_image("weighted_centroid", outputs.weighted_centroid, axes, Type::f64),
      .percentiles = of_image("percentiles", outputs.percentiles, std::ssize(options.percentiles), Type::f64),
      .count = of_image("count", outputs.count, 1, Type::i64)};
  if (!lines) call.refuse(ErrorCode::bad_value, "no column is given");
  job.lines = *lines;
  if (options.image) job.image = call.input("image", *options.image, RegionCall::Channels::any);
  if (options.image) job.is_missing = checked_missing(call, "missing", options.missing, image.type);
  job.labels = call.src_apart();
  call.perform([&] {
    if (job.lines > 0) run(job, call);
  });
}

}  // namespace

void measure(ConstView labels, const MeasureOutputs& outputs, const MeasureOptions& options,
             const Execution& execution) {
  fill_table(labels, outputs, options, execution);
}
void volume::measure(ConstView labels, const MeasureOutputs& outputs, const MeasureOptions& options,
                     const Execution& execution) {
  fill_table(labels, outputs, options, execution);
}

}  // namespace tamis
