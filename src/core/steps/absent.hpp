// Missing samples among floats or doubles, for filters that compute with those whatever the samples' type.
#pragma once

#include "core/absence.hpp"
#include "core/steps/numbers.hpp"

namespace tamis::detail {

/// Takes the place of a sample that does not count. NaN cannot, since beside a sentinel it is an ordinary sample. Its
/// difference from any other finite number is finite too, and has an infinite square.
template <class Value>
inline constexpr Value absent = std::is_same_v<Value, float> ? 0x1.9e3778p100 : 0x1.9e3779b97f4a7p900;

TAMIS_HD inline bool is_missing_at(Type type, const std::byte* sample, const MissingTest& is_missing) {
  return is_missing && is_missing.of_bits(bits_at(volume::ConstView{{sample, type}, 1}, Voxel{}));
}

/// The sample at this address, or `absent`.
template <class Value>
TAMIS_HD Value number_or_absent(Type type, const std::byte* sample, const MissingTest& is_missing) {
  return is_missing_at(type, sample, is_missing) ? absent<Value> : static_cast<Value>(number_at(type, sample));
}

/// The same for the cells that a `constant` or `ignore` border has outside the image.
template <class Value>
TAMIS_HD Value outside_or_absent(bool ignores, double border_value, const MissingTest& is_missing) {
  return ignores || is_missing.of_number(border_value) ? absent<Value> : static_cast<Value>(border_value);
}

TAMIS_HD inline const std::byte* address_of(const ConstView& image, Place at) {
  return pixel_at<std::byte>(volume::ConstView{image, 1}, {0, at.y, 0, at.item}) +
         (at.x * image.channels + at.channel) * bytes_of(image.type);
}

TAMIS_HD inline void set_bits_at(const View& image, Place at, std::uint64_t bits) {
  set_bits_at(volume::View{image, 1}, Voxel{at.x, at.y, 0, at.item}, bits, at.channel);
}

/// Whether `value`, a sample of `type` as a double, can stand for no other sample.
inline bool double_identifies(Type type, double value) {
  return !is_wide_integer(type) || !(std::abs(value) >= 0x1p53);
}

}  // namespace tamis::detail
