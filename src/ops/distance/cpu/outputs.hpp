// From rows of squared distances to a job's outputs.
#pragma once

#include <algorithm>

#include "cpu/row_writer.hpp"
#include "ops/distance/cpu/kernels.hpp"

namespace tamis::detail::cpu {

/// Writes as `DistanceMap::write` does, a row at a time.
///
/// A `Square` is a double, or with equal spacings an `int32_t` that counts in pixels. It is negative inside a signed
/// map, and `no_square` where there is no site.
template <class Square>
class RowOutputs {
 public:
  /// `tile` is a part of the outputs.
  RowOutputs(const DistanceMap& job, const ThreadTile& tile);

  /// `sites` are read only if the job wants them. It leaves rubbish in both rows, and overruns them.
  void write(std::int64_t y, Square* squares, Site* sites) const;

 private:
  void write_numbers(const RowWriter& writer, Type type, bool root, std::int64_t y, const Square* squares) const;
  void write_sites(std::int64_t y, const Square* squares, Site* sites) const;

  const DistanceMap& job_;
  std::int64_t width_;
  Square largest_;
  RowWriter distance_;
  RowWriter squared_;
  RowWriter nearest_;
};

/// For a signed map: where the search among the other pixels found a distance, it takes the place of a site's 0.
/// `sites` may be null.
template <class Square>
void take_inside(const Square* inner_squares, const Site* inner_sites, Square* squares, Site* sites,
                 std::int64_t count) {
  for (std::int64_t x = 0; x < count && sites != nullptr; ++x)
    sites[x] = (inner_squares[x] != 0 ? inner_sites : sites)[x];
  std::transform(squares, squares + count, inner_squares, squares, std::minus{});
}

/// The largest square that lies within the job's `max_distance`. It is below `no_square`.
template <class Square>
Square largest_square(const DistanceMap& job);

}  // namespace tamis::detail::cpu
