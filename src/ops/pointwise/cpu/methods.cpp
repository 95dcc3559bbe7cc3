// The CPU's one method for each pointwise job: rows from src, through the writer. Limited by memory.
#include "cpu/range.hpp"
#include "cpu/row_writer.hpp"
#include "ops/pointwise/op.hpp"

namespace tamis::detail {
namespace cpu {
namespace {

const std::byte* row_in(const ConstView& view, const ThreadTile& tile, std::int64_t y) {
  return view.row(tile.y + y, tile.item) + tile.x * view.pixel_bytes();
}

ThreadTiling tiling_for(const Stencil& stencil) { return {tile_width(stencil, 16384), 2}; }

bool copy_rows(const Pointwise& given, Call& call) {
  const Stencil stencil = with_long_rows(given).stencil;
  if (stencil.has_plain_store() && stencil.src.data == stencil.dst.data) return true;
  for_each_tile(call, stencil, tiling_for(stencil), [&](const ThreadTile& tile) {
    const RowWriter writer(stencil, tile);
    for (std::int64_t y = 0; y < tile.height; ++y) writer.write(y, row_in(stencil.src, tile, y));
  });
  return true;
}

template <class Word>
void select_tile(const Selection& job, const ThreadTile& tile) {
  const ConstView& src = job.stencil.src;
  const RowWriter writer(job.stencil.dst, job.stencil.channels, tile);
  const std::int64_t count = writer.samples();
  const int repeats = job.stencil.dst.channels / src.channels;
  std::vector<Word> masks(count);
  const auto constant_row = [&](const Selection::Choice& choice) {
    return std::vector<Word>(choice.image.empty() ? count : 0, static_cast<Word>(choice.sample));
  };
  const std::vector<Word> constants[] = {constant_row(job.inside), constant_row(job.outside)};

  for (std::int64_t y = 0; y < tile.height; ++y) {
    dispatch(src.type, [&]<class T>() {
      const auto* samples = reinterpret_cast<const T*>(row_in(src, tile, y));
      std::transform(samples, samples + count / repeats, masks.begin(),
                     [in_range = RangeTest<T>(job.range)](T sample) { return -static_cast<Word>(in_range(sample)); });
    });
    for (std::int64_t x = tile.width - 1; x >= 0 && repeats > 1; --x)
      std::fill_n(&masks[x * repeats], repeats, Word{masks[x]});
    const auto row_of = [&](const ConstView& image, const std::vector<Word>& constant) {
      return image.empty() ? constant.data() : reinterpret_cast<const Word*>(row_in(image, tile, y));
    };
    const Word* inside = row_of(job.inside.image, constants[0]);
    const Word* outside = row_of(job.outside.image, constants[1]);
    Word* results = masks.data();
    for (std::int64_t i = 0; i < count; ++i) results[i] = (inside[i] & results[i]) | (outside[i] & ~results[i]);
    writer.write(y, reinterpret_cast<const std::byte*>(results));
  }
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
