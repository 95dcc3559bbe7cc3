// The CPU's one method for gradients: both sums from a ring of converted rows, and then each output from those two
// rows. Limited by memory, or by roots and arc tangents if they are wanted.
#include <numbers>
#include <optional>

#include "cpu/epilogue.hpp"
#include "cpu/fold.hpp"
#include "cpu/row_reader.hpp"
#include "cpu/row_writer.hpp"
#include "ops/gradient/op.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "ops/gradient/cpu/methods.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>
// After the target's own header.
#include <hwy/contrib/math/math-inl.h>

HWY_BEFORE_NAMESPACE();
namespace tamis::detail::cpu::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

/// Both sums for one row of outputs. It reads and writes up to a vector past the end of each row, as `Rows` allows.
template <int Side, class Value>
void sum_row(const Gradient& job, const Rows& ring, std::int64_t top, Value* xs, Value* ys, std::int64_t count) {
  const hn::ScalableTag<Value> d;
  const std::int64_t step = job.stencil.src.channels;
  const Value* rows[Side];
  Value weights[Side][Side];
  for (int j = 0; j < Side; ++j) {
    rows[j] = reinterpret_cast<const Value*>(ring.cyclic(top + j));
    for (int i = 0; i < Side; ++i) weights[j][i] = static_cast<Value>(job.weights.at(i, j));
  }
  const auto scale_x = hn::Set(d, static_cast<Value>(job.scale.x));
  const auto scale_y = hn::Set(d, static_cast<Value>(job.scale.y));
  for (std::int64_t at = 0; at < count; at += hn::Lanes(d)) {
    auto x = hn::Zero(d);
    auto y = hn::Zero(d);
#pragma GCC unroll 25
    for (int cell = 0; cell < Side * Side; ++cell) {
      const int i = cell % Side;
      const int j = cell / Side;
      const auto samples = hn::LoadU(d, rows[j] + at + i * step);
      x = hn::MulAdd(samples, hn::Set(d, weights[j][i]), x);
      y = hn::MulAdd(samples, hn::Set(d, weights[i][j]), y);
    }
    hn::StoreU(hn::Add(hn::Mul(x, scale_x), hn::Zero(d)), d, xs + at);
    hn::StoreU(hn::Add(hn::Mul(y, scale_y), hn::Zero(d)), d, ys + at);
  }
}

/// In place, from `channels` for each pixel to one.
template <class Value>
void keep_steepest(Value* xs, Value* ys, std::int64_t pixels, int channels, int compared) {
  for (std::int64_t pixel = 0; pixel < pixels; ++pixel) {
    const std::int64_t first = pixel * channels;
    std::int64_t best = first;
    for (std::int64_t i = first + 1; i < first + compared; ++i)
      best = Gradient::is_steeper(xs[i], ys[i], xs[best], ys[best]) ? i : best;
    xs[pixel] = xs[best];
    ys[pixel] = ys[best];
  }
}

/// Plain roots vectorise, and are right unless a square has left the range of a double.
template <class Value>
void take_lengths(const Value* xs, const Value* ys, double* lengths, std::int64_t count) {
  std::int64_t doubtful = 0;
  for (std::int64_t i = 0; i < count; ++i) {
    const double square = Gradient::squared(xs[i], ys[i]);
    lengths[i] = std::sqrt(square);
    if constexpr (std::is_same_v<Value, double>) {
      const double size = Gradient::manhattan(xs[i], ys[i]);
      doubtful += (size > 0x1p400 ? 1 : 0) + ((size < 0x1p-400 ? size : 0) > 0 ? 1 : 0);
    }
  }
  for (std::int64_t i = 0; i < count && doubtful > 0; ++i) lengths[i] = Gradient::euclidean(xs[i], ys[i]);
}

/// As `atan2`, by way of the first octant. It overruns the rows.
template <class Value>
void take_angles(const Value* xs, const Value* ys, Value* angles, std::int64_t count) {
  const hn::ScalableTag<Value> d;
  const auto pi = hn::Set(d, std::numbers::pi_v<Value>);
  const auto half_pi = hn::Set(d, std::numbers::pi_v<Value> / 2);
  for (std::int64_t i = 0; i < count; i += hn::Lanes(d)) {
    const auto x = hn::LoadU(d, xs + i);
    const auto y = hn::LoadU(d, ys + i);
    const auto is_steep = hn::Gt(hn::Abs(y), hn::Abs(x));
    const auto less = hn::Abs(hn::IfThenElse(is_steep, x, y));
    const auto more = hn::Abs(hn::IfThenElse(is_steep, y, x));
    // Two zeros or two infinities have no quotient.
    const auto of_equals = hn::IfThenZeroElse(hn::Eq(more, hn::Zero(d)), hn::Set(d, 1));
    auto angle = hn::Atan(d, hn::IfThenElse(hn::Eq(less, more), of_equals, hn::Div(less, more)));
    angle = hn::IfThenElse(is_steep, hn::Sub(half_pi, angle), angle);
    angle = hn::IfThenElse(hn::Lt(x, hn::Zero(d)), hn::Sub(pi, angle), angle);
    hn::StoreU(hn::CopySign(angle, y), d, angles + i);
  }
}

template <class Value>
void gradient_in(const Gradient& job, const ThreadTile& tile) {
  const Stencil& stencil = job.stencil;
  const int side = job.weights.side;
  const RowReader reader(stencil, tile);
  const Rows ring(side, reader.samples() * sizeof(Value));
  const std::int64_t sums = tile.width * stencil.src.channels;
  const std::int64_t count = tile.width * stencil.dst.channels;
  const Rows rows(3, sums * sizeof(double));
  auto* xs = rows.as<Value>(0);
  auto* ys = rows.as<Value>(1);
  std::optional<RowWriter> writers[4];
  for (int output = 0; output < 4; ++output) {
    if (!job.outputs[output].empty()) writers[output].emplace(job.outputs[output], stencil.channels, tile);
  }

  for (std::int64_t y = 0, loaded = 0; y < tile.height; ++y) {
    for (; loaded < y + side; ++loaded) reader.read(loaded, type_of<Value>, ring.cyclic(loaded));
    (side == 3 ? sum_row<3, Value> : sum_row<5, Value>)(job, ring, y, xs, ys, sums);
    if (count < sums) keep_steepest(xs, ys, tile.width, stencil.src.channels, job.compared_channels);

    const auto write = [&]<class T>(Gradient::Output output, const T* values) HWY_ATTR {
      if (!writers[output]) return;
      const Type type = job.outputs[output].type;
      if (type == type_of<T>) return writers[output]->write(y, reinterpret_cast<const std::byte*>(values));
      writers[output]->write_from(
          y, [&](std::byte* out) { convert_row(type_of<T>, values, type, out, count, stencil.rounding); });
    };
    auto* derived = rows.as<Value>(2);
    write(Gradient::x, xs);
    write(Gradient::y, ys);
    if (writers[Gradient::magnitude] && job.norm == Norm::l1) {
      std::transform(xs, xs + count, ys, derived, [](Value x, Value y) { return Gradient::manhattan(x, y); });
      write(Gradient::magnitude, derived);
    } else if (writers[Gradient::magnitude]) {
      take_lengths(xs, ys, rows.as<double>(2), count);
      write(Gradient::magnitude, rows.as<double>(2));
    }
    if (writers[Gradient::angle]) {
      take_angles(xs, ys, derived, count);
      write(Gradient::angle, derived);
    }
  }
}

void gradient_tile(const Gradient& job, const ThreadTile& tile) {
  (job.sums_in_floats() ? gradient_in<float> : gradient_in<double>)(job, tile);
}

}  // namespace tamis::detail::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace tamis::detail {
namespace cpu {
namespace {

HWY_EXPORT(gradient_tile);

bool gradient_by_rows(const Gradient& job, Call& call) {
  const double cycles = job.outputs[Gradient::angle].empty() ? 4 : 6;
  const ThreadTiling tiling = ring_tiling(job.stencil, job.weights.side + 8, sizeof(double), cycles);
  for_each_tile(call, job.stencil, tiling,
                [&](const ThreadTile& tile) { HWY_DYNAMIC_DISPATCH(gradient_tile)(job, tile); });
  return true;
}

}  // namespace
}  // namespace cpu

template <>
Methods<Gradient> cpu_methods() {
  static constexpr Method<Gradient> methods[] = {
      cpu::folded<Gradient>,
      {"general", nullptr, cpu::gradient_by_rows},
  };
  return methods;
}

}  // namespace tamis::detail
#endif
