#include "apply.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace tamis::cli {
namespace {

using io::Picture;

bool fits_i32(double value) { return std::abs(value) < 0x1p31 && value == std::trunc(value); }

Size rectangle(const Settings& settings) { return settings.window ? settings.window->size() : Size{3, 3}; }

/// Room for a result that is a measurement rather than a picture, so that nothing said about colour applies to it.
Picture measurement(const Picture& input, Type type, Size size, int channels) {
  return {Image(type, size, channels, input.image.device(), input.image.batch()),
          {.resolution = input.metadata.resolution},
          input.format};
}

}  // namespace

Window::Window(const Settings& settings) {
  if (settings.window && settings.mask) throw UsageError("give either --window or --mask, not both");
  if (settings.window) {
    mask = *settings.window;
  } else if (settings.mask) {
    for (const double value : settings.mask->values) cells_.push_back(value != 0 ? 1 : 0);
    mask = Mask(host_view(cells_.data(), settings.mask->size));
  } else if (settings.heights) {
    mask = settings.heights->size;
  }
  if (settings.heights) {
    std::vector<double> values = settings.heights->values;
    for (double& value : values) value /= settings.heights->divisor;
    mask = mask.with_heights(heights_.emplace(settings.heights->size, values).weights());
  }
}

Kernel kernel_of(io::Table table, const Settings& settings, bool divide) {
  double divisor = table.divisor;
  if (settings.normalize) {
    divisor = std::accumulate(table.values.begin(), table.values.end(), 0.0);
    const double largest = std::abs(std::ranges::max(table.values, {}, [](double value) { return std::abs(value); }));
    if (std::abs(divisor) <= 1e-12 * largest) throw UsageError("--normalize: the weights sum to 0");
  }
  if (divide) divisor *= settings.divisor;
  if (fits_i32(divisor)) return Kernel(table.size, table.values).divided_by(static_cast<std::int32_t>(divisor));
  for (double& value : table.values) value /= divisor;
  return {table.size, table.values};
}

Picture apply_gaussian(const Picture& input, const Settings& settings, const Execution& execution) {
  GaussianOptions options{.sigma = settings.sigma.x, .sigma_y = settings.sigma.y};
  if (settings.window) options.window = settings.window->size();
  return call_linear(input, settings, execution, options, gaussian);
}

Picture apply_laplace(const Picture& input, const Settings& settings, const Execution& execution) {
  return call_linear(input, settings, execution, ConvolveOptions{}, laplace);
}

Picture apply_box(const Picture& input, const Settings& settings, const Execution& execution) {
  return call_linear(input, settings, execution, BoxOptions{.window = rectangle(settings)}, box);
}

Picture apply_box_sum(const Picture& input, const Settings& settings, const Execution& execution) {
  const Type type = input.image.type();
  const Type wide = type == Type::f16 || type == Type::f32 ? Type::f32 : size_of(type) <= 2 ? Type::i32 : Type::f64;
  return call(input, settings, execution, settings.type.value_or(wide), BoxOptions{.window = rectangle(settings)},
              box_sum);
}

Picture apply_median(const Picture& input, const Settings& settings, const Execution& execution) {
  return call_masked(input, settings, execution, RankOptions{}, median);
}

Picture apply_rank(const Picture& input, const Settings& settings, const Execution& execution) {
  return call_masked(input, settings, execution, RankOptions{}, rank, settings.rank);
}

Picture apply_percentile(const Picture& input, const Settings& settings, const Execution& execution) {
  return call_masked(input, settings, execution, RankOptions{}, percentile, settings.percent);
}

Picture apply_distance(const Picture& input, const Settings& settings, const Execution& execution) {
  if (input.image.channels() != 1) {
    throw Error(ErrorCode::bad_size,
                "distance takes one channel, not " + std::to_string(input.image.channels()) +
                    "; put 'convert --colour grey --drop-alpha then' or 'convert --channel 0 then' before it");
  }
  const Measure measure = settings.measure;
  const Type usual = measure == Measure::distance ? Type::f32 : measure == Measure::squared ? Type::f64 : Type::i32;
  const Size size = settings.region ? input.image.view().crop(*settings.region).size : input.image.size();
  Picture result = measurement(input, settings.type.value_or(usual), size, measure == Measure::nearest ? 2 : 1);
  DistanceOutputs outputs;
  (measure == Measure::distance  ? outputs.distance
   : measure == Measure::squared ? outputs.squared
                                 : outputs.nearest) = result.image.view();
  distance_transform(input.image, outputs,
                     {.sites = settings.range,
                      .spacing = settings.spacing,
                      .max_distance = settings.max_distance,
                      .signed_distance = settings.signed_distance,
                      .rounding = settings.rounding,
                      .region = settings.region},
                     execution);
  return result;
}

Picture apply_count(const Picture& input, const Settings& settings, const Execution& execution) {
  Picture result = measurement(input, Type::i64, {1, 1}, input.image.channels());
  result.format = io::Format::csv;
  const ConstView src = input.image;
  count_in_range(settings.region ? src.crop(*settings.region) : src, result.image, settings.range, execution);
  return result;
}

}  // namespace tamis::cli
