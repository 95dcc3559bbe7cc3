// The one place where tiled kernels write an image: exactly the pixels asked for, in aligned vectors where it can.
#pragma once

#include "cuda/epilogue.cuh"
#include "cuda/tile_load.cuh"

namespace tamis::detail::gpu {

/// Copies `rows` rows of `walk.columns` vectors from shared memory to aligned rows.
inline __device__ void store_vectors(std::byte* to, std::ptrdiff_t row_stride, const std::byte* from, int pitch,
                                     int rows, const Walk& walk) {
  for_each_column(walk, [&](int column, int first_row, int row_step) {
    std::byte* out = to + first_row * row_stride + 16 * column;
    const std::byte* in = from + first_row * pitch + 16 * column;
#pragma unroll 2
    for (int row = first_row; row < rows; row += row_step, out += row_step * row_stride, in += row_step * pitch)
      *reinterpret_cast<uint4*>(out) = *reinterpret_cast<const uint4*>(in);
  });
}

/// The same for any `bytes`, and to any address. The rows in shared memory are followed by a readable vector.
inline __device__ void store_rows(std::byte* to, std::ptrdiff_t row_stride, const std::byte* from, int pitch, int bytes,
                                  int rows) {
  const auto head_of = [&](const std::byte* row) {
    return static_cast<int>(-reinterpret_cast<std::uintptr_t>(row) % 16);
  };
  for_each_column(walk_over(bytes / 16), [&](int column, int first_row, int row_step) {
    std::byte* out = to + first_row * row_stride + 16 * column;
    const std::byte* in = from + first_row * pitch + 16 * column;
    std::uint32_t words[8];
#pragma unroll 1
    for (int row = first_row; row < rows; row += row_step, out += row_step * row_stride, in += row_step * pitch) {
      const int head = head_of(out);
      if (16 * column + head + 16 > bytes) continue;
      load_words<4>(words, in);
      load_words<4>(words + 4, head == 0 ? in : in + 16);
      drop_bytes<4>(words, head);
      store_words<4>(out + head, words);
    }
  });
  if ((head_of(to) | row_stride | bytes) % 16 == 0) return;

  // Each row has up to 15 bytes before its first aligned vector and as many after its last.
  const int slots = bytes % 16 == 0 ? 16 : 32;
  for_each_column(walk_over(slots), [&](int slot, int first_row, int row_step) {
    std::byte* out = to + first_row * row_stride;
#pragma unroll 1
    for (int row = first_row; row < rows; row += row_step, out += row_step * row_stride) {
      const int head = head_of(out);
      const int at = slot < head ? slot : slot + (max(bytes - head, 0) & ~15);
      if (at < bytes) out[at] = from[row * pitch + at];
    }
  });
}

/// Weaves `Channels` planes into rows of pixels at `to`, which are `Channels` times as far apart as the planes' rows.
template <int Bytes, int Channels>
__device__ void interleave(std::byte* to, const std::byte* from, const Planes& layout, int columns, int rows) {
  constexpr int group = 16 / Bytes;
  for_each_column(walk_over(ceil_div(columns, group)), [&](int column, int first_row, int row_step) {
#pragma unroll 1
    for (int row = first_row; row < rows; row += row_step) {
      const int offset = row * layout.pitch + 16 * column;
      std::uint32_t planes[4 * Channels];
      std::uint32_t pixels[4 * Channels];
#pragma unroll
      for (int plane = 0; plane < Channels; ++plane)
        load_words<4>(planes + 4 * plane, from + plane * layout.stride + offset);
#pragma unroll
      for (int w = 0; w < 4 * Channels; ++w) {
        pixels[w] = rearranged_word<Bytes>(planes, w, [&](int i) { return i % Channels * group + i / Channels; });
      }
      store_words<4 * Channels>(to + offset * Channels, pixels);
    }
  });
}

/// Writes only some of dst's channels: one plane into one channel of many, or woven rows less their alpha.
template <int Bytes>
__device__ void scatter(std::byte* to, const Tiling& tiling, const std::byte* from, int pitch, int columns, int rows) {
  using Sample = Unsigned<Bytes>;
  const View& dst = tiling.dst;
  const int gap = tiling.skips_alpha ? 1 : dst.channels;
  for_each_column(walk_over(columns), [&](int column, int first_row, int row_step) {
    if (tiling.skips_alpha && column % 4 == 3) return;
    std::byte* out = to + std::int64_t{column} * gap * Bytes + first_row * dst.row_stride;
#pragma unroll 1
    for (int row = first_row; row < rows; row += row_step, out += row_step * dst.row_stride) {
      *reinterpret_cast<Sample*>(out) = reinterpret_cast<const Sample*>(from + row * pitch)[column];
    }
  });
}

/// How many results a thread takes through an epilogue or a conversion at once. The code for that many, in all types,
/// is in each kernel, where it can outweigh the rest.
enum class Finish {
  one,      ///< For a kernel that no filter gives an epilogue.
  four,     ///< For one that takes far longer than a copy.
  sixteen,  ///< Or as many doubles as fit the same registers.
};

/// Takes `rows` rows of `samples` results from shared memory through the epilogue, to dst from `corner` on.
template <class Value, Finish Pace>
__device__ void finish_rows(const Tiling& tiling, const BlockPlace<4, 4>& corner, int offset, int pitch, int samples,
                            int rows) {
  constexpr int depth = Pace == Finish::sixteen ? 16 / sizeof(Value) : 1;
  constexpr int width = Pace == Finish::one ? 1 : 4;
  for_each_column(walk_over(ceil_div(samples, width)), [&](int column, int first_row, int row_step) {
    BlockPlace<depth, width> place{
        corner.sample + std::int64_t{width} * column * corner.gap, 0, corner.item, corner.gap, {0, row_step}};
    if constexpr (width == 4)
      place.columns = min(samples - 4 * column, tiling.skips_alpha ? 3 : 4);
    else if (tiling.skips_alpha && column % 4 == 3)
      return;
#pragma unroll 1
    for (int row = first_row; row < rows; row += depth * row_step) {
      place.y = corner.y + row;
      if constexpr (depth > 1) place.rows = small_quotient(rows - row + row_step - 1, row_step);
      std::byte* results = shared_memory() + offset + row * pitch + width * column * tiling.sample_bytes;
      finish_block<Value, true>(SampleBlock<depth, width>{tiling.result, results, row_step * pitch, 0, place.rows},
                                tiling.epilogue, tiling.dst, tiling.rounding, place);
    }
  });
}

/// A difference of bytes takes a tenth of the instructions if it stays in whole vectors. False, with nothing done,
/// unless the store is one and both images are aligned.
inline __device__ bool subtract_vectors(const Tiling& tiling, const BlockPlace<4, 4>& corner, int offset, int pitch,
                                        int bytes, int rows) {
  struct FourBytes {
    std::uint32_t word;
    __device__ FourBytes operator-(FourBytes less) const { return {__vsubus4(word, less.word)}; }
  };
  const auto other = corner.in(tiling.epilogue.other);
  const auto dst = corner.in(tiling.dst);
  const auto places = reinterpret_cast<std::uintptr_t>(other.first) | reinterpret_cast<std::uintptr_t>(dst.first) |
                      other.row_step | dst.row_step | bytes;
  if (!tiling.subtracts_bytes || corner.gap != 1 || places % 16 != 0) return false;
  for_each_column(walk_over(bytes / 16), [&](int column, int first_row, int row_step) {
#pragma unroll 4
    for (int row = first_row; row < rows; row += row_step) {
      std::uint32_t results[4];
      const uint4 others = __ldg(reinterpret_cast<const uint4*>(other.first + row * other.row_step) + column);
      load_words<4>(results, shared_memory() + offset + row * pitch + 16 * column);
      tiling.epilogue.with_difference<FourBytes>([&](auto formula) {
        for (int i = 0; const std::uint32_t word : {others.x, others.y, others.z, others.w})
          results[i] = formula(FourBytes{results[i]}, FourBytes{word}).word, ++i;
      });
      store_words<4>(dst.first + row * dst.row_step + 16 * column, results);
    }
  });
  return true;
}

/// Writes `patch` of dst from the tiling's planes `out`. All of a block's threads call this, after synchronising.
/// `Bytes` is the results' sample size, or 0 if only the tiling knows it. Their `Lane` sets an epilogue's precision.
template <Finish Pace, int Bytes, Type Lane = Type::f32>
__device__ void store_patch(const Tiling& tiling, const Patch& patch) {
  const View& dst = tiling.dst;
  const Planes& layout = tiling.out;
  const int sample_bytes = Bytes != 0 ? Bytes : tiling.sample_bytes;
  const auto with_sample_size = [&](auto function) {
    if constexpr (Bytes != 0)
      with_size<Bytes>(Bytes, function);
    else
      with_size<1, 2, 4>(sample_bytes, function);
  };
  int offset = layout.offset;
  if (patch.planes > 1) {
    std::byte* woven = shared_memory() + tiling.spare;
    with_sample_size([&](auto size) {
      if (patch.planes == 3)
        interleave<size(), 3>(woven, shared_memory() + offset, layout, patch.columns, patch.rows);
      else
        interleave<size(), 4>(woven, shared_memory() + offset, layout, patch.columns, patch.rows);
    });
    __syncthreads();
    offset = tiling.spare;
  }

  const std::int64_t first = patch.x * dst.channels + patch.channel;
  const int pitch = layout.pitch * patch.planes;
  const int samples = patch.columns * patch.planes;
  const int bytes = samples * sample_bytes;
  std::byte* to = row_of<std::byte>(dst, patch.y, patch.item) + first * sample_bytes;
  const std::byte* from = shared_memory() + offset;
  if (bytes == 16 * tiling.store_walk.columns)
    return store_vectors(to, dst.row_stride, from, pitch, patch.rows, tiling.store_walk);

  const bool one_of_many = patch.planes != dst.channels;
  if (!tiling.plain_store) {
    // This spares the code for results of other sizes.
    __builtin_assume(Bytes != 0 ? bytes_of(tiling.result) == Bytes : bytes_of(tiling.result) <= 4);
    const BlockPlace<4, 4> corner{first, patch.y, patch.item, one_of_many ? dst.channels : 1};
    if (Bytes == 1 && Pace != Finish::one && subtract_vectors(tiling, corner, offset, pitch, samples, patch.rows))
      return;
    if constexpr (Lane == Type::u64) {
      if (precision_for(tiling.result, tiling.epilogue, dst.type) == Precision::i128)
        return finish_rows<Int128, Pace>(tiling, corner, offset, pitch, samples, patch.rows);
    }
    using Value = std::conditional_t<finishes_in_doubles(Lane), double, float>;
    return finish_rows<Value, Pace>(tiling, corner, offset, pitch, samples, patch.rows);
  }
  if (one_of_many || tiling.skips_alpha)
    return with_sample_size([&](auto size) { scatter<size()>(to, tiling, from, pitch, samples, patch.rows); });
  store_rows(to, dst.row_stride, from, pitch, bytes, patch.rows);
}

}  // namespace tamis::detail::gpu
