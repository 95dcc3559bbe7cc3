// The GPU's one method for each pointwise job. A thread takes a line of samples of one channel, far enough apart in a
// row that its neighbours in the warp take those between. Limited by memory, or for bytes by load instructions.
#include "cuda/block.cuh"
#include "cuda/epilogue.cuh"
#include "ops/pointwise/op.hpp"

namespace tamis::detail {
namespace gpu {
namespace {

constexpr int line_length = 8;

/// Cuts dst's rows into stretches of `line_length` x `step` pixels, each of which has a line for every one of its first
/// `step` pixels and their channels.
struct Lines {
  explicit Lines(const Stencil& stencil)
      : size(stencil.dst.size),
        channels(stencil.channels),
        step(std::min<std::int64_t>(ceil_div(size.width, line_length), 256)),
        stretches(ceil_div(size.width, step * line_length)),
        total(step * channels * stretches * size.height * stencil.dst.batch) {}

  /// Calls `visit(place, count)` for this thread's lines, in a grid from `grid_over(total)`.
  template <class Visit>
  __device__ void for_each(Visit visit) const {
    for (std::int64_t line = first_index(); line < total; line += index_step()) {
      std::int64_t rest = line;
      const auto next_digit = [&](std::int64_t base) -> std::int64_t {
        if (base == 1) return 0;
        const std::int64_t whole = rest;
        rest = total >> 32 == 0 ? static_cast<std::uint32_t>(rest) / static_cast<std::uint32_t>(base) : rest / base;
        return whole - rest * base;
      };
      const auto channel = static_cast<int>(next_digit(channels));
      std::int64_t x = next_digit(step);
      x += next_digit(stretches) * step * line_length;
      const std::int64_t y = next_digit(size.height);
      const auto left = static_cast<int>(min(size.width - x, step * line_length));
      if (left > 0) visit(Place{x, y, rest, channel}, small_quotient(left + static_cast<int>(step) - 1, step));
    }
  }

  Size size;
  int channels;
  std::int64_t step;
  std::int64_t stretches;
  std::int64_t total;
};

template <class Value>
__global__ void copy_lines(const __grid_constant__ Stencil stencil, const __grid_constant__ Lines lines) {
  lines.for_each([&](const Place& place, int count) {
    const Point step{lines.step, 0};
    finish_line<Value, line_length>(line_in(stencil.src, place, step, count), stencil.epilogue, stencil.dst,
                                    stencil.rounding, place, step);
  });
}

template <class Word>
__global__ void select_lines(const __grid_constant__ Selection job, const __grid_constant__ Lines lines) {
  lines.for_each([&](const Place& place, int count) {
    const Point step{lines.step, 0};
    const auto load = [&](const Selection::Choice& choice, Word* words) {
      const Line line = line_in(choice.image, place, step, choice.image.data != nullptr ? count : 0);
#pragma unroll
      for (int i = 0; i < line_length; ++i) words[i] = i < line.count ? line.at<Word>(i) : choice.sample;
    };
    Word inside[line_length];
    Word outside[line_length];
    load(job.inside, inside);
    load(job.outside, outside);
    double conditions[line_length];
    const ConstView& src = job.stencil.src;
    line_in(src, {place.x, place.y, place.item, src.channels == 1 ? 0 : place.channel}, step, count).load(conditions);
    const Line out = line_in(job.stencil.dst, place, step, count);
#pragma unroll
    for (int i = 0; i < line_length; ++i) {
      if (i < count)
        out.at<Word>(i) = conditions[i] >= job.range.low && conditions[i] <= job.range.high ? inside[i] : outside[i];
    }
  });
}

bool copy_by_lines(const Pointwise& job, Call& call) {
  const Stencil stencil = with_long_rows(job).stencil;
  const Precision precision = precision_for(stencil.result, stencil.epilogue, stencil.dst.type);
  const auto kernel = precision == Precision::f32   ? copy_lines<float>
                      : precision == Precision::f64 ? copy_lines<double>
                                                    : copy_lines<Int128>;
  const Lines lines(stencil);
  launch(call, kernel, grid_over(call, lines.total), stencil, lines);
  return true;
}

bool select_by_lines(const Selection& given, Call& call) {
  const Selection job = with_long_rows(given);
  const auto kernel = dispatch_size(job.stencil.dst.type, [&]<class Word>() { return select_lines<Word>; });
  const Lines lines(job.stencil);
  launch(call, kernel, grid_over(call, lines.total), job, lines);
  return true;
}

}  // namespace
}  // namespace gpu

template <>
Methods<Pointwise> cuda_methods() {
  static const Method<Pointwise> methods[] = {{"general", nullptr, gpu::copy_by_lines}};
  return methods;
}

template <>
Methods<Selection> cuda_methods() {
  static const Method<Selection> methods[] = {{"general", nullptr, gpu::select_by_lines}};
  return methods;
}

}  // namespace tamis::detail
