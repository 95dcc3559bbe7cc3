// Distances on a square grid. Most rows are settled by a short search to either side, in 16-bit lanes and with no
// branch for each pixel. A row that has a pixel far from every site takes the envelope instead.
#include <algorithm>

#include "cpu/epilogue.hpp"
#include "cpu/row_writer.hpp"
#include "ops/distance/cpu/envelope.hpp"
#include "ops/distance/cpu/kernels.hpp"
#include "ops/distance/cpu/methods.hpp"

namespace tamis::detail::cpu {
namespace {

/// Stands for a pixel with no site.
constexpr std::int32_t no_square = INT32_MAX;

/// The largest square whose root is within `max_distance`.
std::int32_t largest_square(double max_distance) {
  auto square = static_cast<std::int32_t>(std::min(max_distance * max_distance + 1, no_square - 1.0));
  while (std::sqrt(square) > max_distance) --square;
  return square;
}

/// The squared distances from a band's rows to one set of sites.
class RowSolver {
 public:
  RowSolver(const DistanceMap& job, const Columns& sites)
      : sites_(sites),
        width_(job.src.size.width),
        region_(job.region),
        limit_(job.max_distance < search_reach ? static_cast<int>(job.max_distance) : INT32_MAX),
        gaps_(1, (width_ + 2 * margin) * sizeof(std::uint16_t)),
        squares_(1, region_.width * sizeof(std::int32_t)) {
    std::fill_n(gaps_.as<std::uint16_t>(), margin, far);
  }

  /// Beyond `max_distance` a square is only a bound.
  std::int32_t* solve(std::int64_t y) {
    auto* squares = squares_.as<std::int32_t>();
    if (y >= next_search_) {
      std::uint16_t* gaps = gaps_.as<std::uint16_t>() + margin;
      square_gaps(sites_.band(y / Columns::band_height), static_cast<int>(y % Columns::band_height), gaps, width_);
      std::fill_n(gaps + width_, margin, far);
      if (search_row(gaps + region_.x, limit_, squares, region_.width)) return squares;
      next_search_ = y + 16;  // The next rows would fail too.
    }
    if (!envelope_) envelope_.emplace(width_, 1);
    envelope_->for_each(sites_, y, region_.x, region_.x + region_.width,
                        [&, left = region_.x](std::int64_t x, Point site) {
                          const auto dx = static_cast<std::int32_t>(x - site.x);
                          const auto dy = static_cast<std::int32_t>(y - site.y);
                          squares[x - left] = site.x < 0 ? no_square : dx * dx + dy * dy;
                        });
    return squares;
  }

 private:
  static constexpr int margin = round_up(search_reach, 32);
  static constexpr std::uint16_t far = search_reach * search_reach;

  const Columns& sites_;
  std::int64_t width_;
  Rect region_;
  int limit_;
  Rows gaps_;
  Rows squares_;
  std::optional<Envelope<std::int64_t>> envelope_;
  std::int64_t next_search_ = 0;
};

void solve_band(const DistanceMap& job, const ThreadTile& band, const Columns& sites, const Columns* others) {
  const ThreadTile tile{{0, band.y - job.region.y, band.width, band.height}, band.item};
  const RowWriter distance(job.distance, 1, tile);
  const RowWriter squared(job.squared, 1, tile);
  const std::int32_t largest = largest_square(job.max_distance);
  RowSolver outside(job, sites);
  std::optional<RowSolver> inside;
  if (others != nullptr) inside.emplace(job, *others);

  for (std::int64_t y = 0; y < band.height; ++y) {
    std::int32_t* squares = outside.solve(band.y + y);
    // At each pixel one of the two is 0.
    if (inside) std::transform(squares, squares + band.width, inside->solve(band.y + y), squares, std::minus{});

    const auto write = [&](const RowWriter& writer, Type type, bool root) {
      writer.write_from(y, [&](std::byte* out) {
        for (std::int64_t x = 0; x < band.width; x += stretch) {
          const std::int64_t count = std::min(stretch, band.width - x);
          double values[stretch];
          widen_squares(squares + x, largest, root, values, count);
          convert_row(Type::f64, values, type, out + x * size_of(type), count, job.rounding);
        }
      });
    };
    if (!job.squared.empty()) write(squared, job.squared.type, false);
    if (job.distance.empty()) continue;
    if (job.distance.type == Type::f32) {
      take_roots(squares, largest, band.width);
      distance.write(y, reinterpret_cast<const std::byte*>(squares));
    } else {
      write(distance, job.distance.type, true);
    }
  }
}

}  // namespace

bool distance_by_search(const DistanceMap& job, Call& call) {
  for_each_stripe(job, call, 5, std::bind_front(solve_band, std::cref(job)));
  return true;
}

}  // namespace tamis::detail::cpu
