// The GPU's epilogues: from blocks of results, wherever a kernel keeps them, to blocks of dst.
#pragma once

#include "cuda/sample_block.cuh"
#include "cuda/samples.cuh"

namespace tamis::detail::gpu {

/// Where a thread's block lies in each of several images of one shape.
template <int Rows, int Columns>
struct BlockPlace {
  std::int64_t sample;  ///< The first one's index in its row, counting channels.
  std::int64_t y;
  std::int64_t item;
  int gap = 1;          ///< The samples from one column of the block to the next.
  Point step = {0, 1};  ///< The samples and the rows from one row of the block to the next.
  int rows = Rows;
  int columns = Columns;

  template <class Void>
  [[nodiscard]] __device__ SampleBlock<Rows, Columns> in(const BasicView<Void>& view) const {
    const int size = bytes_of(view.type);
    return {view.type,
            const_cast<std::byte*>(row_of<const std::byte>(view, y, item)) + sample * size,
            step.x * size + step.y * view.row_stride,
            std::ptrdiff_t{gap} * size,
            rows,
            columns};
  }
};

/// Applies the epilogue to a block of results, and writes them to their place in dst. See `SampleBlock` for `Whole`.
template <class Value, bool Whole = false, int Rows, int Columns>
__device__ void finish_block(const SampleBlock<Rows, Columns>& results, const Epilogue& epilogue, const View& dst,
                             Rounding rounding, const BlockPlace<Rows, Columns>& place) {
  Value values[Rows * Columns];
  Value others[Rows * Columns] = {};
  if (epilogue.reads_other()) place.in(epilogue.other).load(others);
  results.template load<Whole>(values);
  epilogue.with_formula<Value>([&](auto formula) {
#pragma unroll
    for (int i = 0; i < Rows * Columns; ++i) values[i] = formula(values[i], others[i]);
  });
  place.in(dst).store(values, rounding);
}

inline __device__ __noinline__ void finish_sample(const Stencil& stencil, Place place, std::uint64_t result) {
  const SampleBlock<1, 1> from{stencil.result, reinterpret_cast<std::byte*>(&result), 0, 0};
  const BlockPlace<1, 1> to{place.x * stencil.dst.channels + place.channel, place.y, place.item};
  if (precision_for(stencil.result, stencil.epilogue, stencil.dst.type) == Precision::i128)
    finish_block<Int128>(from, stencil.epilogue, stencil.dst, stencil.rounding, to);
  else
    finish_block<double>(from, stencil.epilogue, stencil.dst, stencil.rounding, to);
}

/// Stores one output. `compute(address)` writes one sample of the stencil's `result` type.
template <class Compute>
__device__ void write_output(const Stencil& stencil, const Place& place, Compute compute) {
  struct alignas(8) {
    std::byte bytes[8];
  } result{};
  compute(stencil.has_plain_store() ? address_of(stencil.dst, place) : result.bytes);
  if (!stencil.has_plain_store()) finish_sample(stencil, place, bits_as<std::uint64_t>(result));
}

/// A general kernel, which serves all types: `compute.operator()<T>(place, address)` writes one result, given src's.
template <class Compute>
__device__ void write_each_output(const Stencil& stencil, Compute compute) {
  for_each_output(stencil, [&](const Place& place) {
    write_output(stencil, place, [&](void* out) {
      dispatch(stencil.src.type, [&]<class T>() { compute.template operator()<T>(place, out); });
    });
  });
}

}  // namespace tamis::detail::gpu
