// An image of one row or one column, where the nearest site is the last one before or the first one after. It works in
// pieces, and keeps only a few numbers for each.
#include <algorithm>
#include <array>
#include <string_view>
#include <utility>

#include "cpu/range.hpp"
#include "ops/distance/cpu/methods.hpp"
#include "ops/distance/cpu/outputs.hpp"

namespace tamis::detail::cpu {
namespace {

constexpr std::int64_t piece_length = 2048;
constexpr std::int64_t pieces_per_task = 32;

/// A gap of this or more stands for none.
constexpr std::uint32_t no_gap = 1U << 31;

/// The gaps from the pixels just outside a piece to the nearest targets further out.
struct Beyond {
  std::uint32_t before = no_gap;
  std::uint32_t after = no_gap;
};

/// The step from each pixel of a piece to the nearest whose mark is `target`, or INT32_MIN. The earlier wins a tie.
void find_steps(std::string_view marks, char target, Beyond beyond, std::int32_t* steps) {
  std::uint32_t gaps[2][piece_length];
  const std::int64_t count = std::ssize(marks);
  for (std::int64_t i = 0, j = count - 1; i < count; ++i, --j) {
    gaps[0][i] = beyond.before = (beyond.before + 1) & (marks[i] == target ? 0 : ~0U);
    gaps[1][j] = beyond.after = (beyond.after + 1) & (marks[j] == target ? 0 : ~0U);
  }
  std::transform(gaps[0], gaps[0] + count, gaps[1], steps, [](std::uint32_t before, std::uint32_t after) {
    return static_cast<std::int32_t>((before & after) >= no_gap ? no_gap : before <= after ? -before : after);
  });
}

/// One image of a job whose images are one row high.
class Line {
 public:
  /// If `upright`, the row stands for a column.
  Line(const DistanceMap& job, std::int64_t item, bool upright, const Call& call);

  [[nodiscard]] std::int64_t pieces() const { return std::ssize(beyond_); }
  /// Writes the region's part of a piece. `rows` are two of a piece's doubles.
  void solve(std::int64_t piece, const Rows& rows) const;

 private:
  /// A byte for each pixel of a piece, in `room`: 1 for a site, else 0.
  std::string_view marks_of(std::int64_t piece, char* room) const;

  const DistanceMap& job_;
  std::int64_t item_;
  bool upright_;
  std::vector<std::array<Beyond, 2>> beyond_;  // For each piece and mark.
};

std::string_view Line::marks_of(std::int64_t piece, char* room) const {
  const std::int64_t count = std::min(piece_length, job_.src.size.width - piece * piece_length);
  dispatch(job_.src.type, [&]<class T>() {
    const T* samples = job_.src.row<T>(0, item_) + piece * piece_length;
    std::transform(samples, samples + count, room, RangeTest<T>(job_.sites));
  });
  return {room, room + count};
}

Line::Line(const DistanceMap& job, std::int64_t item, bool upright, const Call& call)
    : job_(job), item_(item), upright_(upright), beyond_(ceil_div(job.src.size.width, piece_length)) {
  const int least_mark = job.signed_distance ? 0 : 1;
  // Each piece tells its neighbours of its own targets, and then those that have none pass on what they were told.
  parallel_for(call, pieces() > 1 ? pieces() : 0, static_cast<double>(job.src.size.width), [&](std::int64_t piece) {
    char room[piece_length];
    const std::string_view marks = marks_of(piece, room);
    for (int mark = least_mark; mark < 2; ++mark) {
      const std::size_t first = marks.find(static_cast<char>(mark));
      if (first == std::string_view::npos) continue;
      if (piece > 0) beyond_[piece - 1][mark].after = first;
      if (piece + 1 < pieces())
        beyond_[piece + 1][mark].before = marks.size() - 1 - marks.rfind(static_cast<char>(mark));
    }
  });
  const auto pass_on = [](std::uint32_t from, std::uint32_t& to) {
    if (to == no_gap && from != no_gap) to = from + piece_length;
  };
  for (int mark = least_mark; mark < 2; ++mark) {
    for (std::int64_t i = 1, j = pieces() - 2; j >= 0; ++i, --j) {
      pass_on(beyond_[i - 1][mark].before, beyond_[i][mark].before);
      pass_on(beyond_[j + 1][mark].after, beyond_[j][mark].after);
    }
  }
}

void Line::solve(std::int64_t piece, const Rows& rows) const {
  const Rect region = job_.region;
  const std::int64_t start = piece * piece_length;
  const std::int64_t skipped = std::max<std::int64_t>(region.x - start, 0);
  const std::int64_t count = std::min(region.x + region.width - start, piece_length) - skipped;
  if (count <= 0) return;
  char room[piece_length];
  const std::string_view marks = marks_of(piece, room);
  std::int32_t found[2][piece_length];
  find_steps(marks, 1, beyond_[piece][1], found[1]);
  if (job_.signed_distance) {
    find_steps(marks, 0, beyond_[piece][0], found[0]);
    std::transform(found[0], found[0] + marks.size(), found[1], found[1], std::plus{});  // One of the two is 0.
  }
  const std::int32_t* steps = found[1] + skipped;

  // The products are in the order of `DistanceMap::write`'s.
  auto* squares = rows.as<double>(0);
  const double spacing = job_.isotropic() ? 1 : job_.spacing.x;
  const double unit = job_.isotropic() ? job_.spacing.x * job_.spacing.x : 1;
  std::transform(steps, steps + count, squares, [=](double step) {
    return step == INT32_MIN ? HUGE_VAL : (step * spacing) * (step * spacing) * unit;
  });
  for (std::int64_t i = 0; i < count && job_.signed_distance; ++i) squares[i] *= 1 - 2 * marks[skipped + i];
  auto* sites = rows.as<Site>(1);
  for (std::int64_t i = 0; i < count && !job_.nearest.empty(); ++i) {
    const auto place = static_cast<std::int32_t>(start + skipped + i + steps[i]);
    sites[i] = place < 0 ? Site{-1, -1} : upright_ ? Site{0, place} : Site{place, 0};
  }
  RowOutputs<double>(job_, {{start + skipped - region.x, 0, count, 1}, item_}).write(0, squares, sites);
}

/// For images of one packed column.
DistanceMap laid_flat(DistanceMap job) {
  std::swap(job.src.size.width, job.src.size.height);
  for (View* output : {&job.distance, &job.squared, &job.nearest}) std::swap(output->size.width, output->size.height);
  job.region = {job.region.y, 0, job.region.height, 1};
  job.spacing = {job.spacing.y, job.spacing.x};
  return job;
}

}  // namespace

bool distance_along_a_line(const DistanceMap& given, Call& call) {
  const bool upright = given.src.size.height > 1;
  const DistanceMap job = upright ? laid_flat(given) : given;
  for_each_image(job, call, [&](std::int64_t item, const Call& own) {
    const Line line(job, item, upright, own);
    parallel_for(own, ceil_div(line.pieces(), pieces_per_task), 8.0 * job.region.width, [&](std::int64_t task) {
      const Rows rows(2, std::min(piece_length, job.src.size.width) * sizeof(double));
      const std::int64_t end = std::min((task + 1) * pieces_per_task, line.pieces());
      for (std::int64_t piece = task * pieces_per_task; piece < end; ++piece) line.solve(piece, rows);
    });
  });
  return true;
}

}  // namespace tamis::detail::cpu
