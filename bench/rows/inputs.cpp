#include "inputs.hpp"

#include <cmath>
#include <cstring>
#include <random>

namespace bench {
namespace {

using namespace tamis;
using reference::Real;

/// SplitMix64, which is quick enough to fill gigabytes.
std::uint64_t scrambled(std::uint64_t index) {
  std::uint64_t bits = (index + 1) * 0x9e37'79b9'7f4a'7c15;
  bits = (bits ^ bits >> 30) * 0xbf58'476d'1ce4'e5b9;
  bits = (bits ^ bits >> 27) * 0x94d0'49bb'1331'11eb;
  return bits ^ bits >> 31;
}

Real full_scale(Type type) { return is_float(type) ? 1 : reference::highest(type); }

Real sample_of(ConstView image, Point p, int channel, std::int64_t item = 0) {
  return reference::load(image.type, image.row(p.y, item) + (p.x * image.channels + channel) * size_of(image.type));
}

/// What lies within `reach` of `p`, which is moved to its place in the result. Only the image's own edges are met.
reference::Plane around(ConstView image, Point& p, Size reach, int channel, std::int64_t item) {
  const Point corner{std::max<std::int64_t>(p.x - reach.width, 0), std::max<std::int64_t>(p.y - reach.height, 0)};
  reference::Plane plane{image.type,
                         {std::min(p.x + reach.width + 1, image.size.width) - corner.x,
                          std::min(p.y + reach.height + 1, image.size.height) - corner.y}};
  for (std::int64_t y = 0; y < plane.size.height; ++y) {
    for (std::int64_t x = 0; x < plane.size.width; ++x)
      plane(x, y) = sample_of(image, {corner.x + x, corner.y + y}, channel, item);
  }
  p = {p.x - corner.x, p.y - corner.y};
  return plane;
}

/// By brute force, from the pixel's own row outwards.
reference::Expected expected_distance(const Row& row, ConstView src, Point p, std::int64_t item) {
  const auto square = [](std::int64_t steps, double spacing) { return Real{spacing} * steps * spacing * steps; };
  const Spacing spacing = row.distance.spacing;
  const bool inside = row.distance.signed_distance && src.row<char>(p.y, item)[p.x] == 0;
  Real best = HUGE_VAL;
  for (std::int64_t dy = 0; dy < src.size.height && square(dy, spacing.y) < best; ++dy) {
    for (const std::int64_t y : {p.y - dy, p.y + dy}) {
      if (y < 0 || y >= src.size.height) continue;
      const auto* line = src.row<char>(y, item);
      for (const char* at = line;
           (at = static_cast<const char*>(std::memchr(at, inside ? 255 : 0, line + src.size.width - at))) != nullptr;
           ++at) {
        best = std::min(best, square(at - line - p.x, spacing.x) + square(dy, spacing.y));
      }
    }
  }
  const Real length = std::sqrt(best);
  return reference::Expected::around(inside ? -length : length, std::isinf(best) ? 0 : length * 0x1p-50,
                                     row.output_type, Rounding::nearest_even);
}

reference::Expected expected(const Row& row, ConstView src, Point p, int channel, std::int64_t item,
                             Rounding rounding) {
  if (row.is_distance()) return expected_distance(row, src, p, item);
  const reference::Plane plane = around(src, p, row.window, channel, item);
  return row.filter->expected(row, plane, p, rounding);
}

}  // namespace

Image noise(Type type, Size size, int channels, std::int64_t batch) {
  Image image(type, size, channels, Host{}, batch);
  const std::size_t count = size.area() * channels * batch;
  auto* bytes = image.view().row(0);
  if (type == Type::f32) {
    for (std::size_t i = 0; i < count; ++i)
      image.view().row<float>(0)[i] = static_cast<float>(scrambled(i) >> 40) * 0x1p-24F;
  } else if (is_float(type)) {
    scale(noise(Type::f32, size, channels, batch), image, {.factor = 1 - 0x1p-30});  // Fills a double's last bits.
  } else {
    for (std::size_t at = 0, end = count * size_of(type); at < end; at += 8) {
      const std::uint64_t bits = scrambled(at) & (type == Type::boolean ? 0x0101'0101'0101'0101 : ~std::uint64_t{0});
      std::memcpy(bytes + at, &bits, std::min<std::size_t>(8, end - at));
    }
  }
  return image;
}

void punch_holes(const Row& row, Image& image) {
  if (!row.missing.value) return;
  const int size = size_of(image.type());
  std::byte hole[8];
  reference::store(image.type(), hole, *row.missing.value);
  for (std::int64_t i = 0; i < image.size().area() * image.channels() * image.batch(); ++i) {
    if (static_cast<int>(scrambled(~i) % 100) < row.percent_missing)
      std::memcpy(image.view().row(0) + i * size, hole, size);
  }
}

Image tiled(ConstView picture, Type type, Size size, int channels, std::int64_t batch) {
  Image image(type, size, channels, Host{}, batch);
  const View view = image;
  const Size part{std::min(picture.size.width, size.width), std::min(picture.size.height, size.height)};
  for (std::int64_t y = 0; y < size.height * batch; ++y) {
    if (y >= part.height) {
      std::memcpy(view.row(y), view.row(y - part.height), view.row_bytes());
      continue;
    }
    for (std::int64_t i = 0; i < part.width * channels; ++i) {
      const Real level = sample_of(picture, {i / channels, y}, static_cast<int>(i % channels % picture.channels)) /
                         full_scale(picture.type);
      reference::store(type, view.row(y) + i * size_of(type), reference::to_sample(type, level * full_scale(type)));
    }
    for (std::int64_t x = part.width; x < size.width; x += part.width) {
      std::memcpy(view.row(y) + x * view.pixel_bytes(), view.row(y),
                  std::min(part.width, size.width - x) * view.pixel_bytes());
    }
  }
  return image;
}

Image sites(const std::string& layout, const std::optional<Image>& picture, Size size, std::int64_t batch) {
  if (layout == "picture" && !picture) throw std::invalid_argument("the sites \"picture\" need --picture");
  Image image =
      layout == "picture" ? tiled(*picture, Type::u8, size, 1, batch) : Image(Type::u8, size, 1, Host{}, batch);
  auto* samples = image.view().row<std::uint8_t>(0);
  const auto mark = [&](auto is_site) {
    for (std::int64_t line = 0, i = 0; line < size.height * batch; ++line) {
      for (std::int64_t x = 0, y = line % size.height; x < size.width; ++x, ++i)
        samples[i] = is_site(x, y, i) ? 0 : 255;
    }
  };
  const std::int64_t radius = std::min(size.width, size.height) * 9 / 20;
  if (layout == "picture") {
    mark([&](auto, auto, auto i) { return samples[i] < 128; });
  } else if (layout == "one") {
    mark([&](auto x, auto y, auto) { return x == size.width / 3 && y == size.height / 5; });
  } else if (layout == "diagonal") {
    mark([&](auto x, auto y, auto) { return x == y; });
  } else if (layout == "circle") {
    mark([&](auto x, auto y, auto) {
      x -= size.width / 2, y -= size.height / 2;
      return std::abs(x * x + y * y - radius * radius) <= radius;
    });
  } else {
    const auto share = static_cast<std::uint64_t>(layout == "none" ? 0 : std::stod(layout) / 100 * 0x1p32);
    mark([&](auto, auto, auto i) { return scrambled(i) >> 32 < share; });
  }
  return image;
}

void check(const Row& row, ConstView src, ConstView result, Rounding rounding) {
  std::minstd_rand random(1);
  const auto pick = [&](int which, std::int64_t size) {
    return which == 0 ? 0 : which == 1 ? size - 1 : static_cast<std::int64_t>(random()) % size;
  };
  const bool slow = row.is_distance() || row.window.area() > 10'000 || row.op.starts_with("top_hat");
  for (int i = 0; i < (slow ? 9 : 36); ++i) {
    const int step = row.filter->step;
    const Point p{pick(i % (slow ? 3 : 6), src.size.width) / step * step,
                  pick(i / (slow ? 3 : 6), src.size.height) / step * step};
    const std::int64_t item = pick(i % 3, src.batch);
    const int channel = i % (src.channels - (row.skip_alpha ? 1 : 0));
    const Real got =
        sample_of(Image::from(result.item(item).crop({p.x / step, p.y / step, 1, 1}), Host{}), {}, channel);
    if (!expected(row, src, p, channel, item, rounding).accepts(got)) {
      throw std::runtime_error("wrong result at (" + std::to_string(p.x) + ", " + std::to_string(p.y) +
                               "): " + std::to_string(got));
    }
  }
}

}  // namespace bench
