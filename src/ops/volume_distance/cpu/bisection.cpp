// Each thread takes a few slices at a time, and lowers their squares down the columns and then, transposed, along the
// rows. Limited by additions and minima; their number grows with the distances, but slowly.
#include "cpu/epilogue.hpp"
#include "cpu/transpose.hpp"
#include "ops/distance/cpu/outputs.hpp"
#include "ops/volume_distance/cpu/kernels.hpp"
#include "ops/volume_distance/cpu/kinds.hpp"
#include "ops/volume_distance/cpu/methods.hpp"

namespace tamis::detail::cpu {
namespace {

/// The rows that are transposed together. They fill the widest vector.
constexpr std::int64_t rows_in_strip = 16;

/// Up to this side, three squared sides are less than `far_square`.
constexpr std::int64_t longest_side_for_ints = 18'000;

/// How many slices a thread takes at a time, so that low ones too fill their strips.
std::int64_t slices_in_slab(const VolumeDistanceMap& job) {
  return job.region.height >= 4 * rows_in_strip ? 1 : ceil_div(4 * rows_in_strip, job.src.size().height);
}

template <class Square>
class SlabSolver {
 public:
  SlabSolver(const VolumeDistanceMap& job, const Runs& runs)
      : job_(job),
        runs_(runs),
        size_(job.src.front.size),
        squares_(slices_in_slab(job) * size_.height, size_.width * sizeof(Square)),
        flags_(slices_in_slab(job) * size_.height, size_.width),
        tracked_rows_(job.nearest.empty() ? 0 : slices_in_slab(job) * size_.height),
        from_x_(tracked_rows_, size_.width * sizeof(Square)),
        from_y_(tracked_rows_, size_.width * sizeof(Square)),
        from_z_(tracked_rows_, size_.width * sizeof(std::int32_t)),
        turned_(tracks() ? 3 : 2, size_.width * rows_in_strip * sizeof(Square)),
        spacing_(job.isotropic() ? volume::Spacing{1, 1, 1} : job.spacing),
        along_y_(size_.height, spacing_.y),
        along_x_(size_.width, spacing_.x) {}

  void solve(std::int64_t first_plane, std::int64_t planes) {
    // The choice among equally near voxels must not depend on which slabs a thread had before.
    if (tracks()) along_y_.strips_to_bisect = along_x_.strips_to_bisect = 0;
    for (std::int64_t i = 0; i < planes; ++i) lower_down_columns(first_plane + i, i * size_.height);
    const std::int64_t end = (planes - 1) * size_.height + job_.region.y + job_.region.height;
    for (std::int64_t row = job_.region.y; row < end; row += rows_in_strip)
      lower_along_rows(row, std::min(rows_in_strip, end - row));
    for (std::int64_t i = 0; i < planes; ++i) write(first_plane + i, i * size_.height);
  }

 private:
  [[nodiscard]] bool tracks() const { return tracked_rows_ > 0; }
  [[nodiscard]] std::int64_t square_stride() const { return Rows::stride_for(size_.width * sizeof(Square)); }
  [[nodiscard]] std::int64_t flag_stride() const { return Rows::stride_for(size_.width); }

  /// `top` is the slice's first row in the slab.
  void lower_down_columns(std::int64_t plane, std::int64_t top) {
    const std::int64_t item = plane / job_.region.depth;
    const auto z = static_cast<std::int32_t>(job_.region.z + plane % job_.region.depth);
    for (std::int64_t y = 0; y < size_.height; ++y) {
      auto* flags = flags_.as<std::uint8_t>(top + y);
      flag_row(job_, item, y, z, flags);
      const Runs::Row runs = runs_.row(item, z / Runs::band_depth, y);
      const std::uint8_t zero_flags = job_.signed_distance ? 0 : site_flag;
      square_runs(runs, z, spacing_.z, flags, zero_flags, squares_.as<Square>(top + y), size_.width);
      if (tracks()) place_runs(runs, z, flags, zero_flags, from_z_.as<std::int32_t>(top + y), size_.width);
    }
    const SquareRows<Square> rows{squares_.as<Square>(top),
                                  square_stride() / std::int64_t{sizeof(Square)},
                                  flags_.as<std::uint8_t>(top),
                                  flag_stride(),
                                  size_.width,
                                  tracks() ? from_y_.as<Square>(top) : nullptr};
    lower_columns(along_y_, rows, job_.has_kinds() ? new_kind_along_y : 0);
  }

  void lower_along_rows(std::int64_t top, std::int64_t count) {
    constexpr std::int64_t pitch = rows_in_strip * sizeof(Square);
    transpose({squares_[top], square_stride(), turned_[0], pitch, count, size_.width, sizeof(Square)});
    if (job_.has_kinds()) transpose({flags_[top], flag_stride(), turned_[1], rows_in_strip, count, size_.width, 1});
    const SquareRows<Square> rows{turned_.as<Square>(0), rows_in_strip, turned_.as<std::uint8_t>(1),
                                  rows_in_strip,         count,         tracks() ? turned_.as<Square>(2) : nullptr};
    lower_columns(along_x_, rows, job_.has_kinds() ? new_kind_along_x : 0);
    transpose({turned_[0], pitch, squares_[top], square_stride(), size_.width, count, sizeof(Square)});
    if (tracks()) transpose({turned_[2], pitch, from_x_[top], square_stride(), size_.width, count, sizeof(Square)});
  }

  void write(std::int64_t plane, std::int64_t top) const {
    const volume::Cuboid& region = job_.region;
    const auto slices = [&](const volume::View& output) {
      return output.empty() ? View{} : output.slices(plane / region.depth);
    };
    const DistanceMap images = outputs_of(job_, slices(job_.distance), slices(job_.squared));
    const RowOutputs<Square> outputs(images, {{0, 0, region.width, region.height}, plane % region.depth});
    if (!std::is_integral_v<Square> && job_.isotropic()) scale_steps(top + region.y);
    if (tracks()) write_nearest(plane, top, slices(job_.nearest), largest_square<Square>(images));
    for (std::int64_t y = 0; y < region.height; ++y) {
      Square* squares = squares_.as<Square>(top + region.y + y) + region.x;
      sign_squares(flags_.as<std::uint8_t>(top + region.y + y) + region.x, job_.signed_distance ? site_flag : 0,
                   squares, region.width);
      outputs.write(y, squares, nullptr);
    }
  }

  /// The outputs take doubles for areas.
  void scale_steps(std::int64_t top) const {
    const auto unit = VolumeDistanceMap::square<Square>(1, job_.spacing.x);
    for (std::int64_t y = top; y < top + job_.region.height && unit != 1; ++y) {
      for (Square& square : std::span(squares_.as<Square>(y), size_.width)) square *= unit;
    }
  }

  /// A voxel whose square is above `largest` has none.
  void write_nearest(std::int64_t plane, std::int64_t top, const View& slices, Square largest) const {
    const volume::Cuboid& region = job_.region;
    const RowWriter writer(slices, slices.channels, {{0, 0, region.width, region.height}, plane % region.depth});
    const auto z = static_cast<std::int32_t>(region.z + plane % region.depth);
    for (std::int64_t row = 0; row < region.height; ++row) {
      trace_row(top, static_cast<std::int32_t>(region.y + row), z, largest, turned_.as<std::int32_t>());
      if (slices.type == Type::i32) {
        writer.write(row, turned_[0]);
        continue;
      }
      writer.write_from(
          row, [&](std::byte* out) { convert_row(Type::i32, turned_[0], slices.type, out, writer.samples()); });
    }
  }

  /// Follows each voxel's square back through the passes, to the channels of `nearest`. It overruns them by one.
  void trace_row(std::int64_t top, std::int32_t y, std::int32_t z, Square largest, std::int32_t* __restrict out) const {
    const Square* squares = squares_.as<Square>(top + y);
    const Square* from_x = from_x_.as<Square>(top + y);
    const Square* from_y = from_y_.as<Square>(top + y);
    const int channels = job_.nearest.front.channels;
    const int y_channel = job_.channels[1];
    for (std::int64_t x = job_.region.x; x < job_.region.x + job_.region.width; ++x, out += channels) {
      if (squares[x] >= far_square<Square> || squares[x] > largest) {
        std::fill_n(out, 3, -1);
        continue;
      }
      const auto column = static_cast<std::int32_t>(from_x[x]);
      const std::int32_t row = column < 0 ? ~y : static_cast<std::int32_t>(from_y[column]);
      out[0] = column < 0 ? ~column : column;
      out[y_channel] = row < 0 ? ~row : row;
      out[3 - y_channel] = row < 0 ? z : from_z_.as<std::int32_t>(top + row)[column];
    }
  }

  const VolumeDistanceMap& job_;
  const Runs& runs_;
  Size size_;
  Rows squares_;
  Rows flags_;
  std::int64_t tracked_rows_;
  Rows from_x_;  // Where each pass took a voxel's square from. See `SquareRows::sources`.
  Rows from_y_;
  Rows from_z_;
  Rows turned_;              // A strip's squares, flags and sources. Afterwards, a row of `nearest`.
  volume::Spacing spacing_;  // That of the passes, which count steps if they can.
  ColumnPass<Square> along_y_;
  ColumnPass<Square> along_x_;
};

template <class Square>
void solve_planes(const VolumeDistanceMap& job, const Runs& runs, std::int64_t first, std::int64_t count) {
  SlabSolver<Square> solver(job, runs);
  const std::int64_t slab = slices_in_slab(job);
  for (std::int64_t done = 0; done < count; done += slab) solver.solve(first + done, std::min(slab, count - done));
}

}  // namespace

bool distance_by_bisection(const VolumeDistanceMap& job, Call& call) {
  const Runs runs = find_runs(job, call);
  const bool in_ints = job.isotropic() && std::max(job.src.size().width, job.src.depth) <= longest_side_for_ints;
  const auto solve = in_ints ? solve_planes<std::int32_t> : solve_planes<double>;
  const auto [width, height] = job.src.front.size;
  const std::int64_t row_bytes =
      (job.nearest.empty() ? 1 : 4) * Rows::stride_for(width * (in_ints ? 4 : 8)) + Rows::stride_for(width);
  for_each_run_of_planes(job, call, slices_in_slab(job), (slices_in_slab(job) * height + 3 * rows_in_strip) * row_bytes,
                         std::bind_front(solve, std::cref(job), std::cref(runs)));
  return true;
}

}  // namespace tamis::detail::cpu
