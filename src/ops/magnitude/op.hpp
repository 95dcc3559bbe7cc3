// The length of a vector at each sample.
#pragma once

#include <span>

#include "core/method.hpp"
#include "core/volume/stencil.hpp"
#include "tamis/gradient.hpp"

namespace tamis::detail {

/// dst = the norm of (src, y, z), which are all f32 or all f64. The window is 1x1 at the origin, results are f64, and
/// there is no epilogue.
struct Magnitude {
  Stencil stencil;
  ConstView y;
  ConstView z;
  Norm norm;

  template <class Value>
  TAMIS_HD static double euclidean(Value x, Value y, Value z) {
    const double square = squared(x) + squared(y) + squared(z);
    if constexpr (std::is_same_v<Value, double>) {
      if (square == HUGE_VAL || (square < 0x1p-900 && (x != 0 || y != 0 || z != 0)))
        return std::hypot(std::hypot(x, y), z);
    }
    const double root = std::sqrt(square == 0 ? 1 : square);  // A GPU's is slow for 0, which flat areas are full of.
    return square == 0 ? 0 : root;
  }

  template <class Value>
  TAMIS_HD static double manhattan(Value x, Value y, Value z) {
    return std::abs(x) + std::abs(y) + std::abs(z);
  }

 private:
  TAMIS_HD static double squared(double value) { return unfused_product(value, value); }
};

template <>
Methods<Magnitude> cpu_methods();
template <>
Methods<Magnitude> cuda_methods();

/// From three volumes that have dst's shape, into the stencil's dst.
inline void run_magnitude(std::span<const volume::View> parts, Norm norm, const VolumeStencil& stencil, Call& call) {
  const bool at_once = is_one_stack(stencil.dst);
  for (std::int64_t item = 0; item < (at_once ? 1 : stencil.dst.front.batch); ++item) {
    const auto images = [&](const volume::View& view) { return at_once ? all_slices(view) : view.slices(item); };
    const Stencil batch{.src = images(parts[0]),
                        .dst = images(stencil.dst),
                        .window = {1, 1},
                        .channels = stencil.channels,
                        .rounding = stencil.rounding,
                        .result = Type::f64};
    run(Magnitude{batch, images(parts[1]), images(parts[2]), norm}, call);
  }
}

}  // namespace tamis::detail
