// The method `strips` for weighted sums and boxes.
#pragma once

#include "cpu/strips.hpp"
#include "cpu/taps.hpp"
#include "tamis/convolve.hpp"

namespace tamis::detail::cpu {

using SumStrip = void (*)(const WeightedSums& sums, const Strip& strip);

/// What a kernel is chosen by, beside the type of its samples.
struct SumForm {
  Arithmetic arithmetic;
  Size window = {};
  bool separable = true;
  bool present = false;
  std::optional<Axis> derivative = {};
  bool is_one_channel = false;
  bool is_final = false;  ///< Whether the sums are stored as they are.
};

/// Whether f32 lanes give exact results for a division of whole sums.
bool is_exact_in_floats(const Division& division);

bool can_sum_in_strips(const Stencil& stencil, Arithmetic arithmetic);
bool can_sum_in_strips(const PresentSums& sums, bool separable);

/// Returns false if there is no room.
bool sum_in_strips(const Call& call, const Stencil& stencil, WeightedSums sums);

}  // namespace tamis::detail::cpu
