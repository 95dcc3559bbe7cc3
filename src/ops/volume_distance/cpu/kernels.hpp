// Squared distances down many columns at once.
#pragma once

#include <vector>

#include "cpu/buffer.hpp"
#include "ops/volume_distance/runs.hpp"

namespace tamis::detail::cpu {

/// Stands for no voxel in reach. A `Square` is a double, or for an isotropic job an `int32_t` that counts in voxels.
template <class Square>
inline constexpr Square far_square = 1 << 30;
template <>
inline constexpr double far_square<double> = HUGE_VAL;

/// The squares of the distances along z from one row of slice `z`. A voxel whose flags have a bit of `zero_flags` gets
/// 0.
template <class Square>
void square_runs(const Runs::Row& row, std::int32_t z, double spacing, const std::uint8_t* flags,
                 std::uint8_t zero_flags, Square* squares, std::int64_t count);

/// The slices that those distances lead to.
void place_runs(const Runs::Row& row, std::int32_t z, const std::uint8_t* flags, std::uint8_t zero_flags,
                std::int32_t* slices, std::int64_t count);

/// Readies squares for `RowOutputs`. That of a voxel whose flags have a bit of `negative_flags` is negated.
template <class Square>
void sign_squares(const std::uint8_t* flags, std::uint8_t negative_flags, Square* squares, std::int64_t count);

/// The working memory for columns of one length and spacing.
template <class Square>
struct ColumnPass {
  /// The rows that are solved together, between two whose answers are known.
  static constexpr int group = 8;

  ColumnPass(std::int64_t length, double spacing)
      : length(length),
        spacing(spacing),
        candidates(1, length * cache_line),
        places(length),
        bounds(ceil_div(length, group) + 1) {
    for (std::int64_t steps = -length - group; steps <= length + group; ++steps)
      squares.push_back(VolumeDistanceMap::square<Square>(steps, spacing));
  }

  /// The first and the last of the candidates that are nearest to some lane of a row.
  struct Bounds {
    int first;
    int last;
  };

  std::int64_t length;
  double spacing;
  std::vector<Square> squares;  ///< Of every number of steps, with that of 0 in the middle.
  Rows candidates;              ///< A vector from each row that has a square which is not far.
  std::vector<int> places;      ///< Which rows those are.
  std::vector<Bounds> bounds;   ///< For the first row of each group.
  int strips_to_bisect = 0;     ///< Before a search is tried again.
};

/// Rows of squares, and of their voxels' flags. Strides are in elements.
template <class Square>
struct SquareRows {
  Square* squares;
  std::int64_t stride;
  const std::uint8_t* flags;
  std::int64_t flag_stride;
  std::int64_t width;
  /// Null, or laid out as the squares are. Each gets the row whose square it took, or -1 less the one that ends its
  /// run.
  Square* sources = nullptr;
};

/// Lowers each square to the least, over its column, of a square plus that of the way there; and, unless `new_kind` is
/// 0, to that of the way to the end of its run. It overruns the rows.
template <class Square>
void lower_columns(ColumnPass<Square>& pass, const SquareRows<Square>& rows, std::uint8_t new_kind);

}  // namespace tamis::detail::cpu
