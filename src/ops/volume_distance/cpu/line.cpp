// On one row, a voxel's nearest of another kind is just beyond an end of its own run. Limited by two scans, which find
// those ends.
#include <span>
#include <vector>

#include "cpu/processor.hpp"
#include "ops/distance/cpu/outputs.hpp"
#include "ops/volume_distance/cpu/kernels.hpp"
#include "ops/volume_distance/cpu/kinds.hpp"
#include "ops/volume_distance/cpu/methods.hpp"

namespace tamis::detail::cpu {
namespace {

constexpr std::int32_t piece_length = 4096;
/// A voxel that does not exist is this far from any that does, or further.
constexpr std::int32_t far = 2 * longest_side_for_doubles;

constexpr bool starts_run(std::uint8_t flags) { return (flags & new_kind_along_x) != 0; }

/// For each piece, the places just beyond the runs that leave it.
void link_pieces(std::span<const std::uint8_t> flags, std::span<Runs::Ends> pieces) {
  const auto piece = [&](std::size_t i) {
    return flags.subspan(i * piece_length, std::min<std::size_t>(piece_length, flags.size() - i * piece_length));
  };
  const auto place_of = [&](const std::uint8_t& flag) { return static_cast<std::int32_t>(&flag - flags.data()); };
  pieces.front().before = -far;
  pieces.back().after = 2 * far;
  for (std::size_t i = 1, j = pieces.size() - 1; j > 0; ++i, --j) {
    const std::span earlier = piece(i - 1);
    const auto last = std::find_if(earlier.rbegin(), earlier.rend(), starts_run);
    pieces[i].before = last != earlier.rend() ? place_of(*last) - 1 : pieces[i - 1].before;
    const std::span later = piece(j);
    const auto first = std::ranges::find_if(later, starts_run);
    pieces[j - 1].after = first != later.end() ? place_of(*first) : pieces[j].after;
  }
}

/// For `count` voxels from `first`, whose flags these are.
void square_ways(const VolumeDistanceMap& job, const std::uint8_t* flags, std::int32_t first, std::int32_t count,
                 Runs::Ends ends, double* __restrict squares) {
  std::int32_t back[piece_length];
  std::int32_t ahead[piece_length];
  std::int32_t steps_back = first - 1 - ends.before;
  std::int32_t steps_ahead = ends.after - (first + count - 1);
  // A mask, since short runs would defeat the prediction of a branch.
  const auto unless_start = [&](std::int32_t i) { return int{starts_run(flags[i])} - 1; };
  for (std::int32_t i = 0, j = count - 1; j >= 0; ++i, --j) {
    back[i] = steps_back = (steps_back & unless_start(i)) + 1;
    ahead[j] = steps_ahead;
    steps_ahead = (steps_ahead & unless_start(j)) + 1;
  }
  const double spacing = job.isotropic() ? 1 : job.spacing.x;
  const double unit = job.isotropic() ? VolumeDistanceMap::square<double>(1, job.spacing.x) : 1;
  const std::uint8_t zero_flags = job.signed_distance ? 0 : site_flag;
  for (std::int32_t i = 0; i < count; ++i) {
    const std::int32_t steps = std::min(back[i], ahead[i]) * int{(flags[i] & zero_flags) == 0};
    const double length = steps * spacing;
    squares[i] = length * length * unit + (steps < far ? 0 : far_square<double>);
  }
  sign_squares(flags, job.signed_distance ? site_flag : 0, squares, count);
}

}  // namespace

bool distance_along_line(const VolumeDistanceMap& given, Call& call) {
  const VolumeDistanceMap job = given.src.depth > 1 ? given.with_x_and_z_swapped() : given;
  const std::int64_t width = job.src.size().width;
  const std::int64_t batch = job.src.front.batch;
  const std::int64_t pieces = ceil_div(width, piece_length);
  auto* flags = call.scratch<std::uint8_t>(batch * width);
  auto* ends = call.scratch<Runs::Ends>(batch * pieces);

  VolumeDistanceMap with_kinds = job;
  with_kinds.signed_distance = true;  // Or else the flags would not say where runs start.
  parallel_for(call, batch, 1.0 * batch * width, [&](std::int64_t item) {
    flag_row(with_kinds, item, 0, 0, flags + item * width);
    link_pieces(std::span(flags + item * width, width), std::span(ends + item * pieces, pieces));
  });

  const DistanceMap rows = outputs_of(job, job.distance.front, job.squared.front);
  parallel_for(call, batch * pieces, 6.0 * batch * width, [&](std::int64_t index) {
    const std::int64_t item = index / pieces;
    const std::int64_t first = index % pieces * piece_length;
    const std::int64_t begin = std::max(first, job.region.x);
    const std::int64_t end = std::min(first + piece_length, job.region.x + job.region.width);
    if (begin >= end) return;
    double squares[piece_length + overrun / sizeof(double)];
    at_full_speed([&] {
      square_ways(job, flags + item * width + first, static_cast<std::int32_t>(first),
                  static_cast<std::int32_t>(std::min<std::int64_t>(piece_length, width - first)), ends[index], squares);
    });
    const RowOutputs<double> outputs(rows, {{begin - job.region.x, 0, end - begin, 1}, item});
    outputs.write(0, squares + (begin - first), nullptr);
  });
  return true;
}

}  // namespace tamis::detail::cpu
