// The CPU's one method for each pointwise job: rows from src, through the writer. Limited by memory.
#include "cpu/processor.hpp"
#include "cpu/range.hpp"
#include "cpu/row_writer.hpp"
#include "cpu/tuning.hpp"
#include "ops/pointwise/op.hpp"

namespace tamis::detail {
namespace cpu {
namespace {

const std::byte* row_in(const ConstView& view, const ThreadTile& tile, std::int64_t y) {
  return view.row(tile.y + y, tile.item) + tile.x * view.pixel_bytes();
}

/// To start a tile takes as long as several thousand bytes do. One that skips alpha is staged, and so must fit the
/// cache.
ThreadTiling tiling_for(const Stencil& stencil) {
  return {tile_width(stencil, stencil.channels < stencil.dst.channels ? 1 << 14 : 1 << 16), 2};
}

bool copy_rows(const Pointwise& given, Call& call) {
  const Stencil stencil = with_long_rows(given).stencil;
  if (stencil.has_plain_store() && stencil.src.data == stencil.dst.data) return true;
  for_each_tile(call, stencil, tiling_for(stencil), [&](const ThreadTile& tile) {
    const RowWriter writer(stencil, tile);
    for (std::int64_t y = 0; y < tile.height; ++y) writer.write(y, row_in(stencil.src, tile, y));
  });
  return true;
}

/// A mark for each of `count` samples of dst from `first` on, when `repeats` neighbours share one of src's.
void find_marks(const Marker& mark, const std::byte* row, int size, int repeats, std::int64_t first, std::int64_t count,
                std::uint8_t* marks) {
  const std::int64_t begin = first / repeats;
  const std::int64_t end = ceil_div(first + count, repeats);
  mark(row + begin * size, marks, end - begin);
  for (std::int64_t x = end - 1, i = count; repeats > 1 && i > 0; --x) {
    const std::uint8_t shared = marks[x - begin];
    for (const std::int64_t least = std::max<std::int64_t>(x * repeats - first, 0); i > least;) marks[--i] = shared;
  }
}

/// `out` may be any of the inputs.
template <class Word>
void blend(RangeTest<std::uint8_t> in_range, const std::uint8_t* marks, const Word* inside, const Word* outside,
           Word* out, std::int64_t count) {
#pragma GCC ivdep
  for (std::int64_t i = 0; i < count; ++i) {
    const Word mask = -static_cast<Word>(in_range(marks[i]));
    out[i] = (inside[i] & mask) | (outside[i] & ~mask);
  }
}

template <class Word>
void select_tile(const Selection& job, const ThreadTile& tile) {
  constexpr std::int64_t most = tuning::streamed_piece_bytes / sizeof(Word);
  const ConstView& src = job.stencil.src;
  const RowWriter writer(job.stencil.dst, job.stencil.channels, tile);
  const int repeats = job.stencil.dst.channels / src.channels;
  const bool is_marks = with_bool_as_u8(src.type) == Type::u8 && repeats == 1;  // Then the blend tests src itself.
  const RangeTest<std::uint8_t> in_range(is_marks ? job.range : Range{1, 1});
  const Marker mark = marker_for(src.type, job.range);
  Word constants[2][most];
  std::fill_n(constants[0], std::min(most, writer.samples()), job.inside.sample);
  std::fill_n(constants[1], std::min(most, writer.samples()), job.outside.sample);

  std::int64_t y = 0;
  const RowWriter::MakePiece select = [&](std::int64_t first, std::int64_t total, std::byte* out) {
    for (std::int64_t done = 0; done < total; done += most) {
      const auto choice = [&](const ConstView& image, const Word* constant) {
        return image.empty() ? constant : reinterpret_cast<const Word*>(row_in(image, tile, y)) + first + done;
      };
      const std::int64_t count = std::min(most, total - done);
      const std::byte* row = row_in(src, tile, y);
      std::uint8_t room[most];
      if (!is_marks) find_marks(mark, row, size_of(src.type), repeats, first + done, count, room);
      const std::uint8_t* marks = is_marks ? reinterpret_cast<const std::uint8_t*>(row) + first + done : room;
      at_full_width([&] {
        blend(in_range, marks, choice(job.inside.image, constants[0]), choice(job.outside.image, constants[1]),
              reinterpret_cast<Word*>(out) + done, count);
      });
    }
  };
  for (; y < tile.height; ++y) writer.write_pieces(y, select);
}

bool select_rows(const Selection& given, Call& call) {
  const Selection job = with_long_rows(given);
  for_each_tile(call, job.stencil, tiling_for(job.stencil), [&](const ThreadTile& tile) {
    dispatch_size(job.stencil.dst.type, [&]<class Word>() { select_tile<Word>(job, tile); });
  });
  return true;
}

}  // namespace
}  // namespace cpu

template <>
Methods<Pointwise> cpu_methods() {
  static constexpr Method<Pointwise> methods[] = {{"general", nullptr, cpu::copy_rows}};
  return methods;
}

template <>
Methods<Selection> cpu_methods() {
  static constexpr Method<Selection> methods[] = {{"general", nullptr, cpu::select_rows}};
  return methods;
}

}  // namespace tamis::detail
