// Painting and measuring a flood's area, a pixel at a time.
#pragma once

#include <npp.h>

#include "pixels.hpp"

namespace tamis::npp {

struct Colour {
  Npp32u samples[3];
};

/// What is known of some of an area's pixels. All zeros stands for none, so the least x and y are kept inverted.
struct Tally {
  enum Field { not_left, not_top, right, bottom, seed_sample, fields = seed_sample + 3 };

  TAMIS_HD friend Tally operator+(Tally a, const Tally& b) {
    for (int i = 0; i < fields; ++i) a.greatest[i] = a.greatest[i] > b.greatest[i] ? a.greatest[i] : b.greatest[i];
    a.count += b.count;
    return a;
  }

  [[nodiscard]] NppiConnectedRegion region() const {
    const auto whole = [](Npp32u coordinate) { return static_cast<int>(coordinate); };
    return {{whole(~greatest[not_left]), whole(~greatest[not_top]), whole(greatest[right]), whole(greatest[bottom])},
            count,
            {greatest[seed_sample], greatest[seed_sample + 1], greatest[seed_sample + 2]}};
  }

  Npp32u greatest[fields];
  Npp32u count;
};

/// The area is the mask's, and the seed even if that is not in the mask.
struct PaintArea {
  View mask, image;
  int sample_bytes;
  NppiPoint seed;
  Colour colour, rim;
  bool has_rim;

  TAMIS_HD Tally operator()(std::int64_t x, std::int64_t y, int /*item*/) const {
    const bool is_seed = x == seed.x && y == seed.y;
    if (!is_seed && row_of<Npp8u>(mask, y)[x] == 0) return {};
    const auto column = static_cast<Npp32u>(x);
    const auto row = static_cast<Npp32u>(y);
    Tally tally{{~column, ~row, column, row}, 1};
    const bool on_rim = has_rim && is_on_rim(x, y);
    for (int c = 0; c < 3 && c < image.channels; ++c) {
      void* sample = row_of<char>(image, y) + (x * image.channels + c) * sample_bytes;
      if (is_seed) tally.greatest[Tally::seed_sample + c] = load_unsigned(sample, sample_bytes);
      store_unsigned(sample, sample_bytes, on_rim ? rim.samples[c] : colour.samples[c]);
    }
    return tally;
  }

  /// Whether any of the 8 neighbours that are in the image is outside the mask.
  [[nodiscard]] TAMIS_HD bool is_on_rim(std::int64_t x, std::int64_t y) const {
    const int left = x > 0 ? -1 : 0;
    const int right = x + 1 < mask.size.width ? 1 : 0;
    const auto all_in = [&](std::int64_t row) {
      const Npp8u* middle = row_of<Npp8u>(mask, row) + x;
      return middle[left] & middle[0] & middle[right];
    };
    const bool is_alone = mask.size.width == 1 && mask.size.height == 1;
    return !is_alone && (all_in(y > 0 ? y - 1 : y) & all_in(y) & all_in(y + 1 < mask.size.height ? y + 1 : y)) == 0;
  }
};

}  // namespace tamis::npp
