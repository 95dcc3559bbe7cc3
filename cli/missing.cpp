#include "missing.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>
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
  Image counts(Type::i64, {1, 1}, image.channels, Host{}, image.batch);
  count_in_range(image, counts, nan ? any_number : range, execution);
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

Image all_false(ConstView model) {
  Image mask = Image::like(model, Type::boolean);
  std::memset(mask.view().data, 0, model.size.area() * model.channels * model.batch);
  return mask;
}

/// One channel: that at `index`, or by default whether any is true.
Image one_channel(ConstView mask, std::optional<int> index = {}) {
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
  return result;
}

std::optional<double> nodata_for(Type type, const Picture& source, const Context& context) {
  const std::optional<double> nodata = source.metadata.nodata;
  if (!nodata) return {};
  if (context.nodata_out && holds(type, *context.nodata_out)) return as_sample(*context.nodata_out, type);
  if (!holds(source.image.type(), *nodata)) return nodata;
  return is_float(type) && !(is_float(source.image.type()) && holds(type, *nodata)) ? NAN : as_sample(*nodata, type);
}

std::span<double> doubles_in(Image& image) {
  return {image.view().row<double>(0),
          static_cast<std::size_t>(image.size().area() * image.channels() * image.batch())};
}

/// The place inside an axis that `place` shows, or -1 for a constant.
std::int64_t fold(std::int64_t place, std::int64_t length, Border border) {
  if (place >= 0 && place < length) return place;
  if (border == Border::constant) return -1;
  if (border == Border::replicate || length == 1) return std::clamp<std::int64_t>(place, 0, length - 1);
  const std::int64_t period = border == Border::wrap ? length : border == Border::reflect ? 2 * length : 2 * length - 2;
  place = (place % period + period) % period;
  return place < length ? place : period - place - (border == Border::reflect ? 1 : 0);
}

/// From a result's pixel to each cell of its window in src.
std::vector<Point> cell_offsets(const RankOptions& options) {
  const Size size = options.window.size();
  const Point anchor = options.anchor.value_or(Point{size.width / 2, size.height / 2});
  const Rect region = options.region.value_or(Rect{});
  const std::optional<ConstView>& cells = options.window.cells();
  std::vector<Point> offsets;
  for (std::int64_t y = 0; y < size.height; ++y) {
    for (std::int64_t x = 0; x < size.width; ++x) {
      if (!cells || cells->row<std::uint8_t>(y)[x] != 0)
        offsets.push_back({region.x + x - anchor.x, region.y + y - anchor.y});
    }
  }
  return offsets;
}

/// Ranks again, over the samples present, each present pixel of one page whose result is NaN.
void rank_present(ConstView src, ConstView mask, View results, const RankOptions& options, const ChooseRanks& choose) {
  const std::vector<Point> offsets = cell_offsets(options);
  const Rect region = options.region.value_or(Rect{});
  std::vector<double> present;
  const auto rank_at = [&](std::int64_t x, std::int64_t y, int channel) -> double {
    present.clear();
    for (const Point offset : offsets) {
      const std::int64_t column = fold(x + offset.x, src.size.width, options.border);
      const std::int64_t row = fold(y + offset.y, src.size.height, options.border);
      if (column < 0 || row < 0) {
        present.push_back(options.border_value);
      } else if (const std::int64_t at = column * src.channels + channel; !mask.row<bool>(row)[at]) {
        present.push_back(src.row<double>(row)[at]);
      }
    }
    if (present.empty() || std::ranges::any_of(present, [](double value) { return std::isnan(value); })) return NAN;
    const auto [low, high] = choose(std::ssize(present), std::ssize(offsets));
    std::ranges::nth_element(present, present.begin() + high);
    return std::midpoint(*std::max_element(present.begin(), present.begin() + low + 1), present[high]);
  };
  for (std::int64_t y = 0; y < results.size.height; ++y) {
    const bool* missing = mask.row<bool>(region.y + y) + region.x * src.channels;
    for (std::int64_t x = 0; x < results.size.width; ++x) {
      for (int channel = 0; channel < src.channels - (options.skip_alpha ? 1 : 0); ++channel) {
        const std::int64_t at = x * src.channels + channel;
        if (double& result = results.row<double>(y)[at]; std::isnan(result) && !missing[at])
          result = rank_at(x, y, channel);
      }
    }
  }
}

}  // namespace

Image find_missing(const Picture& picture, const Execution& execution) {
  if (count_missing(picture, execution) == 0) return {};
  const double nodata = *picture.metadata.nodata;
  const bool alpha = has_alpha(picture);
  Image mask = all_false(picture.image);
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
    throw Error(ErrorCode::bad_value, "samples beyond 2^53 cannot be filtered exactly beside nodata; see --nodata");
  }
  return result;
}

Image present_samples(ConstView src, ConstView mask, int channel) {
  const int size = size_of(src.type);
  std::vector<std::byte> present;
  for (std::int64_t page = 0; page < src.batch; ++page) {
    for (std::int64_t y = 0; y < src.size.height; ++y) {
      const std::byte* row = src.row(y, page);
      for (std::int64_t at = channel; at < src.size.width * src.channels; at += src.channels) {
        if (!mask.row<bool>(y, page)[at]) present.insert(present.end(), row + at * size, row + (at + 1) * size);
      }
    }
  }
  const double none = NAN;
  if (present.empty()) return Image::from(host_view(&none, {1, 1}), Host{});
  return Image::from({present.data(), src.type, {std::ssize(present) / size, 1}, 1, std::ssize(present)}, Host{});
}

void refuse_nodata(const Picture& picture, std::string_view taker, std::string_view where) {
  if (!picture.metadata.nodata) return;
  throw Error(ErrorCode::bad_value, std::string(taker) + " cannot leave out nodata" + std::string(where) +
                                        "; --nodata none filters it as a number like any other");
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
    const ConstView mask = context.region ? whole.view().crop(*context.region) : whole.view();
    const Image merged = mask.channels == result.image.channels() ? Image{} : one_channel(mask);
    if (marked.view().empty()) marked = all_false(result.image);
    where(merged.view().empty() ? mask : merged, 1., marked, marked, {}, execution);
  }
  std::int64_t expected = 0;
  if (!marked.view().empty()) {
    where(marked, *nodata, result.image, result.image, {.skip_alpha = has_alpha(result)}, execution);
    expected = count(marked, {1, 1}, has_alpha(result), execution);
  }
  if (count_missing(result, execution) > expected) {
    context.warnings.insert("some valid pixels became nodata; --nodata-out names a value that no result has");
  }
}

Picture convert_present(const Picture& input, const Conversion& conversion, Context& context) {
  Picture result = convert(input, conversion, context.execution);
  Image mask = find_missing(input, context.execution);
  if (!mask.view().empty() && conversion.channel) mask = one_channel(mask, conversion.channel);
  context.region.reset();
  mark_missing(result, input, {&mask, 1}, context);
  return result;
}

OfPresent rescaled(double total_weight) {
  return [=](ConstView src, ConstView mask, const Refilter& filter, const Execution& execution) {
    Image present = Image::like(src, Type::f64);
    where(mask, 0., 1., present, {}, execution);
    Image weights = filter(present, 1);
    present = {};
    Image sums = filter(filled(src, mask, 0, execution), {});
    // Of integers, a mean that is whole or a tie must stay so, for it to be rounded as the library would.
    const bool snap = !is_float(src.type);
    std::ranges::transform(
        doubles_in(sums), doubles_in(weights), doubles_in(sums).begin(), [&](double sum, double weight) {
          const double value = sum / weight * total_weight;
          const double nearest_half = std::rint(2 * value) / 2;
          return snap && std::abs(value - nearest_half) <= 1e-13 * std::abs(value) ? nearest_half : value;
        });
    return sums;
  };
}

OfPresent standing_for(double infinity) {
  return [=](ConstView src, ConstView mask, const Refilter& filter, const Execution& execution) {
    Image results = filter(filled(src, mask, infinity, execution), {});
    if (!is_float(src.type) || count(src, {infinity, infinity}, false, execution) == 0) {
      std::ranges::replace(doubles_in(results), infinity, NAN);
    } else {  // Some are real, so another pass finds the windows with no sample.
      Image absent = Image::like(src, Type::f64);
      where(mask, infinity, 0., absent, {}, execution);
      where(filter(absent, 0), NAN, results, results, {.range = Range{infinity, infinity}}, execution);
    }
    return results;
  };
}

OfPresent ranked(const RankOptions& options, ChooseRanks choose) {
  return [options, choose = std::move(choose)](ConstView src, ConstView mask, const Refilter& filter,
                                               const Execution& execution) {
    const Image samples = filled(src, mask, NAN, execution);
    Image results = filter(samples, {});
    for (std::int64_t page = 0; page < src.batch; ++page) {
      rank_present(samples.view().item(page), mask.item(page), results.view().item(page), options, choose);
    }
    return results;
  };
}

void store_present(ConstView values, Picture& result, const Picture& source, const WhereOptions& options,
                   const Context& context) {
  where(values, values, *nodata_for(result.image.type(), source, context), result.image,
        {.range = any_number, .rounding = options.rounding, .skip_alpha = options.skip_alpha}, context.execution);
}

}  // namespace tamis::cli
