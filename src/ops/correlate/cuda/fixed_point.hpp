// Weights as integers in signed base-256 digits, which is what the integer tensor cores multiply.
#pragma once

#include "cuda/divider.hpp"
#include "cuda/lane_types.hpp"
#include "ops/correlate/op.hpp"

namespace tamis::detail::gpu {

TAMIS_HD inline double weight_at(const Correlation& job, int x, int y) {
  return job.separable() ? job.weights.number(x) * job.along_y.number(y) : job.weights.number(x, y);
}

template <class Visit>
void for_each_weight(const Correlation& job, Visit visit) {
  for (int y = 0; y < job.stencil.window.height; ++y) {
    for (int x = 0; x < job.stencil.window.width; ++x) visit(weight_at(job, x, y));
  }
}

struct WeightTotals {
  double sum = 0;
  double magnitude = 0;  ///< The sum of the magnitudes; NaN if a weight is.
  double largest = 0;

  TAMIS_HD static WeightTotals of(double weight) { return {weight, fabs(weight), fabs(weight)}; }
  TAMIS_HD WeightTotals operator+(const WeightTotals& other) const {
    return {sum + other.sum, magnitude + other.magnitude, fmax(largest, other.largest)};
  }
};

struct FixedPoint {
  static constexpr int max_digits = 4;

  int digits = 0;    ///< 0 if the sums would overflow 32 bits.
  int bias = 0;      ///< Makes up for i16 samples being read as unsigned, 32768 too high.
  double scale = 1;  ///< A weight times this, rounded, is its integer.
  Divider divider;

  FixedPoint() = default;

  /// With `by_bytes`, which is for an exact job, the sums are those of one byte of the samples, and the bias is the
  /// high byte's. Float weights get `proven_bits` after the point, if that is not 0.
  TAMIS_HD FixedPoint(const Correlation& job, const WeightTotals& totals, bool by_bytes, int proven_bits = 0) {
    const double reach = greatest_in_lane(by_bytes ? Type::u8 : job.stencil.src.type);
    const std::int64_t divisor = job.divisor < 0 ? -job.divisor : job.divisor;
    if (job.exact()) {
      if (!Divider::holds(totals.magnitude * reach, divisor)) return;
      scale = job.divisor < 0 ? -1 : 1;
      if (job.stencil.src.type == Type::i16)
        bias = static_cast<int>((by_bytes ? INT8_MIN : INT16_MIN) * totals.sum * scale);
      digits = digits_for(totals.largest);
      divider = Divider(static_cast<std::uint32_t>(divisor), job.stencil.rounding);
      return;
    }

    const auto taps = static_cast<double>(job.stencil.window.area());
    const auto unit = [&](int bits) { return static_cast<double>(1 << bits) / static_cast<double>(divisor); };
    const auto holds = [&](int bits) {
      return bits <= 30 && Divider::holds((totals.magnitude * unit(bits) + taps) * reach, 1 << bits);
    };
    int bits = proven_bits != 0 ? proven_bits : bits_for_any_weights(job);
    if (!holds(bits)) return;
    digits = digits_for(totals.largest * unit(bits));
    while (proven_bits == 0 && holds(bits + 1) && digits_for(totals.largest * unit(bits + 1)) == digits)
      ++bits;  // These come free.
    scale = job.divisor < 0 ? -unit(bits) : unit(bits);
    divider = Divider(1U << bits, job.stencil.rounding);
  }

  /// Each weight is off by at most half of 2^-bits, and together they may move the result by 1/32.
  TAMIS_HD static int bits_for_any_weights(const Correlation& job) {
    const double least = 16.0 * static_cast<double>(job.stencil.window.area()) * greatest_in_lane(job.stencil.src.type);
    int bits = 1;
    while (bits < 30 && static_cast<double>(1 << bits) < least) ++bits;
    return bits;
  }

  /// Whether these host weights stay within that on bytes. Only errors of one sign add up there.
  [[nodiscard]] bool is_close_for(const Correlation& job) const {
    double errors[2] = {};
    for_each_weight(job, [&](double weight) {
      const double error = rint(weight * scale) - weight * scale;
      errors[error > 0 ? 1 : 0] += fabs(error);
    });
    return 32 * UINT8_MAX * fmax(errors[0], errors[1]) <= fabs(scale * static_cast<double>(job.divisor));
  }

  /// Digit `place` of a weight's integer, as a byte from -128 to 127.
  [[nodiscard]] TAMIS_HD std::uint32_t digit(double weight, int place) const {
    const auto integer = static_cast<std::uint32_t>(static_cast<int>(rint(weight * scale)));
    return ((integer + 0x8080'8080U) >> 8 * place & 0xff) ^ 0x80;
  }

 private:
  TAMIS_HD static int digits_for(double largest) {
    return largest <= 0x7f ? 1 : largest <= 0x7f7f ? 2 : largest <= 0x7f'7f7f ? 3 : max_digits;
  }
};

}  // namespace tamis::detail::gpu
