#include "missing.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "numbers.hpp"

namespace tamis::cli {
namespace {

using io::Picture;

constexpr Range any_number{-HUGE_VAL, HUGE_VAL};

bool has_alpha(const Picture& picture) { return picture.metadata.alpha != io::Alpha::none; }

/// The samples in `range` or, if that is NaN, those in no range.
std::int64_t count(ConstView image, Range range, bool skip_alpha, const Execution& execution) {
  const bool nan = std::isnan(range.low);
  Image counts(Type::i64, {1, 1}, image.channels, image.device, image.batch);
  count_in_range(image, counts, nan ? any_number : range, execution);
  if (image.device.is_cuda()) counts = counts.to(Host{});
  const int channels = image.channels - (skip_alpha ? 1 : 0);
  std::int64_t total = 0;
  for (std::int64_t page = 0; page < image.batch; ++page) {
    const auto* first = counts.view().row<std::int64_t>(0, page);
    total = std::accumulate(first, first + channels, total);
  }
  return nan ? image.size.area() * image.batch * channels - total : total;
}

std::int64_t count_missing(const Picture& picture, const Execution& execution) {
  const std::optional<double> nodata = picture.metadata.nodata;
  if (!nodata || picture.image.view().empty()) return 0;
  const auto equal_to = [&](double value) {
    return count(picture.image, {value, value}, has_alpha(picture), execution);
  };
  return (std::isnan(*nodata) ? 0 : equal_to(*nodata)) + (is_float(picture.image.type()) ? equal_to(NAN) : 0);
}

Image all_false(ConstView model, const Execution& execution) {
  Image mask = Image::like(model, Type::boolean);
  where(model, 0., 0., mask, {}, execution);
  return mask;
}

/// One channel: that at `index`, or by default whether any is true.
Image one_channel(ConstView anywhere, std::optional<int> index = {}) {
  const Image on_host = Image::from(anywhere, Host{});
  const ConstView mask = on_host;
  Image result(Type::boolean, mask.size, 1, Host{}, mask.batch);
  auto* to = result.view().row<bool>(0);
  for (std::int64_t page = 0; page < mask.batch; ++page) {
    for (std::int64_t y = 0; y < mask.size.height; ++y) {
      const bool* pixel = mask.row<bool>(y, page);
      for (std::int64_t x = 0; x < mask.size.width; ++x, pixel += mask.channels) {
        *to++ = index ? pixel[*index] : std::count(pixel, pixel + mask.channels, true) != 0;
      }
    }
  }
  return result.to(anywhere.device);
}

/// The part of an input's mask that lies under `result`. If that has one channel, it stands for all of the mask's.
Samples lined_up(const Image& whole, const Picture& result, const Context& context) {
  const ConstView mask = context.selection().of(whole);
  return mask.channels == result.image.channels() ? Samples(mask) : one_channel(mask);
}

std::optional<double> nodata_for(Type type, const Picture& source, const Context& context) {
  const std::optional<double> nodata = source.metadata.nodata;
  if (!nodata) return {};
  if (context.nodata_out && holds(type, *context.nodata_out)) return as_sample(*context.nodata_out, type);
  if (!holds(source.image.type(), *nodata)) return nodata;
  return is_float(type) && !(is_float(source.image.type()) && holds(type, *nodata)) ? NAN : as_sample(*nodata, type);
}

/// A `double` has rounded the greatest sample of 64 bits up.
long double as_exact_sample(double value, Type type) {
  if (!is_wide_integer(type)) return value;
  return std::min<long double>(value, type == Type::i64 ? INT64_MAX : UINT64_MAX);
}

}  // namespace

Image find_missing(const Picture& picture, const Execution& execution) {
  if (count_missing(picture, execution) == 0) return {};
  const double nodata = *picture.metadata.nodata;
  const bool alpha = has_alpha(picture);
  Image mask = alpha ? all_false(picture.image, execution) : Image::like(picture.image, Type::boolean);
  where(picture.image, 0., 1., mask, {.range = any_number, .skip_alpha = alpha}, execution);
  if (!std::isnan(nodata))
    where(picture.image, 1., mask, mask, {.range = Range{nodata, nodata}, .skip_alpha = alpha}, execution);
  return mask;
}

Samples missing_as(double value, const Picture& picture, const Execution& execution) {
  const Image mask = find_missing(picture, execution);
  if (mask.view().empty()) return picture.image.view();
  Image result = Image::like(picture.image);
  where(mask, value, picture.image, result, {}, execution);
  return result;
}

Image filled(ConstView src, ConstView mask, double value, const Execution& execution) {
  Image result = Image::like(src, Type::f64);
  where(mask, value, src, result, {}, execution);
  if (is_wide_integer(src.type) &&
      count(result, {0x1p53, 0x1p64}, false, execution) + count(result, {-0x1p64, -0x1p53}, false, execution) > 0) {
    throw Error(ErrorCode::bad_value, "samples beyond 2^53 cannot be filtered exactly beside nodata; see --missing");
  }
  return result;
}

std::optional<long double> missing_value(const Picture& picture) {
  const std::optional<double> nodata = picture.metadata.nodata;
  const Type type = picture.image.type();
  return nodata && holds(type, *nodata) ? std::optional(as_exact_sample(*nodata, type)) : std::nullopt;
}

Samples with_one_missing_value(const Picture& picture, const Execution& execution) {
  const ConstView samples = picture.image;
  const std::optional<long double> value = missing_value(picture);
  const bool has_two = value && !std::isnan(*value) && is_float(samples.type) && !samples.empty() &&
                       count(samples, {NAN, NAN}, false, execution) > 0;
  if (!has_two) return samples;
  Image result = Image::like(samples);
  where(samples, samples, *picture.metadata.nodata, result, {.range = any_number}, execution);
  return result;
}

std::optional<long double> declare_nodata(Picture& result, const Picture& source, const Context& context) {
  const Type type = result.image.type();
  result.metadata.nodata = nodata_for(type, source, context);
  return missing_value(result);
}

void announce_losses(const Picture& result, const Picture& source, Context& context) {
  const Execution& execution = context.execution;
  Image lost = find_missing(result, execution);
  if (lost.view().empty()) return;
  if (const Image before = find_missing(source, execution); !before.view().empty())
    where(lined_up(before, result, context).view, 0., lost, lost, {}, execution);
  if (count(lost, {1, 1}, false, execution) == 0) return;
  context.warnings.insert(
      "some valid pixels became nodata, because their window holds some or because a result has that value; "
      "--missing-out names another");
}

void refuse_nodata(const Picture& picture, std::string_view taker, std::string_view where) {
  if (!picture.metadata.nodata) return;
  throw Error(ErrorCode::bad_value, std::string(taker) + " cannot leave out nodata" + std::string(where) +
                                        "; --missing none filters it as a number like any other");
}

void spread_missing(Image& mask, Reach reach, Border border, Context& context) {
  if (mask.view().empty() || reach == Reach{}) return;
  Image spread = Image::like(mask);
  maximum(mask, spread,
          {.window = {reach.left + 1 + reach.right, reach.top + 1 + reach.bottom},
           .anchor = Point{reach.left, reach.top},
           .border = border},
          context.execution);
  mask = std::move(spread);
  context.warnings.insert("pixels whose window holds nodata became nodata");
}

void mark_missing(Picture& result, const Picture& source, std::span<const Image> masks, Context& context) {
  const std::optional<double> nodata = result.metadata.nodata = nodata_for(result.image.type(), source, context);
  if (!nodata || result.image.view().empty()) return;
  const Execution& execution = context.execution;
  Image marked;
  for (const Image& whole : masks) {
    if (whole.view().empty()) continue;
    if (marked.view().empty()) marked = all_false(result.image, execution);
    where(lined_up(whole, result, context).view, 1., marked, marked, {}, execution);
  }
  std::int64_t expected = 0;
  if (!marked.view().empty()) {
    where(marked, *nodata, result.image, result.image, {.skip_alpha = has_alpha(result)}, execution);
    expected = count(marked, {1, 1}, has_alpha(result), execution);
  }
  if (count_missing(result, execution) > expected) {
    context.warnings.insert("some valid pixels became nodata; --missing-out names a value that no result has");
  }
}

Picture convert_present(const Picture& input, const Conversion& conversion, Context& context) {
  Picture result = convert(input, conversion, context.execution);
  Image mask = find_missing(input, context.execution);
  if (!mask.view().empty() && conversion.channel) mask = one_channel(mask, conversion.channel);
  if (!mask.view().empty()) mask = mask.to(result.image.device());
  context.region.reset();
  context.slices.reset();
  mark_missing(result, input, {&mask, 1}, context);
  return result;
}

}  // namespace tamis::cli
