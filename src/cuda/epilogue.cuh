// The GPU's epilogues: from lines of results, wherever a kernel keeps them, to lines of dst.
#pragma once

#include "cuda/line.cuh"
#include "cuda/samples.cuh"

namespace tamis::detail::gpu {

/// `count` samples of a view from `place` on, each `step` pixels from the last.
template <class Void>
__device__ Line line_in(const BasicView<Void>& view, const Place& place, Point step, int count) {
  return {view.type, static_cast<std::byte*>(const_cast<void*>(address_of(view, place))),
          step.x * view.pixel_bytes() + step.y * view.row_stride, count};
}

/// Applies the epilogue to at most `Count` results, and writes them to dst from `place` on.
template <class Value, int Count>
__device__ void finish_line(const Line& results, const Epilogue& epilogue, const View& dst, Rounding rounding,
                            const Place& place, Point step) {
  Value values[Count];
  Value others[Count] = {};
  if (epilogue.reads_other()) line_in(epilogue.other, place, step, results.count).load(others);
  results.load(values);
  epilogue.with_formula<Value>([&](auto formula) {
#pragma unroll
    for (int i = 0; i < Count; ++i) values[i] = formula(values[i], others[i]);
  });
  line_in(dst, place, step, results.count).store(values, rounding);
}

inline __device__ __noinline__ void finish_sample(const Stencil& stencil, Place place, std::uint64_t result) {
  const Line line{stencil.result, reinterpret_cast<std::byte*>(&result), 0, 1};
  if (precision_for(stencil.result, stencil.epilogue, stencil.dst.type) == Precision::i128)
    finish_line<Int128, 1>(line, stencil.epilogue, stencil.dst, stencil.rounding, place, {});
  else
    finish_line<double, 1>(line, stencil.epilogue, stencil.dst, stencil.rounding, place, {});
}

/// The general kernels' store. `compute(address)` writes one sample of the stencil's `result` type.
template <class Compute>
__device__ void write_output(const Stencil& stencil, const Place& place, Compute compute) {
  struct alignas(8) {
    std::byte bytes[8];
  } result{};
  compute(stencil.has_plain_store() ? address_of(stencil.dst, place) : result.bytes);
  if (!stencil.has_plain_store()) finish_sample(stencil, place, bits_as<std::uint64_t>(result));
}

}  // namespace tamis::detail::gpu
