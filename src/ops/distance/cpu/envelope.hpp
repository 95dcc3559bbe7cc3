// The second half of a distance transform: along a row, each column's nearest site gives a parabola of squared
// distances, and their lower envelope names the nearest of all (Meijster; Felzenszwalb and Huttenlocher).
#pragma once

#include <algorithm>
#include <utility>
#include <vector>

#include "ops/distance/cpu/columns.hpp"

namespace tamis::detail::cpu {

/// `Number` is `std::int64_t`, which is exact, or `double` for unequal spacings.
template <class Number>
class Envelope {
 public:
  /// `aspect` is the spacing of rows over that of columns.
  Envelope(std::int64_t width, Number aspect) : aspect_(aspect), width_(width), rows_(std::min(width, chunk)) {}

  void start_row(const Columns& columns, std::int64_t y) { columns_ = &columns, y_ = y, next_ = count_ = 0; }

  /// Covers that row from `x` up to `end` with calls of `visit(from, to, site)`, for columns that share a nearest site.
  /// With no site, its x is -1. It may be called again for columns further on.
  template <class Visit>
  void for_each(std::int64_t x, std::int64_t end, Visit visit) {
    for (;; extend()) {
      std::int64_t done = 0;
      for (; done + 1 < count_; ++done) {
        const Parabola& own = parabolas_[done];
        const std::int64_t stop = takeover(own, parabolas_[done + 1], end);
        if (stop <= x) continue;
        if (next_ < width_ && !is_final(own, stop - 1, next_)) break;
        visit(std::exchange(x, stop), stop, Point{own.x, own.y});
        if (x == end) break;
      }
      count_ = std::shift_left(parabolas_.begin(), parabolas_.begin() + count_, done) - parabolas_.begin();
      if (x == end || next_ == width_) break;
    }
    if (x < end) visit(x, end, count_ > 0 ? Point{parabolas_[0].x, parabolas_[0].y} : Point{-1, -1});
  }

 private:
  /// A wider row goes in chunks, so that its parabolas need not all be kept.
  static constexpr std::int64_t chunk = 1 << 16;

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

  /// Whether no column from `next` on can come below `own` at `x`, or before it.
  static bool is_final(const Parabola& own, std::int64_t x, std::int64_t next) {
    return x < next && own.at_zero + static_cast<Product>(2 * x) * (next - own.x) <= static_cast<Product>(next) * next;
  }

  /// Takes in the next chunk of columns.
  void extend() {
    const std::int64_t left = next_;
    const std::int64_t y = y_;
    const std::int64_t count = std::min(chunk, width_ - left);
    columns_->nearest_rows(y, left, count, rows_.data());
    if (std::ssize(parabolas_) < count_ + count) parabolas_.resize(count_ + count);
    Parabola* const first = parabolas_.data();
    Parabola* end = first + count_;
    for (std::int64_t i = 0; i < count; ++i) {
      if (rows_[i] < 0) continue;
      const auto x = static_cast<std::int32_t>(left + i);
      const Number gap = static_cast<Number>(rows_[i] - y) * aspect_;
      const Parabola next{static_cast<Number>(x) * x + gap * gap, x, rows_[i]};
      while (end - first >= 2 && is_hidden(end[-2], end[-1], next)) --end;
      *end++ = next;
    }
    count_ = end - first;
    next_ = left + count;
  }

  Number aspect_;
  std::int64_t width_;
  const Columns* columns_ = nullptr;
  std::int64_t y_ = 0;
  std::int64_t next_ = 0;  // The first column that has not been taken in.
  std::vector<std::int32_t> rows_;
  std::vector<Parabola> parabolas_;
  std::int64_t count_ = 0;  // Of those, the ones in use.
};

}  // namespace tamis::detail::cpu
