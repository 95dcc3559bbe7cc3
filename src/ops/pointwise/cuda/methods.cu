// The GPU's one method for each pointwise job. A thread takes a few blocks of four neighbours, far enough apart in a
// row that the rest of its warp takes those between. Limited by memory.
#include "cuda/block.cuh"
#include "cuda/epilogue.cuh"
#include "ops/pointwise/op.hpp"

namespace tamis::detail {
namespace gpu {
namespace {

/// Shares a shape's samples among threads. If all channels are treated alike they are just a longer row, and otherwise
/// a thread keeps to one. A row is cut into stretches, in which each of `lanes` threads has `Quads` times four columns.
template <int Quads>
struct Shares {
  Shares(const Stencil& stencil, bool channels_alike)
      : gap(channels_alike ? 1 : stencil.dst.channels),
        channels(channels_alike ? 1 : stencil.channels),
        width(stencil.dst.size.width * stencil.dst.channels / gap),
        height(stencil.dst.size.height),
        lanes(static_cast<int>(std::min<std::int64_t>(ceil_div(width, 4 * Quads), 256))),
        stretches(ceil_div(width, 4 * Quads * lanes)),
        total(lanes * stretches * channels * height * stencil.dst.batch) {}

  /// Calls `visit(place, x)` for this thread's blocks, in a grid from `grid_over(total)`. `x` is the first column.
  template <class Visit>
  __device__ void for_each(Visit visit) const {
    const int step = 4 * lanes;
#pragma unroll 1
    for (std::int64_t share = first_index(); share < total; share += index_step()) {
      std::int64_t rest = share;
      const auto next_digit = [&](std::int64_t base) -> std::int64_t {
        if (base == 1) return 0;
        const std::int64_t whole = rest;
        rest = total >> 32 == 0 ? static_cast<std::uint32_t>(rest) / static_cast<std::uint32_t>(base) : rest / base;
        return whole - rest * base;
      };
      const std::int64_t channel = next_digit(channels);
      std::int64_t x = 4 * next_digit(lanes);
      const std::int64_t start = next_digit(stretches) * Quads * step;
      const std::int64_t y = next_digit(height);
      const std::int64_t end = min(start + Quads * step, width);
      // This goes round again only for the last few columns of a row.
#pragma unroll 1
      for (x += start; x < end;) {
        const auto left = static_cast<int>(end - x);
        const int quads = left < 4 ? 1 : small_quotient(left - 4, step) + 1;
        visit(BlockPlace<Quads, 4>{x * gap + channel, y, rest, gap, {std::int64_t{step} * gap, 0}, quads, min(left, 4)},
              x);
        x += quads * step;
      }
    }
  }

  int gap;
  int channels;
  std::int64_t width;
  std::int64_t height;
  int lanes;
  std::int64_t stretches;
  std::int64_t total;
};

/// As many as keep 16 words in registers.
template <class Value>
constexpr int quads_of = 16 / sizeof(Value);

template <class Value>
__global__ __launch_bounds__(256, 4) void copy_blocks(const __grid_constant__ Stencil stencil,
                                                      const __grid_constant__ Shares<quads_of<Value>> shares) {
  shares.for_each([&](const auto& place, std::int64_t) {
    finish_block<Value>(place.in(stencil.src), stencil.epilogue, stencil.dst, stencil.rounding, place);
  });
}

/// A range for the samples that a double does not hold.
struct WideRanges {
  InRange<std::int64_t> of_signed;
  InRange<std::uint64_t> of_unsigned;
};

template <int Bytes>
__global__ __launch_bounds__(256, 4) void select_blocks(const __grid_constant__ Selection job,
                                                        const __grid_constant__ Shares<2> shares,
                                                        const __grid_constant__ WideRanges ranges) {
  using Word = Unsigned<std::max(Bytes, 4)>;
  shares.for_each([&](const BlockPlace<2, 4>& place, std::int64_t x) {
    const auto load = [&](const Selection::Choice& choice, Word(&words)[8]) {
      if (choice.image.data != nullptr) return place.in(choice.image).template load_bits<Bytes>(words);
      for (Word& word : words) word = choice.sample;
    };
    Word inside[8];
    Word outside[8];
    load(job.inside, inside);
    load(job.outside, outside);
    BlockPlace<2, 4> of_condition = place;
    if (job.stencil.src.channels != job.stencil.dst.channels)
      of_condition.sample = x, of_condition.gap = 1, of_condition.step.x = 4 * shares.lanes;
    const auto choose = [&](auto holds) {
#pragma unroll
      for (int i = 0; i < 8; ++i) inside[i] = holds(i) ? inside[i] : outside[i];
    };
    const SampleBlock<2, 4> conditions = of_condition.in(job.stencil.src);
    if (is_wide_integer(conditions.type)) {
      std::uint64_t bits[8];
      conditions.load_bits<8>(bits);
      choose([&](int i) {
        return conditions.type == Type::i64 ? ranges.of_signed(bits[i]) : ranges.of_unsigned(bits[i]);
      });
    } else {
      double values[8];
      conditions.load(values);
      choose([&](int i) { return values[i] >= job.range.low && values[i] <= job.range.high; });
    }
    place.in(job.stencil.dst).template store_bits<Bytes>(inside);
  });
}

template <class Value>
void start_copy(const Stencil& stencil, const Call& call) {
  const Shares<quads_of<Value>> shares(stencil, stencil.channels == stencil.dst.channels);
  launch(call, copy_blocks<Value>, grid_over(call, shares.total), stencil, shares);
}

bool copy_by_blocks(const Pointwise& job, Call& call) {
  const Stencil stencil = with_long_rows(job).stencil;
  const Precision precision = precision_for(stencil.result, stencil.epilogue, stencil.dst.type);
  (precision == Precision::f32   ? start_copy<float>
   : precision == Precision::f64 ? start_copy<double>
                                 : start_copy<Int128>)(stencil, call);
  return true;
}

bool select_by_blocks(const Selection& given, Call& call) {
  const Selection job = with_long_rows(given);
  const Stencil& stencil = job.stencil;
  const Shares<2> shares(stencil, stencil.channels == stencil.dst.channels && stencil.channels == stencil.src.channels);
  const auto kernel = dispatch_size(stencil.dst.type, [&]<class Word>() { return select_blocks<sizeof(Word)>; });
  launch(call, kernel, grid_over(call, shares.total), job, shares,
         {InRange<std::int64_t>(job.range), InRange<std::uint64_t>(job.range)});
  return true;
}

}  // namespace
}  // namespace gpu

template <>
Methods<Pointwise> cuda_methods() {
  static const Method<Pointwise> methods[] = {{"general", nullptr, gpu::copy_by_blocks}};
  return methods;
}

template <>
Methods<Selection> cuda_methods() {
  static const Method<Selection> methods[] = {{"general", nullptr, gpu::select_by_blocks}};
  return methods;
}

}  // namespace tamis::detail
