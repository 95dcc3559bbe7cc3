#include "ops/distance/cpu/outputs.hpp"

#include <algorithm>

#include "cpu/epilogue.hpp"

namespace tamis::detail::cpu {
namespace {

/// The area that a `Square` of 1 stands for.
template <class Square>
double unit_of(const DistanceMap& job) {
  return std::is_integral_v<Square> ? job.spacing.x * job.spacing.x : 1;
}

}  // namespace

template <class Square>
Square largest_square(const DistanceMap& job) {
  // Numbers that are not negative are in the order of their bits.
  Key<Square> low = 0;
  Key<Square> high = bits_as<Key<Square>>(no_square<Square>) - 1;
  if (job.max_distance == HUGE_VAL) return bits_as<Square>(high);
  while (low < high) {
    const Key<Square> middle = high - (high - low) / 2;
    std::sqrt(bits_as<Square>(middle) * unit_of<Square>(job)) <= job.max_distance ? low = middle : high = middle - 1;
  }
  return bits_as<Square>(low);
}

template <class Square>
RowOutputs<Square>::RowOutputs(const DistanceMap& job, const ThreadTile& tile)
    : job_(job),
      width_(tile.width),
      largest_(largest_square<Square>(job)),
      distance_(job.distance, 1, tile),
      squared_(job.squared, 1, tile),
      nearest_(job.nearest, 2, tile) {}

template <class Square>
void RowOutputs<Square>::write(std::int64_t y, Square* squares, Site* sites) const {
  if (!job_.nearest.empty()) write_sites(y, squares, sites);
  if (!job_.squared.empty()) write_numbers(squared_, job_.squared.type, false, y, squares);
  if (job_.distance.empty()) return;
  const Type type = job_.distance.type;
  if constexpr (std::is_integral_v<Square>) {
    if (!is_float(type) && job_.spacing.x == 1) {
      take_whole_roots(squares, largest_, job_.rounding, width_);
      return distance_.write_from(y, [&](std::byte* out) { convert_row(Type::f32, squares, type, out, width_); });
    }
  }
  if (type != Type::f32) return write_numbers(distance_, type, true, y, squares);
  take_roots(squares, largest_, unit_of<Square>(job_), width_);
  distance_.write(y, reinterpret_cast<const std::byte*>(squares));
}

template <class Square>
void RowOutputs<Square>::write_numbers(const RowWriter& writer, Type type, bool root, std::int64_t y,
                                       const Square* squares) const {
  writer.write_from(y, [&](std::byte* out) {
    for (std::int64_t x = 0; x < width_; x += stretch) {
      const std::int64_t count = std::min(stretch, width_ - x);
      double values[stretch];
      widen_squares(squares + x, largest_, unit_of<Square>(job_), root, values, count);
      convert_row(Type::f64, values, type, out + x * size_of(type), count, job_.rounding);
    }
  });
}

template <class Square>
void RowOutputs<Square>::write_sites(std::int64_t y, const Square* squares, Site* sites) const {
  for (std::int64_t x = 0; x < width_ && job_.max_distance != HUGE_VAL; ++x) {
    if (std::abs(squares[x]) > largest_) sites[x] = {-1, -1};
  }
  if (job_.nearest.type == Type::i32) return nearest_.write(y, reinterpret_cast<const std::byte*>(sites));
  nearest_.write_from(y, [&](std::byte* out) { convert_row(Type::i32, sites, Type::i16, out, 2 * width_); });
}

template class RowOutputs<std::int32_t>;
template class RowOutputs<double>;
template std::int32_t largest_square(const DistanceMap&);
template double largest_square(const DistanceMap&);

}  // namespace tamis::detail::cpu
