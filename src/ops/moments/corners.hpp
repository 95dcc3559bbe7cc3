// Harris's response for a small window, straight from the image: the gradient is never stored.
#pragma once

#include "core/line.hpp"
#include "ops/moments/op.hpp"

namespace tamis::detail {

struct CornerResponse {
  static constexpr int max_side = 7;

  /// It covers the 3x3 cells of each slope within `radius()` of an output. That is one more than an even window needs,
  /// so that a slope which the border repeats is always among them.
  Stencil stencil;
  Size window;
  float across[2];  ///< The derivative's weights across its axis: beside the middle, and there.
  formulas::Corner formula;

  /// `sums` lays the window of the sums.
  static CornerResponse of(Stencil sums, const std::int8_t* across, formulas::Corner formula) {
    const Size window = sums.window;
    sums.window = {window.width / 2 * 2 + 3, window.height / 2 * 2 + 3};
    sums.origin = {sums.origin.x - 1, sums.origin.y - 1};
    return {sums, window, {static_cast<float>(across[0]), static_cast<float>(across[1])}, formula};
  }

  [[nodiscard]] TAMIS_HD int side() const { return static_cast<int>(window.width); }
  [[nodiscard]] TAMIS_HD int radius() const { return side() / 2; }

  [[nodiscard]] bool computes_in_floats() const { return fits_f32(stencil.src.type) && stencil.dst.type != Type::f64; }

  /// Whether the methods take it: a small square. A GPU leaves low or narrow images to the two jobs, which have methods
  /// for them.
  [[nodiscard]] bool is_usual(bool on_gpu) const {
    const auto [width, height] = stencil.dst.size;
    if (on_gpu && output_count(stencil) > 100'000 && (height <= 4 || width <= 12)) return false;
    return window.width == window.height && window.width >= 2 && window.width <= max_side;
  }

  /// `at(i, j)` gives the 3x3 cells. The middle one has no weight, but a NaN there must still show.
  template <class At>
  [[nodiscard]] TAMIS_HD auto slopes(At at) const {
    const auto along = [&](auto step) { return across[0] * (step(0) + step(2)) + across[1] * step(1); };
    return std::array{along([&](int j) { return at(2, j) - at(0, j); }) + 0 * at(1, 1),
                      along([&](int i) { return at(i, 2) - at(i, 0); })};
  }

  /// Of the slopes from `first` along an axis of `size`, the one that stands for number `index`; -1 for a slope of 0.
  [[nodiscard]] TAMIS_HD int shown(int index, std::int64_t first, std::int64_t size) const {
    if (stencil.border == Border::wrap) return index;
    const std::int64_t place = border_index(first + index, size, stencil.border);
    return place < 0 ? -1 : static_cast<int>(place - first);
  }
};

// Neither list has a general method: what they leave becomes a `Gradient` and its `Moments`.
template <>
Methods<CornerResponse> cpu_methods();
template <>
Methods<CornerResponse> cuda_methods();

/// False, with nothing done, if no method takes the job.
inline bool run_at_once(CornerResponse job, Call& call) {
  if (job.stencil.empty() || !forced_method().empty()) return false;
  if (is_line(job)) turn_to_row(job);
  return job.is_usual(call.on_gpu()) && run_best(methods_on<CornerResponse>(call.device()), job, call);
}

}  // namespace tamis::detail
