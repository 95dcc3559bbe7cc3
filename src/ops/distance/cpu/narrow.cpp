// Images of one row or a few columns, whose pixels are seen as one line. In its own column a pixel's nearest site is
// the last one before it or the first one after, and its row is then searched whole. It works in pieces, and keeps only
// a few numbers for each.
#include <algorithm>
#include <string_view>
#include <utility>

#include "cpu/range.hpp"
#include "ops/distance/cpu/methods.hpp"
#include "ops/distance/cpu/outputs.hpp"

namespace tamis::detail::cpu {
namespace {

constexpr std::int64_t pieces_per_task = 32;

/// A job whose images are one row each, and what those rows stand for. One row stands for a column that is `turned`.
struct FlatJob : DistanceMap {
  explicit FlatJob(const DistanceMap& job);

  bool turned;
  std::int64_t width;
  std::int64_t area;
  std::int64_t piece;                 ///< Whole rows, or whole images if a row holds several.
  std::vector<std::uint32_t> row_of;  ///< For each pixel of a piece, if that has several images.
};

FlatJob::FlatJob(const DistanceMap& job)
    : DistanceMap(job), turned(src.size.height == 1), width(turned ? 1 : src.size.width), area(src.size.area()) {
  const bool joins = area <= longest_piece && region.size() == src.size && all_images(job, [](const ConstView& view) {
                       return view.batch_stride == view.size.height * view.row_bytes();
                     });
  const std::int64_t images = joins ? src.batch : 1;
  const auto flatten = [=](auto& view) { view.size = {view.size.area() * images, 1}, view.batch /= images; };
  flatten(src), flatten(distance), flatten(squared), flatten(nearest);
  region = {turned ? region.x : region.y * width, 0, region.size().area() * images, 1};
  if (turned) spacing = {spacing.y, spacing.x};
  piece = longest_piece - longest_piece % (area <= longest_piece ? area : width);
  if (images == 1) return;
  row_of.resize(longest_piece);
  const std::int64_t height = area / width;
  for (std::int64_t i = 0, y = 0; i < std::min(piece, src.size.width); i += width, y = y + 1 == height ? 0 : y + 1)
    std::fill_n(row_of.begin() + i, width, y);
}

/// One image of a flat job.
class Line {
 public:
  Line(const FlatJob& job, std::int64_t item, const Call& call);

  [[nodiscard]] std::int64_t pieces() const { return ceil_div(job_.src.size.width, job_.piece); }
  /// Writes the region's part of the pieces from `first` up to `end`. `Square` is as in `RowOutputs`.
  template <class Square>
  void solve(std::int64_t first, std::int64_t end) const;

 private:
  /// A byte for each pixel of a piece, in `room`: 1 for a site, else 0.
  std::string_view marks_of(std::int64_t piece, char* room) const;
  [[nodiscard]] std::int64_t index_of(std::int64_t piece, int mark) const { return (2 * piece + mark) * job_.width; }
  /// Tells a piece's neighbours of its own targets.
  void announce(std::int64_t piece, std::string_view marks, char target);
  /// The squared distances from a piece's pixels to their nearest targets, and those too unless `sites` is null.
  template <class Square>
  void find_nearest(std::int64_t piece, std::string_view marks, char target, Square* squares, Site* sites) const;

  const FlatJob& job_;
  std::int64_t item_;
  std::vector<Beyond> beyond_;  // For each piece, mark and column; none if pieces are whole images.
};

std::string_view Line::marks_of(std::int64_t piece, char* room) const {
  const std::int64_t count = std::min(job_.piece, job_.src.size.width - piece * job_.piece);
  const Type type = job_.src.type;
  marker_for(type, job_.sites)(job_.src.row(0, item_) + piece * job_.piece * size_of(type),
                               reinterpret_cast<std::uint8_t*>(room), count);
  return {room, room + count};
}

void Line::announce(std::int64_t piece, std::string_view marks, char target) {
  const std::int64_t width = job_.width;
  const std::int64_t rows = std::ssize(marks) / width;
  const std::size_t first = marks.find(target);
  for (std::int64_t x = 0; x < width && first != std::string_view::npos; ++x) {
    auto top = static_cast<std::int64_t>(first) / width;
    while (top < rows && marks[top * width + x] != target) ++top;
    if (top == rows) continue;
    std::int64_t bottom = rows - 1;
    while (marks[bottom * width + x] != target) --bottom;
    if (piece > 0) beyond_[index_of(piece - 1, target) + x].after = top;
    if (piece + 1 < pieces()) beyond_[index_of(piece + 1, target) + x].before = rows - 1 - bottom;
  }
}

Line::Line(const FlatJob& job, std::int64_t item, const Call& call) : job_(job), item_(item) {
  if (job.area <= job.piece) return;
  beyond_.resize(index_of(pieces(), 0));
  parallel_for(call, pieces(), static_cast<double>(job.area), [&](std::int64_t piece) {
    char room[longest_piece];
    const std::string_view marks = marks_of(piece, room);
    announce(piece, marks, 1);
    if (job.signed_distance) announce(piece, marks, 0);
  });
  // The columns that have no target pass on what they were told.
  const auto pass_on = [rows = job.piece / job.width](std::uint32_t from, std::uint32_t& to) {
    if (to == no_gap && from != no_gap) to = from + rows;
  };
  const std::int64_t step = index_of(1, 0);
  for (std::int64_t i = step, j = std::ssize(beyond_) - 1 - step; j >= 0; ++i, --j) {
    pass_on(beyond_[i - step].before, beyond_[i].before);
    pass_on(beyond_[j + step].after, beyond_[j].after);
  }
}

template <class Square>
void Line::find_nearest(std::int64_t piece, std::string_view marks, char target, Square* squares, Site* sites) const {
  const std::int64_t count = std::ssize(marks);
  std::int32_t drops[longest_piece];
  find_drops({marks, static_cast<int>(job_.width), beyond_.empty() ? nullptr : &beyond_[index_of(piece, target)],
              job_.row_of.empty() ? nullptr : job_.row_of.data(), static_cast<std::uint32_t>(job_.area / job_.width)},
             target, drops);

  // The products are in the order of `DistanceMap::write`'s.
  const Spacing spacing = job_.isotropic() ? Spacing{1, 1} : job_.spacing;
  Square heights[longest_piece + 3 * widest_narrow];
  Square* own = job_.width == 1 ? squares : heights + widest_narrow;
  square_drops(drops, spacing.y, own, count);
  Square across[longest_piece + widest_narrow];
  if (job_.width > 1)
    search_rows(own, static_cast<int>(job_.width), spacing.x, squares, sites != nullptr ? across : nullptr, count);

  Point pixel{0, piece * job_.piece % job_.area / job_.width};
  for (std::int64_t i = 0, height = job_.area / job_.width; i < count && sites != nullptr; ++i) {
    const bool none = squares[i] == no_square<Square>;
    const auto dx = static_cast<std::int32_t>(job_.width == 1 || none ? 0 : across[i]);
    const Site site{static_cast<std::int32_t>(pixel.x + dx), static_cast<std::int32_t>(pixel.y + drops[i + dx])};
    sites[i] = none ? Site{-1, -1} : job_.turned ? Site{site.y, site.x} : site;
    if (++pixel.x == job_.width) pixel = {0, pixel.y + 1 == height ? 0 : pixel.y + 1};
  }
  if (const double unit = job_.spacing.x * job_.spacing.x;
      std::is_floating_point_v<Square> && job_.isotropic() && unit != 1)
    std::transform(squares, squares + count, squares, [=](double square) { return square * unit; });
}

template <class Square>
void Line::solve(std::int64_t first, std::int64_t end) const {
  const bool wants_sites = !job_.nearest.empty();
  const Rows rows(job_.signed_distance ? 4 : 2, std::min(job_.piece, job_.src.size.width) * sizeof(double));
  auto* squares = rows.as<Square>(0);
  auto* sites = rows.as<Site>(1);
  const Rect region = job_.region;
  for (std::int64_t piece = first; piece < end; ++piece) {
    const std::int64_t start = piece * job_.piece;
    const std::int64_t skipped = std::max<std::int64_t>(region.x - start, 0);
    const std::int64_t count = std::min(region.x + region.width - start, job_.piece) - skipped;
    if (count <= 0) continue;
    char room[longest_piece];
    const std::string_view marks = marks_of(piece, room);
    find_nearest(piece, marks, 1, squares, wants_sites ? sites : nullptr);
    if (job_.signed_distance) {
      find_nearest(piece, marks, 0, rows.as<Square>(2), wants_sites ? rows.as<Site>(3) : nullptr);
      take_inside(rows.as<Square>(2), rows.as<Site>(3), squares, wants_sites ? sites : nullptr, std::ssize(marks));
    }
    RowOutputs<Square>(job_, {{start + skipped - region.x, 0, count, 1}, item_})
        .write(0, squares + skipped, sites + skipped);
  }
}

}  // namespace

bool distance_in_pieces(const DistanceMap& given, Call& call) {
  const FlatJob job(given);
  const auto solve = given.isotropic() && has_small_squares(given) ? &Line::solve<std::int32_t> : &Line::solve<double>;
  for_each_image(job, call, [&](std::int64_t item, const Call& own) {
    const Line line(job, item, own);
    parallel_for(own, ceil_div(line.pieces(), pieces_per_task), 8.0 * job.region.width, [&](std::int64_t task) {
      (line.*solve)(task * pieces_per_task, std::min((task + 1) * pieces_per_task, line.pieces()));
    });
  });
  return true;
}

}  // namespace tamis::detail::cpu
