// The general method of both back ends, a line at a time. Each voxel of a line gives a parabola of squared distances,
// and their lower envelope names the nearest of all (Maurer, Qi and Raghavan).
//
// A parabola counts whatever its voxel's kind. That does no harm: if the kind is another, the end of the run that lies
// toward it is at least as near, and those ends are tried too.
#pragma once

#include "ops/volume_distance/runs.hpp"

namespace tamis::detail {

template <class T>
struct Strided {
  T* first;
  std::int64_t step;

  TAMIS_HD T& operator[](std::int64_t i) const { return first[i * step]; }
};

/// `Number` is `std::int64_t` for an isotropic job, which is exact, and else `double`.
template <class Number>
struct Parabola {
  Number height;  ///< Negative for none.
  std::int64_t at;
};

/// One slice of the region, on its way through the passes along y and x.
template <class Number>
class PlaneSolver {
 public:
  /// The nearest voxel of another kind that has the same x. Its y is -1 if there is none.
  struct Found {
    std::int32_t y;
    std::int32_t z;
  };
  using Stack = Strided<Parabola<Number>>;

  /// `flags` and `found` each have a row of `pitch` for every row of src.
  TAMIS_HD PlaneSolver(const VolumeDistanceMap& job, std::int64_t plane, const std::uint8_t* flags, Found* found,
                       std::int64_t pitch)
      : job_(job),
        item_(plane / job.region.depth),
        z_(static_cast<std::int32_t>(job.region.z + plane % job.region.depth)),
        flags_(flags),
        found_(found),
        pitch_(pitch) {}

  /// The stack has room for a column.
  TAMIS_HD void solve_column(std::int64_t x, const Runs& runs, Stack stack) const {
    const Line line{{flags_ + x, pitch_}, new_kind_along_y, job_.src.size().height, job_.spacing.y};
    const auto nearest_z = [&](std::int64_t y) {
      const bool is_own = !job_.signed_distance && (line.flags[y] & site_flag) != 0;
      return is_own ? z_ : runs.row(item_, z_ / Runs::band_depth, y).nearest(x, z_);
    };
    const auto height = [&](std::int64_t y) {
      const std::int32_t z = nearest_z(y);
      return z < 0 ? -1 : VolumeDistanceMap::square<Number>(z - z_, job_.spacing.z);
    };
    solve(line, stack, height, job_.region.y, job_.region.height, [&](std::int64_t y, std::int64_t at, bool ends_run) {
      found_[y * pitch_ + x] = {static_cast<std::int32_t>(at), at < 0 || ends_run ? z_ : nearest_z(at)};
    });
  }

  /// Comes after all the columns, and writes the row's outputs. The stack has room for a row.
  TAMIS_HD void solve_row(std::int64_t y, Stack stack) const {
    const Line line{{flags_ + y * pitch_, 1}, new_kind_along_x, job_.src.size().width, job_.spacing.x};
    const Found* found = found_ + y * pitch_;
    const auto height = [&](std::int64_t x) {
      return found[x].y < 0 ? -1 : job_.square<Number>({x, y, z_}, {x, found[x].y, found[x].z});
    };
    solve(line, stack, height, job_.region.x, job_.region.width, [&](std::int64_t x, std::int64_t at, bool ends_run) {
      const volume::Point nearest =
          at < 0 || ends_run ? volume::Point{at, y, z_} : volume::Point{at, found[at].y, found[at].z};
      job_.write(item_, {x, y, z_}, nearest, job_.signed_distance && (line.flags[x] & site_flag) != 0);
    });
  }

 private:
  struct Line {
    Strided<const std::uint8_t> flags;
    VoxelFlag new_kind;
    std::int64_t count;
    double spacing;

    [[nodiscard]] TAMIS_HD Number value(const Parabola<Number>& parabola, std::int64_t at) const {
      return parabola.height + VolumeDistanceMap::square<Number>(at - parabola.at, spacing);
    }

    /// Whether `b` is nowhere below both its neighbours.
    [[nodiscard]] TAMIS_HD bool hides(Parabola<Number> a, Parabola<Number> b, Parabola<Number> c) const {
      using Product = std::conditional_t<std::is_integral_v<Number>, Int128, double>;
      const auto left = static_cast<Number>(b.at - a.at);
      const auto right = static_cast<Number>(c.at - b.at);
      const Number rise = VolumeDistanceMap::square<Number>(1, spacing) * left * right;
      return Product{b.height - a.height - rise} * right >= Product{c.height - b.height + rise} * left;
    }
  };

  /// For `count` places from `begin`, calls `visit(place, at, ends_run)`. `at` is the place of the lowest parabola
  /// there, or that of the voxel which ends the run if it is as near, or -1.
  template <class Height, class Visit>
  TAMIS_HD void solve(const Line& line, Stack stack, Height height, std::int64_t begin, std::int64_t count,
                      Visit visit) const {
    std::int64_t size = 0;
    for (std::int64_t at = 0; at < line.count; ++at) {
      const Parabola<Number> next{height(at), at};
      if (next.height < 0) continue;
      while (size >= 2 && line.hides(stack[size - 2], stack[size - 1], next)) --size;
      stack[size++] = next;
    }

    std::int64_t lowest = 0;
    std::int64_t run_begin = 0;
    std::int64_t run_end = job_.has_kinds() ? 0 : line.count;
    for (std::int64_t place = begin; place < begin + count; ++place) {
      while (lowest + 1 < size && line.value(stack[lowest + 1], place) <= line.value(stack[lowest], place)) ++lowest;
      while (run_end <= place) {
        run_begin = run_end++;
        while (run_end < line.count && (line.flags[run_end] & line.new_kind) == 0) ++run_end;
      }
      const bool back = run_begin > 0 && (run_end == line.count || place - run_begin < run_end - place);
      const std::int64_t other = back ? run_begin - 1 : run_end;
      const bool ends_run =
          other < line.count && (size == 0 || line.value({0, other}, place) <= line.value(stack[lowest], place));
      visit(place, ends_run ? other : size > 0 ? stack[lowest].at : -1, ends_run);
    }
  }

  const VolumeDistanceMap& job_;
  std::int64_t item_;
  std::int32_t z_;
  const std::uint8_t* flags_;
  Found* found_;
  std::int64_t pitch_;
};

}  // namespace tamis::detail
