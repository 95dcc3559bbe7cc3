// 3x3 gradients of bytes, on wide strips. Their sums are exact in any order, so they go along the rows and then down,
// and a float holds the square of their length. Limited by memory, and with angles by the issue of instructions.
#include "cuda/roots.cuh"
#include "cuda/vector_strip.hpp"
#include "cuda/wide_strip.cuh"
#include "ops/gradient/cuda/methods.hpp"
#include "ops/gradient/cuda/slopes.cuh"
#include "ops/gradient/tuning.hpp"

namespace tamis::detail::gpu {
namespace {

constexpr int columns = strips::wide_columns(1);
/// A small image has low strips, so that it fills every multiprocessor.
constexpr int low_rows = 2;
constexpr int tall_rows = 4;

/// The weights across a derivative are `outer`, `inner` and `outer`.
template <int Rows>
__global__ __launch_bounds__(strips::max_threads, 3) void slopes_of_bytes(const __grid_constant__ Strips frame,
                                                                          const __grid_constant__ SlopeOutputs outputs,
                                                                          float outer, float inner, float2 scale,
                                                                          bool are_signed) {
  const auto smoothed = [&](float a, float b, float c) { return fmaf(outer, a + c, inner * b); };
  constexpr int count = Rows * columns;
  const WideStrip<3, columns, 1, Rows> strip(frame);
  float rises[count + 2 * columns];
  float levels[count + 2 * columns];
  strip.template scan<std::uint8_t, float>([&](int row, float* line) {
    if (are_signed) {
#pragma unroll
      for (int i = 0; i < columns + 2; ++i) line[i] -= line[i] > INT8_MAX ? 256 : 0;
    }
#pragma unroll
    for (int i = 0; i < columns; ++i) {
      rises[row * columns + i] = line[i + 2] - line[i];
      levels[row * columns + i] = smoothed(line[i], line[i + 1], line[i + 2]);
    }
  });

  const Place first = strip.place(0);
  const auto store = [&](Gradient::Output output, auto formula) {
    const View view = outputs[output];
    if (view.data == nullptr) return;
    float values[count];
#pragma unroll
    for (int i = 0; i < count; ++i) {
      const float x = smoothed(rises[i], rises[i + columns], rises[i + 2 * columns]);
      values[i] = formula(fmaf(x, scale.x, 0), fmaf(levels[i + 2 * columns] - levels[i], scale.y, 0));
    }
    std::byte* top = row_of<std::byte>(view, first.y, first.item);
    const auto where = runs_at<columns>([&](int row) { return top + row * view.row_stride; },
                                        [&](int) { return static_cast<int>(first.x); });
    if (view.type != Type::i8 && view.type != Type::boolean)
      return Quantiser{view.type, outputs.rounding}.store(values, where);
    const int low = view.type == Type::i8 ? INT8_MIN : 0;
    const int high = view.type == Type::i8 ? INT8_MAX : 1;
    int bytes[count];
#pragma unroll
    for (int i = 0; i < count; ++i) {
      const int whole =
          outputs.rounding == Rounding::nearest_even ? __float2int_rn(values[i]) : __float2int_rz(values[i]);
      bytes[i] = min(max(whole, low), high) & 0xff;
    }
    Quantiser{Type::u8}.store(bytes, where);
  };
  store(Gradient::x, [](float x, float) { return x; });
  store(Gradient::y, [](float, float y) { return y; });
  store(Gradient::magnitude, [&](float x, float y) {
    return outputs.norm == Norm::l2 ? root_of(fmaf(x, x, y * y)) : Gradient::manhattan(x, y);
  });
  store(Gradient::angle, [](float x, float y) { return angle_of(x, y); });
}

float2 scale_of(const Gradient& job) { return {static_cast<float>(job.scale.x), static_cast<float>(job.scale.y)}; }

/// Below 2,048, a float's root of a whole number also rounds to the integer that the true root does.
bool floats_give_the_lengths(const Gradient& job) {
  const auto [x, y] = scale_of(job);
  const double greatest_slope = UINT8_MAX * job.weights.gain() / 2;
  return std::abs(x) == 1 && std::abs(y) == 1 && greatest_slope * std::numbers::sqrt2 < 2'048;
}

}  // namespace

Fit fit_bytes(const Gradient& job, const Call& /*call*/) {
  const Stencil& stencil = job.stencil;
  const auto takes_strips = [](const View& view) {
    return view.empty() || ((is_tuned(view.type) || view.type == Type::i32 || size_of(view.type) == 1) &&
                            (places_in(view, 0) | view.row_bytes()) % (columns * size_of(view.type)) == 0);
  };
  return fit_if(size_of(stencil.src.type) == 1 && stencil.src.channels == 1 && job.weights.side == 3 &&
                lies_within(stencil.origin.x + 1, stencil.dst.size.width, stencil.src.size.width) &&
                Strips::can_read(with_bytes_as_u8(stencil), low_rows) &&
                std::ranges::all_of(job.outputs, takes_strips) &&
                (job.outputs[Gradient::magnitude].empty() || job.norm != Norm::l2 || floats_give_the_lengths(job)));
}

bool gradient_of_bytes(const Gradient& job, Call& call) {
  const Stencil& stencil = job.stencil;
  const bool low = stencil.dst.size.height < tall_rows ||
                   has_at_most(stencil, call, for_card(gradient_tunings, call.card()).most_for_strips);
  launch(call, low ? slopes_of_bytes<low_rows> : slopes_of_bytes<tall_rows>,
         strips::wide_grid(stencil, call, low ? low_rows : tall_rows), Strips(stencil), SlopeOutputs(job),
         job.weights.across[0], job.weights.across[1], scale_of(job), stencil.src.type == Type::i8);
  return true;
}

}  // namespace tamis::detail::gpu
