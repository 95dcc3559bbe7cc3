// The shape of the GPU's kernels for moments.
#pragma once

#include <tuple>

#include "core/tuning.hpp"
#include "ops/moments/formulas.hpp"

namespace tamis::detail::gpu {

/// The columns that a block sums, with a thread for each.
inline constexpr int moment_columns = 256;
/// The widest window that leaves a block some outputs.
inline constexpr int most_fused_width = 193;

/// The neighbouring windows that a thread sums together: 4, 8 or 16. They share most with a side of at least one less,
/// so each formula has the run that suits its usual window. A threshold's windows vary so much that it also has runs
/// half and twice as long.
template <class Formula>
inline constexpr int run_for = 8;
template <>
inline constexpr int run_for<formulas::AboveMean> = 16;
template <>
inline constexpr int run_for<formulas::WienerByChannel> = 4;
template <>
inline constexpr int run_for<formulas::Corner> = 4;
template <>
inline constexpr int run_for<formulas::SkippingAbsent<formulas::LineFit>> = 4;

/// The widest window for which `fused` is sooner than two passes, if it sums doubles; with floats, half as wide again.
/// Longer runs go further. It may be twice as tall.
template <class Formula>
inline constexpr int most_sooner_fused_width = run_for<Formula> == 4   ? 40
                                               : run_for<Formula> == 8 ? 72
                                                                       : 100;

/// The outputs for each multiprocessor up to which strips finish first.
inline constexpr std::int64_t most_for_threshold_strips = 5'000;
inline constexpr std::int64_t most_for_wiener_strips = 20'000;

/// The longest sides of the images and the windows that `whole` takes, and the shared memory that a block aims for.
inline constexpr int most_whole_side = 48;
inline constexpr int most_whole_window = 64;
inline constexpr int whole_block_bytes = 36 << 10;

inline constexpr TileSize corner_tile{128, 32, 256};
inline constexpr TileSize corner_tile_of_doubles{64, 30, 256};

/// The types that have loops of their own: those of the commonest images that come to be summed as a `Sum`.
template <class Formula, class Sum>
using UsualSamples =
    std::conditional_t<std::is_same_v<Sum, float>,
                       std::conditional_t<Formula::cancelling_degree == 0, std::tuple<std::int16_t, float>,
                                          std::tuple<std::uint8_t, std::uint16_t, std::int8_t>>,
                       std::conditional_t<Formula::cancelling_degree == 0, std::tuple<double>,
                                          std::tuple<std::uint8_t, std::uint16_t, std::int16_t, float, double, Half,
                                                     BFloat16, std::int32_t, std::uint32_t>>>;

}  // namespace tamis::detail::gpu
