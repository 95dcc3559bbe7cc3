// Most rows are settled by a short search to either side, in vectors and with no branch for each pixel. A piece of one
// that has a pixel far from every site takes the envelope instead.
#include <algorithm>
#include <span>

#include "ops/distance/cpu/envelope.hpp"
#include "ops/distance/cpu/methods.hpp"
#include "ops/distance/cpu/outputs.hpp"

namespace tamis::detail::cpu {
namespace {

/// The columns to either side of a row that a search may read.
constexpr int margin = round_up(search_reach, 32);

/// Part of one of src's rows.
struct Piece {
  std::int64_t x;
  std::int64_t y;
  std::int64_t width;
};

/// A wider row goes in pieces, which stay in the cache.
constexpr std::int64_t widest_piece = 1 << 14;

/// The most columns that lie within `max_distance`.
int search_limit(const DistanceMap& job) {
  return static_cast<int>(std::min<double>(job.max_distance / job.spacing.x + 1, INT32_MAX));
}

/// The squared distances from pieces of a band's rows to one set of sites, and those sites if the job wants them.
/// `Square` is as in `RowOutputs`, and `Number` as in `Envelope`.
template <class Square, class Number>
class RowSolver {
 public:
  RowSolver(const DistanceMap& job, const Columns& columns)
      : job_(job),
        columns_(columns),
        width_(job.src.size.width),
        spacing_(job.isotropic() ? Spacing{1, 1} : job.spacing),
        wants_sites_(!job.nearest.empty()),
        rows_(wants_sites_ ? 3 : 2,
              (std::min(job.region.width, widest_piece) + 2 * margin) * (wants_sites_ ? sizeof(Site) : sizeof(Square))),
        pieces_to_skip_(can_search() ? 0 : INT64_MAX) {}

  [[nodiscard]] Square* squares() const { return rows_.as<Square>(1); }
  [[nodiscard]] Site* sites() const { return wants_sites_ ? rows_.as<Site>(2) : nullptr; }

  /// A row's pieces must come in order. Beyond `max_distance` a square is only a bound, and a site is any.
  void solve(Piece piece) {
    piece_ = piece;
    if (--pieces_to_skip_ >= 0) {
      follow_envelope();
    } else if (!search()) {
      pieces_to_skip_ = 15;  // The next ones would fail too.
      follow_envelope();
    }
    if (!std::is_integral_v<Square> && job_.isotropic() && job_.spacing.x != 1) {
      const auto unit = static_cast<Square>(job_.spacing.x * job_.spacing.x);
      for (Square& square : std::span(squares(), piece.width)) square *= unit;
    }
  }

 private:
  [[nodiscard]] bool can_search() const {
    return std::is_integral_v<Square> || (job_.isotropic() ? !wants_sites_ : hides_near_ties(job_));
  }

  /// The piece's gaps and those in its margins, as `Lane`s from `find(band, row, out, count)`. Outside src they are
  /// `far`.
  template <class Lane, class Find>
  const Lane* gaps(Lane far, Find find) const {
    const auto [x, y, width] = piece_;
    const std::int64_t before = std::min<std::int64_t>(x, margin);
    const std::int64_t after = std::min<std::int64_t>(width_ - x - width, margin);
    Lane* row = rows_.as<Lane>(0) + margin;
    find(columns_.band(y / Columns::band_height).from(x - before), static_cast<int>(y % Columns::band_height),
         row - before, before + width + after);
    std::fill(row - margin, row - before, far);
    std::fill(row + width + after, row + width + margin, far);
    return row;
  }

  [[nodiscard]] bool search() const {
    const int limit = search_limit(job_);
    if constexpr (std::is_floating_point_v<Square>) {
      const auto find = [&](const Columns::Band& band, int row, double* out, std::int64_t count) {
        scale_gaps(band, row, spacing_.y, out, count);
      };
      return search_scaled(gaps(HUGE_VAL, find), spacing_.x, limit, squares(), piece_.width);
    } else if (wants_sites_) {
      const Site first{static_cast<std::int32_t>(piece_.x), static_cast<std::int32_t>(piece_.y)};
      return search_tagged(gaps(far_tag, tag_gaps), limit, first, squares(), sites(), piece_.width);
    } else {
      return search_row(gaps(std::uint16_t{search_reach * search_reach}, square_gaps), limit, squares(), piece_.width);
    }
  }

  void follow_envelope() {
    if (!envelope_) envelope_.emplace(width_, static_cast<Number>(spacing_.y / spacing_.x));
    if (std::exchange(envelope_row_, piece_.y) != piece_.y) envelope_->start_row(columns_, piece_.y);
    envelope_->for_each(piece_.x, piece_.x + piece_.width,
                        [&](std::int64_t begin, std::int64_t end, Point site) { fill(begin, end, site); });
  }

  /// For the columns from `begin` up to `end`, whose nearest site this is.
  void fill(std::int64_t begin, std::int64_t end, Point site) const {
    const auto count = static_cast<std::int32_t>(end - begin);
    Square* out = squares() + (begin - piece_.x);
    if (wants_sites_)
      std::fill_n(sites() + (begin - piece_.x), count,
                  Site{static_cast<std::int32_t>(site.x), static_cast<std::int32_t>(site.y)});
    if (site.x < 0) return void(std::fill_n(out, count, no_square<Square>));
    const auto square = [](std::int32_t steps, double spacing) {
      const Square length =
          std::is_integral_v<Square> ? static_cast<Square>(steps) : static_cast<Square>(steps * spacing);
      return length * length;
    };
    const auto dx = static_cast<std::int32_t>(begin - site.x);
    const Square rise = square(static_cast<std::int32_t>(piece_.y - site.y), spacing_.y);
    const double spacing = spacing_.x;
    for (std::int32_t i = 0; i < count; ++i) out[i] = square(dx + i, spacing) + rise;
  }

  const DistanceMap& job_;
  const Columns& columns_;
  std::int64_t width_;
  Spacing spacing_;  // If the job's are equal, the squares count pixels until the end.
  bool wants_sites_;
  Rows rows_;  // Gaps, squares and sites.
  Piece piece_{};
  std::int64_t pieces_to_skip_;
  std::optional<Envelope<Number>> envelope_;
  std::int64_t envelope_row_ = -1;
};

template <class Square, class Number>
void solve_band(const DistanceMap& job, const ThreadTile& band, const Columns& sites, const Columns* others) {
  std::optional<RowOutputs<Square>> outputs;
  RowSolver<Square, Number> outside(job, sites);
  std::optional<RowSolver<Square, Number>> inside;
  if (others != nullptr) inside.emplace(job, *others);

  for (std::int64_t y = 0; y < band.height; ++y) {
    for (std::int64_t x = 0; x < band.width; x += widest_piece) {
      const Piece piece{band.x + x, band.y + y, std::min(widest_piece, band.width - x)};
      outside.solve(piece);
      if (inside) {
        inside->solve(piece);
        take_inside(inside->squares(), inside->sites(), outside.squares(), outside.sites(), piece.width);
      }
      if (y == 0 || piece.width < band.width)  // Whole rows share their writers.
        outputs.emplace(job, ThreadTile{{x, band.y - job.region.y, piece.width, band.height}, band.item});
      outputs->write(y, outside.squares(), outside.sites());
    }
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
