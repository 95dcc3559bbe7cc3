// The weights of a bilateral filter, from their logarithms.
#pragma once

#include <array>
#include <numbers>

namespace tamis::detail::gpu {

/// One instruction, within two units in the last place. A subnormal result becomes 0.
inline __device__ float power_of_two(float x) {
  float result = 0;
  asm("ex2.approx.ftz.f32 %0, %1;" : "=f"(result) : "f"(x));
  return result;
}

/// The first terms of the series for 2^x, by Horner's rule.
template <int Terms, class Real>
constexpr Real series_of_two(Real x) {
  std::array<Real, Terms> factors{1};
  for (int k = 1; k < Terms; ++k) factors[k] = factors[k - 1] * std::numbers::ln2_v<Real> / k;
  Real sum = factors[Terms - 1];
  for (int k = Terms - 2; k >= 0; --k) sum = sum * x + factors[k];
  return sum;
}

inline constexpr int root_bits = 5;
constexpr auto list_roots() {
  std::array<double, 1 << root_bits> roots{};
  for (int i = 0; i < std::ssize(roots); ++i)
    roots[i] = static_cast<double>(series_of_two<24>(1.0L * i / roots.size()));
  return roots;
}
static __device__ constexpr std::array roots_of_two = list_roots();

/// The same for x <= 0: a root of two from a table, times a short series. It has no branch, unlike `exp2`, so that the
/// multiply-adds of a thread's weights overlap.
inline __device__ double power_of_two(double x) {
  constexpr double rounder = 0x1.8p52 / (1 << root_bits);
  const double rounded = x + rounder;
  const int steps = __double2loint(rounded);
  const double root = __ldg(&roots_of_two[steps & ((1 << root_bits) - 1)]);
  const double power = __hiloint2double(__double2hiint(root) + (steps >> root_bits << 20), __double2loint(root));
  const double result = power * series_of_two<7>(x - (rounded - rounder));
  // The high words of negative numbers rise with their magnitudes. These are those of -1020 and of -Inf.
  const auto high = static_cast<std::uint32_t>(__double2hiint(x));
  return high >= 0xc08f'e000 && high <= 0xfff0'0000 ? 0 : result;
}

}  // namespace tamis::detail::gpu
