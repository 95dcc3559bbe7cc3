#include "pictures.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <limits>

#include "numbers.hpp"
#include "usage_error.hpp"

namespace tamis::cli {
namespace {

using io::Alpha;
using io::Picture;

/// The sample value of white, and of full opacity.
double white(Type type, std::uint32_t max_value = 0) {
  if (max_value != 0) return max_value;
  if (is_float(type) || type == Type::boolean) return 1;
  return std::ldexp(1, 8 * size_of(type) - (name(type).starts_with('i') ? 1 : 0)) - 1;
}

/// Grey of a few bits is already spread over u8.
double white(const Picture& picture) {
  const std::uint32_t max_value = picture.metadata.max_value;
  const bool spread = picture.image.channels() == 1 && (max_value == 1 || max_value == 3 || max_value == 15);
  return white(picture.image.type(), spread ? 0 : max_value);
}

/// Calls `visit(pixels, band, index)` with each band of rows of each image, as `Real`s.
template <class Real, class Visit>
void for_each_band(ConstView image, const Execution& execution, Visit visit) {
  const std::int64_t rows =
      std::clamp<std::int64_t>((1 << 18) / (image.size.width * image.channels), 1, image.size.height);
  std::vector<Real> numbers;
  for (std::int64_t index = 0; index < image.batch; ++index) {
    for (std::int64_t top = 0; top < image.size.height; top += rows) {
      const Rect band{0, top, image.size.width, std::min(rows, image.size.height - top)};
      load(image.item(index).crop(band), numbers, execution);
      visit(numbers.data(), band, index);
    }
  }
}

/// Makes a pixel's colour channels from those of the input, as `--channel` or `--colour` asks.
class Mixer {
 public:
  Mixer(const Picture& input, const Conversion& conversion)
      : colours_(input.image.channels() - (input.metadata.alpha == Alpha::none ? 0 : 1)),
        channel_(conversion.channel),
        colour_(conversion.colour),
        cmyk_(input.metadata.cmyk),
        white_(white(input)) {
    if (channel_ && colour_) throw UsageError("convert takes --channel or --colour, not both");
    if (channel_ && *channel_ >= input.image.channels()) {
      throw Error(ErrorCode::bad_value, "--channel is " + std::to_string(*channel_) + " but the last is " +
                                            std::to_string(input.image.channels() - 1));
    }
    if (colour_ && colours_ > 4) {
      throw Error(ErrorCode::bad_value, std::to_string(colours_) + " channels are not a colour; --channel picks one");
    }
  }

  [[nodiscard]] int colours() const { return channel_ || colour_ == Colour::grey ? 1 : colour_ ? 3 : colours_; }
  [[nodiscard]] bool changes_colours() const { return channel_ || colours() != colours_; }

  /// The input's channel that a colour is, or -1.
  [[nodiscard]] int source(int colour) const { return channel_.value_or(colour_ ? -1 : colour); }

  template <class Real>
  [[nodiscard]] Real operator()(const Real* pixel, int colour) const {
    if (channel_) return pixel[*channel_];
    if (!changes_colours()) return pixel[colour];
    if (colours_ < 3) return pixel[0];
    const auto light = [&](int c) { return cmyk_ ? (white_ - pixel[c]) * (white_ - pixel[3]) / white_ : pixel[c]; };
    return colour_ == Colour::rgb ? light(colour) : 0.299 * light(0) + 0.587 * light(1) + 0.114 * light(2);
  }

  /// Whether a colour is made from a sample with this value.
  template <class Real>
  [[nodiscard]] bool takes(const Real* pixel, int colour, double value) const {
    if (channel_ || !changes_colours()) return (*this)(pixel, colour) == value;
    return std::count(pixel, pixel + colours_, value) != 0;
  }

 private:
  int colours_;
  std::optional<int> channel_;
  std::optional<Colour> colour_;
  bool cmyk_;
  double white_;
};

void forget_colours(io::Metadata& metadata) {
  metadata.cmyk = metadata.white_is_zero = false;
  metadata.max_value = 0;
  metadata.icc_profile.clear();
  metadata.png_colour_chunks.clear();
  metadata.palette.clear();
}

/// Notes that the picture's channels are now these of those that it had, with -1 for one that is new.
void choose_channels(io::Provenance& provenance, std::vector<int> channels) {
  for (int& channel : channels) {
    if (channel >= 0 && !provenance.channels.empty()) channel = provenance.channels[channel];
  }
  provenance.channels = std::move(channels);
}

void move_origin(io::Provenance& provenance, std::optional<Rect> region) {
  if (region) provenance.origin = {provenance.origin.x + region->x, provenance.origin.y + region->y};
}

/// The least and the greatest finite value that is not missing, or 0 and 1 if there are not two.
template <class Real>
std::pair<Real, Real> finite_range(ConstView image, const Mixer& mix, std::optional<double> nodata,
                                   const Execution& execution) {
  Real low = std::numeric_limits<Real>::max();
  Real high = std::numeric_limits<Real>::lowest();
  for_each_band<Real>(image, execution, [&](const Real* pixel, Rect band, std::int64_t /*index*/) {
    for (std::int64_t i = 0; i < band.size().area(); ++i, pixel += image.channels) {
      for (int c = 0; c < mix.colours(); ++c) {
        if (const Real value = mix(pixel, c); std::isfinite(value) && !(nodata && mix.takes(pixel, c, *nodata))) {
          low = std::min(low, value);
          high = std::max(high, value);
        }
      }
    }
  });
  if (low < high) return {low, high};
  return {0, 1};
}

template <class Real>
Picture convert_on_host(const Picture& input, const Conversion& conversion, const Execution& execution) {
  const Image downloaded = input.image.device().is_cuda() ? input.image.to(Host{}) : Image{};
  const ConstView src = input.image.device().is_cuda() ? downloaded : input.image;
  const Type type = conversion.type.value_or(src.type);
  const Mixer mix(input, conversion);
  const bool had_alpha = input.metadata.alpha != Alpha::none;
  const bool has_alpha = had_alpha && !conversion.drop_alpha && !conversion.channel;
  const bool unmultiply = input.metadata.alpha == Alpha::premultiplied && conversion.colour;
  const int channels = mix.colours() + (has_alpha ? 1 : 0);

  Picture result{Image(type, src.size, channels, Host{}, src.batch), input.metadata, input.format};
  io::Metadata& metadata = result.metadata;
  metadata.alpha = !has_alpha ? Alpha::none : unmultiply ? Alpha::straight : metadata.alpha;
  if (mix.changes_colours()) forget_colours(metadata);
  if (channels != src.channels || conversion.colour == Colour::rgb) {
    std::vector<int> sources(channels, src.channels - 1);
    for (int c = 0; c < mix.colours(); ++c) sources[c] = mix.source(c);
    choose_channels(metadata.provenance, std::move(sources));
  }
  if (conversion.stretch || conversion.scale != 1 || conversion.offset != 0) metadata.provenance.same_quantity = false;
  if (type != src.type || conversion.stretch || channels != src.channels) metadata.max_value = 0;

  const auto range = conversion.stretch ? finite_range<Real>(src, mix, metadata.nodata, execution)
                                        : std::pair<Real, Real>{0, white(type)};
  const Real scale = conversion.scale * (white(type) / (range.second - range.first));
  const double opaque = white(input);
  const double new_opaque = white(result);
  std::vector<Real> mixed;
  for_each_band<Real>(src, execution, [&](const Real* pixel, Rect band, std::int64_t index) {
    mixed.clear();
    for (std::int64_t i = 0; i < band.size().area(); ++i, pixel += src.channels) {
      const Real opacity = had_alpha ? pixel[src.channels - 1] / opaque : 1;
      for (int c = 0; c < mix.colours(); ++c) {
        const Real value = unmultiply && opacity > 0 ? mix(pixel, c) / opacity : mix(pixel, c);
        mixed.push_back((value - range.first) * scale + conversion.offset);
      }
      if (has_alpha) mixed.push_back(opacity * new_opaque);
    }
    store(mixed, result.image.view().item(index).crop(band), conversion.rounding, execution);
  });
  return result;
}

}  // namespace

ConstView Selection::of(ConstView image) const {
  if (pages) image = image.item(pages->first).batched(pages->count, image.batch_stride);
  return rect ? image.crop(*rect) : image;
}

Picture prepare_result(const Picture& input, Type type, const Selection& selection, bool keep_alpha,
                       const Execution& execution, std::optional<std::int64_t> pages) {
  const ConstView src = input.image;
  ConstView part = selection.of(src);
  if (pages && src.batch == 1) part = part.batched(*pages, 0);
  Picture result{Image::like(part, type), input.metadata, input.format};
  if (type != src.type) result.metadata.max_value = 0;
  move_origin(result.metadata.provenance, selection.rect);
  if (keep_alpha) recast(part, result.image, white(result) / white(input), {}, execution);
  return result;
}

io::Metadata placement_of(const Picture& picture) {
  const io::Metadata& metadata = picture.metadata;
  return {.resolution = metadata.resolution,
          .imagej_description = metadata.imagej_description,
          .provenance = metadata.provenance};
}

void take_placement(Picture& result, std::span<const Picture* const> inputs) {
  if (inputs.size() == 1) return;
  io::Metadata& metadata = result.metadata;
  for (const Picture* input : inputs) {
    if (!io::subjects(placement_of(result)).empty()) return;
    if (io::subjects(placement_of(*input)).empty()) continue;
    metadata.resolution = input->metadata.resolution;
    metadata.imagej_description = input->metadata.imagej_description;
    metadata.provenance = input->metadata.provenance;
    metadata.provenance.same_quantity = metadata.provenance.expanded_palette = false;
  }
}

Picture prepare_measurement(const Picture& input, Type type, const Selection& selection, int channels) {
  const ConstView src = selection.of(input.image);
  Picture result{Image(type, src.size, channels, src.device, src.batch), placement_of(input), input.format};
  io::Provenance& provenance = result.metadata.provenance;
  move_origin(provenance, selection.rect);
  if (channels != 1 || src.channels != 1) provenance.channels.assign(channels, -1);
  provenance.same_quantity = false;
  return result;
}

void check_one_channel(const Picture& picture, std::string_view taker) {
  if (picture.image.channels() == 1) return;
  throw Error(ErrorCode::bad_size,
              std::string(taker) + " takes one channel, not " + std::to_string(picture.image.channels()) +
                  "; put 'convert --colour grey --drop-alpha then' or 'convert --channel 0 then' before it" +
                  (picture.metadata.provenance.expanded_palette ? ", or read its indices with --palette keep" : ""));
}

Picture convert(const Picture& input, const Conversion& conversion, const Execution& execution) {
  const bool needs_host =
      conversion.colour || conversion.channel || conversion.drop_alpha || conversion.stretch || conversion.offset != 0;
  const Type type = conversion.type.value_or(input.image.type());
  if (!needs_host && type == input.image.type() && conversion.scale == 1) {
    return {input.image.to(input.image.device()), input.metadata, input.format};
  }
  if (needs_host) {
    return is_wide_integer(input.image.type()) ? convert_on_host<long double>(input, conversion, execution)
                                               : convert_on_host<double>(input, conversion, execution);
  }
  const bool alpha = input.metadata.alpha != Alpha::none;
  Picture result = prepare_result(input, type, {}, alpha, execution);
  if (conversion.scale != 1) result.metadata.provenance.same_quantity = false;
  recast(input.image, result.image, conversion.scale, {.rounding = conversion.rounding, .skip_alpha = alpha},
         execution);
  return result;
}

Picture viewable(const Picture& picture) {
  Conversion conversion{.type = Type::u8, .drop_alpha = true, .stretch = picture.image.type() != Type::u8};
  if (picture.image.channels() <= 4 || picture.metadata.cmyk) {
    conversion.colour = Colour::rgb;
    return convert(picture, conversion, {});
  }
  conversion.channel = 0;
  return convert(convert(picture, conversion, {}), {.colour = Colour::rgb}, {});
}

Picture montage(std::span<const Picture* const> pictures, int columns) {
  const Picture& first = *pictures.front();
  const bool alike = std::ranges::all_of(pictures, [&](const Picture* picture) {
    return picture->image.type() == first.image.type() && picture->image.channels() == first.image.channels();
  });
  Size cell;
  for (const Picture* picture : pictures) {
    cell = {std::max(cell.width, picture->image.size().width), std::max(cell.height, picture->image.size().height)};
  }
  const std::int64_t rows = (std::ssize(pictures) + columns - 1) / columns;
  Picture result{Image(alike ? first.image.type() : Type::u8, {cell.width * columns, cell.height * rows},
                       alike ? first.image.channels() : 3, Host{}, first.image.batch()),
                 alike ? first.metadata : io::Metadata{}, first.format};
  const View sheet = result.image;
  if (sheet.empty()) return result;
  std::memset(sheet.data, 0, sheet.row_bytes() * sheet.size.height * sheet.batch);
  for (std::int64_t i = 0; i < std::ssize(pictures); ++i) {
    const Size size = pictures[i]->image.size();
    const View place = sheet.crop({i % columns * cell.width, i / columns * cell.height, size.width, size.height});
    alike ? copy(pictures[i]->image, place) : copy(viewable(*pictures[i]).image, place);
  }
  return result;
}

}  // namespace tamis::cli
