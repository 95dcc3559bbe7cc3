// Samples of any type as numbers, one at a time: for general methods that both back ends compile.
#pragma once

#include "core/depth.hpp"
#include "core/steps/step.hpp"

namespace tamis::detail {

/// `load_number`, compiled once.
[[gnu::noinline]] TAMIS_HD inline double number_at(Type type, const std::byte* sample) {
  return load_number(type, sample);
}

/// A sample of the endless image that a border makes of `image`.
[[gnu::noinline]] TAMIS_HD inline double number_at(const ConstView& image, Place at, Border border,
                                                   double border_value) {
  const std::int64_t x = border_index(at.x, image.size.width, border);
  const std::int64_t y = border_index(at.y, image.size.height, border);
  if (x < 0 || y < 0) return border_value;
  const std::byte* row =
      static_cast<const std::byte*>(image.data) + y * image.row_stride + at.item * image.batch_stride;
  return number_at(image.type, row + (x * image.channels + at.channel) * bytes_of(image.type));
}

/// The same for a stencil's src, with `at` counted from the first cell of the first window.
TAMIS_HD inline double number_under(const Stencil& stencil, Place at) {
  return number_at(stencil.src, {at.x + stencil.origin.x, at.y + stencil.origin.y, at.item, at.channel}, stencil.border,
                   stencil.border_value);
}

[[gnu::noinline]] TAMIS_HD inline void set_number_at(const View& image, Place at, double value, Rounding rounding) {
  std::byte* row = static_cast<std::byte*>(image.data) + at.y * image.row_stride + at.item * image.batch_stride;
  store_number(image.type, row + (at.x * image.channels + at.channel) * bytes_of(image.type), value, rounding);
}

/// The samples of `size` pixels in each of a stencil's images. Their channels take the place of slices.
inline Lattice samples_of(const Stencil& stencil, Size size) {
  return {size.width, size.height, stencil.channels, stencil.dst.batch};
}

constexpr Place place_of(Voxel sample) { return {sample.x, sample.y, sample.item, static_cast<int>(sample.z)}; }

/// Writes `formula(place)` to each sample of dst. `cycles` is a guess at one's.
template <class Processor, class Formula>
void write_each(Processor& processor, const Stencil& stencil, double cycles, const Formula& formula) {
  const View dst = stencil.dst;
  const Rounding rounding = stencil.rounding;
  const auto step = [=] TAMIS_HD(Voxel sample, std::int64_t) {
    set_number_at(dst, place_of(sample), formula(place_of(sample)), rounding);
  };
  processor.each(samples_of(stencil, dst.size), step, cycles);
}

}  // namespace tamis::detail
