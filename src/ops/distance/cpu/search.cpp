// Most rows are settled by a short search to either side, in vectors and with no branch for each pixel. A row that has
// a pixel far from every site takes the envelope instead.
#include <algorithm>

#include "ops/distance/cpu/envelope.hpp"
#include "ops/distance/cpu/methods.hpp"
#include "ops/distance/cpu/outputs.hpp"

namespace tamis::detail::cpu {
namespace {

/// The columns to either side of a row that a search may read.
constexpr int margin = round_up(search_reach, 32);

/// The most columns that lie within `max_distance`.
int search_limit(const DistanceMap& job) {
  return static_cast<int>(std::min<double>(job.max_distance / job.spacing.x + 1, INT32_MAX));
}

/// The squared distances from a band's rows to one set of sites, and those sites if the job wants them. `Square` is as
/// in `RowOutputs`, and `Number` as in `Envelope`.
template <class Square, class Number>
class RowSolver {
 public:
  RowSolver(const DistanceMap& job, const Columns& columns)
      : job_(job),
        columns_(columns),
        width_(job.src.size.width),
        region_(job.region),
        wants_sites_(!job.nearest.empty()),
        rows_(wants_sites_ ? 3 : 2, (width_ + 2 * margin) * (wants_sites_ ? sizeof(Site) : sizeof(Square))),
        next_search_(can_search() ? 0 : INT64_MAX) {}

  [[nodiscard]] Square* squares() const { return rows_.as<Square>(1); }
  [[nodiscard]] Site* sites() const { return wants_sites_ ? rows_.as<Site>(2) : nullptr; }

  /// Beyond `max_distance` a square is only a bound, and a site is any.
  void solve(std::int64_t y) {
    if (y >= next_search_) {
      if (search(y)) return;
      next_search_ = y + 16;  // The next rows would fail too.
    }
    if (!envelope_) envelope_.emplace(width_, static_cast<Number>(job_.spacing.y / job_.spacing.x));
    envelope_->for_each(columns_, y, region_.x, region_.x + region_.width,
                        [&](std::int64_t begin, std::int64_t end, Point site) { fill(begin, end, y, site); });
  }

 private:
  [[nodiscard]] bool can_search() const {
    return std::is_integral_v<Square> || (job_.isotropic() ? !wants_sites_ : hides_near_ties(job_));
  }

  /// The row of gaps as `Lane`s that `find` fills, with `far` in its margins. Returns the region's part.
  template <class Lane, class Find>
  const Lane* gaps(Lane far, Find find) const {
    Lane* row = rows_.as<Lane>(0) + margin;
    find(row);
    std::fill_n(row - margin, margin, far);
    std::fill_n(row + width_, margin, far);
    return row + region_.x;
  }

  bool search(std::int64_t y) {
    const Columns::Band band = columns_.band(y / Columns::band_height);
    const auto row = static_cast<int>(y % Columns::band_height);
    const int limit = search_limit(job_);
    if constexpr (std::is_floating_point_v<Square>) {
      const auto find = [&](double* out) { scale_gaps(band, row, job_.spacing.y, out, width_); };
      return search_scaled(gaps(HUGE_VAL, find), job_.spacing.x, limit, squares(), region_.width);
    } else if (wants_sites_) {
      const auto find = [&](std::int32_t* out) { tag_gaps(band, row, out, width_); };
      const Site first{static_cast<std::int32_t>(region_.x), static_cast<std::int32_t>(y)};
      return search_tagged(gaps(far_tag, find), limit, first, squares(), sites(), region_.width);
    } else {
      const auto find = [&](std::uint16_t* out) { square_gaps(band, row, out, width_); };
      return search_row(gaps(std::uint16_t{search_reach * search_reach}, find), limit, squares(), region_.width);
    }
  }

  /// For the columns from `begin` up to `end`, whose nearest site this is.
  void fill(std::int64_t begin, std::int64_t end, std::int64_t y, Point site) const {
    const auto count = static_cast<std::int32_t>(end - begin);
    Square* out = squares() + (begin - region_.x);
    if (wants_sites_)
      std::fill_n(sites() + (begin - region_.x), count,
                  Site{static_cast<std::int32_t>(site.x), static_cast<std::int32_t>(site.y)});
    if (site.x < 0) return void(std::fill_n(out, count, no_square<Square>));
    const auto square = [](std::int32_t steps, double spacing) {
      const Square length =
          std::is_integral_v<Square> ? static_cast<Square>(steps) : static_cast<Square>(steps * spacing);
      return length * length;
    };
    const auto dx = static_cast<std::int32_t>(begin - site.x);
    const Square rise = square(static_cast<std::int32_t>(y - site.y), job_.spacing.y);
    const double spacing = job_.spacing.x;
    for (std::int32_t i = 0; i < count; ++i) out[i] = square(dx + i, spacing) + rise;
  }

  const DistanceMap& job_;
  const Columns& columns_;
  std::int64_t width_;
  Rect region_;
  bool wants_sites_;
  Rows rows_;  // Gaps, squares and sites.
  std::int64_t next_search_;
  std::optional<Envelope<Number>> envelope_;
};

template <class Square, class Number>
void solve_band(const DistanceMap& job, const ThreadTile& band, const Columns& sites, const Columns* others) {
  const RowOutputs<Square> outputs(job, {{0, band.y - job.region.y, band.width, band.height}, band.item});
  RowSolver<Square, Number> outside(job, sites);
  std::optional<RowSolver<Square, Number>> inside;
  if (others != nullptr) inside.emplace(job, *others);

  for (std::int64_t y = 0; y < band.height; ++y) {
    outside.solve(band.y + y);
    if (inside) {
      inside->solve(band.y + y);
      take_inside(inside->squares(), inside->sites(), outside.squares(), outside.sites(), band.width);
    }
    outputs.write(y, outside.squares(), outside.sites());
  }
}

}  // namespace

bool distance_by_search(const DistanceMap& job, Call& call) {
  const auto solve = !job.isotropic()         ? solve_band<double, double>
                     : has_small_squares(job) ? solve_band<std::int32_t, std::int64_t>
                                              : solve_band<double, std::int64_t>;
  for_each_stripe(job, call, 5, std::bind_front(solve, std::cref(job)));
  return true;
}

}  // namespace tamis::detail::cpu
