// The second half of a distance transform: along a row, each column's nearest site gives a parabola of squared
// distances, and their lower envelope names the nearest of all (Meijster; Felzenszwalb and Huttenlocher).
#pragma once

#include <span>
#include <vector>

#include "ops/distance/cpu/columns.hpp"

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
    const std::span<const Parabola> envelope = build(columns, y);
    std::int64_t x = begin;
    for (std::size_t i = 0; i < envelope.size(); ++i) {
      const Point site{envelope[i].x, envelope[i].y};
      const std::int64_t stop = i + 1 < envelope.size() ? takeover(envelope[i], envelope[i + 1], end) : end;
      for (; x < stop; ++x) visit(x, site);
    }
    for (; x < end; ++x) visit(x, Point{-1, -1});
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

  /// The first x, from 0 to `end`, at which `b` is below `a`.
  static std::int64_t takeover(const Parabola& a, const Parabola& b, std::int64_t end) {
    if (b.at_zero < a.at_zero) return 0;
    const Number crossing = (b.at_zero - a.at_zero) / (Number{2} * (b.x - a.x));
    return crossing < static_cast<Number>(end) ? static_cast<std::int64_t>(crossing) + 1 : end;
  }

  std::span<const Parabola> build(const Columns& columns, std::int64_t y) {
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
    return {first, end};
  }

  Number aspect_;
  std::vector<std::int32_t> rows_;
  std::vector<Parabola> parabolas_;
};

}  // namespace tamis::detail::cpu
