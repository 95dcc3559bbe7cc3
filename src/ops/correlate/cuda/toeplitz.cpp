// Separable kernels on bytes as whole numbers, for the tensor cores of cuda/toeplitz.cu: small ones exactly, and blurs
// in fixed point if that stays within the 1/32 that float weights may add.
#include "cuda/toeplitz.hpp"

#include "ops/correlate/cuda/methods.hpp"
#include "ops/correlate/cuda/sum_lanes.hpp"

namespace tamis::detail::gpu {
namespace {

std::optional<WholeFactor> exact_factor(const Cells& factor, int most_in_all) {
  WholeFactor whole;
  for (int k = 0; k < factor.width; ++k) {
    const int weight = factor.at<std::int32_t>(k);
    if (weight < 0 || weight > std::min(most_in_all, 255)) return {};
    most_in_all -= weight;
    whole.taps[k] = static_cast<std::uint16_t>(weight);
  }
  return whole;
}

struct Rounded {
  WholeFactor whole;
  double error = 0;  ///< The most that it can move a result.
};

/// The factor over its sum. Its running sums are rounded, so the taps add up exactly, and a flat image stays flat.
Rounded rounded_factor(const Cells& factor) {
  double total = 0;
  double largest = 0;
  factor.for_each_number([&](double weight) { total += weight, largest = std::max(largest, weight); });
  Rounded result;
  int& shift = result.whole.shift;
  while (std::ldexp(largest / total, 17 + shift) < UINT16_MAX) ++shift;
  const double unit = std::ldexp(1 / total, 16 + shift);
  double so_far = 0;
  for (int k = 0; k < factor.width; ++k) {
    const double exact = factor.number(k) * unit;
    const double tap = std::min<double>(std::rint(so_far + exact) - std::rint(so_far), UINT16_MAX);
    so_far += exact;
    result.whole.taps[k] = static_cast<std::uint16_t>(tap);
    result.error += tap == UINT16_MAX ? HUGE_VAL : std::ldexp(std::abs(tap - exact), -16 - shift) * 255 / 2;
  }
  return result;
}

/// Where in its window each output's sample of the epilogue's other image is, if that is src itself.
std::optional<Point> centre_of(const Stencil& stencil) {
  const ConstView& src = stencil.src;
  const ConstView& other = stencil.epilogue.other;
  const Point centre{stencil.window.width / 2, stencil.window.height / 2};
  const std::ptrdiff_t offset =
      (stencil.origin.y + centre.y) * src.row_stride + (stencil.origin.x + centre.x) * src.pixel_bytes();
  const bool same = other.type == src.type && other.row_stride == src.row_stride &&
                    other.batch_stride == src.batch_stride &&
                    other.data == advanced(static_cast<const std::byte*>(src.data), offset);
  const bool within = lies_within(stencil.origin.x + centre.x, other.size.width, src.size.width) &&
                      lies_within(stencil.origin.y + centre.y, other.size.height, src.size.height);
  return same && within ? std::optional(centre) : std::nullopt;
}

}  // namespace

bool correlate_by_toeplitz(const Correlation& job, Call& call) {
  const Stencil& stencil = job.stencil;
  if (job.exact()) {
    const std::optional<WholeFactor> x = exact_factor(job.weights, 257);
    const std::optional<WholeFactor> y = exact_factor(job.along_y, INT32_MAX);
    return x && y && job.divisor > 0 && sum_by_toeplitz(stencil, sum_lanes(job), *x, *y, job.divisor, call);
  }
  const Epilogue& epilogue = stencil.epilogue;
  const bool sharpens = epilogue.kind == Epilogue::Kind::sharpen && epilogue.term == 0 && stencil.result == Type::f32;
  const std::optional<Point> centre = sharpens ? centre_of(stencil) : std::nullopt;
  const Lanes lanes = sum_lanes(job);
  const bool in_bytes = centre ? stencil.src.type == Type::u8 && stencil.dst.type == Type::u8
                               : stencil.has_plain_store() && lanes.in == Type::u8 && lanes.out == Type::u8;
  if (!in_bytes || !is_blur(job)) return false;
  const Rounded x = rounded_factor(job.weights);
  const Rounded y = rounded_factor(job.along_y);
  constexpr double of_the_gain = 255e-6;  // See `is_blur`.
  const double error =
      (x.error + y.error + toeplitz_rounding_error + of_the_gain) * (centre ? std::abs(epilogue.factor) : 1);
  return error <= 1.0 / 32 && blur_by_toeplitz(stencil, x.whole, y.whole, centre, call);
}

}  // namespace tamis::detail::gpu
