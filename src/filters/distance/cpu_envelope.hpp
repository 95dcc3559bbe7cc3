// The second half of a distance transform: along a row, each column's nearest site gives a parabola of squared
// distances, and their lower envelope names the nearest of all (Meijster; Felzenszwalb and Huttenlocher).
#pragma once

#include <vector>

#include "filters/distance/cpu_columns.hpp"

namespace tamis::detail::cpu {

/// `Number` is `std::int64_t`, which is exact, or `double` for unequal spacings.
template <class Number>
class Envelope {
 public:
  /// `aspect` is the spacing of rows over that of columns.
  Envelope(std::int64_t width, Number aspect) : aspect_(aspect), rows_(width), parabolas_(width) {}

  /// Calls `visit(x, site)` for each x from `begin` up to `end` in row `y`. With no site, its x is -1.
  template <class Visit>
  void for_each(const Columns& columns, std::int64_t y, std::int64_t begin, std::int64_t end, Visit visit) {
    const Parabola* const last = build(columns, y);
    const Parabola* least = parabolas_.data();
    for (std::int64_t x = begin; x < end; ++x) {
      if (last == nullptr) {
        visit(x, Point{-1, -1});
        continue;
      }
      while (least != last &&
             least[1].at_zero - least[0].at_zero < static_cast<Number>(2 * x * (least[1].x - least[0].x)))
        ++least;
      visit(x, Point{least->x, least->y});
    }
  }

 private:
  using Product = std::conditional_t<std::is_integral_v<Number>, Int128, Number>;

  struct Parabola {
    Number at_zero;
    std::int32_t x;
    std::int32_t y;
  };

  /// Whether `b` is nowhere below both its neighbours.
  static bool is_hidden(const Parabola& a, const Parabola& b, const Parabola& c) {
    return Product{c.at_zero - b.at_zero} * (b.x - a.x) <= Product{b.at_zero - a.at_zero} * (c.x - b.x);
  }

  /// Returns the envelope's last parabola, or null.
  const Parabola* build(const Columns& columns, std::int64_t y) {
    columns.nearest_rows(y, rows_.data());
    Parabola* const first = parabolas_.data();
    Parabola* end = first;
    for (std::int32_t x = 0; x < std::ssize(rows_); ++x) {
      if (rows_[x] < 0) continue;
      const Number gap = static_cast<Number>(rows_[x] - y) * aspect_;
      const Parabola next{static_cast<Number>(x) * x + gap * gap, x, rows_[x]};
      while (end - first >= 2 && is_hidden(end[-2], end[-1], next)) --end;
      *end++ = next;
    }
    return end == first ? nullptr : end - 1;
  }

  Number aspect_;
  std::vector<std::int32_t> rows_;
  std::vector<Parabola> parabolas_;
};

}  // namespace tamis::detail::cpu
