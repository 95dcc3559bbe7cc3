// The GPU's one method for each pointwise job. Limited by memory.
#include "cuda/shares.cuh"
#include "ops/pointwise/op.hpp"

namespace tamis::detail {
namespace gpu {
namespace {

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
