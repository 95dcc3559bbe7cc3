// The CPU's one method for each pointwise job: rows from src, through the writer. Limited by memory.
#include "cpu/epilogue.hpp"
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
  std::vector<double> conditions(count);
  std::vector<Word> results(count);
  const auto constant_row = [&](const Selection::Choice& choice) {
    return std::vector<Word>(choice.image.empty() ? count : 0, static_cast<Word>(choice.sample));
  };
  const std::vector<Word> constants[] = {constant_row(job.inside), constant_row(job.outside)};

  for (std::int64_t y = 0; y < tile.height; ++y) {
    convert_row(src.type, row_in(src, tile, y), Type::f64, conditions.data(), count / repeats);
    for (std::int64_t x = tile.width - 1; x >= 0 && repeats > 1; --x)
      std::fill_n(&conditions[x * repeats], repeats, double{conditions[x]});
    const auto row_of = [&](const ConstView& image, const std::vector<Word>& constant) {
      return image.empty() ? constant.data() : reinterpret_cast<const Word*>(row_in(image, tile, y));
    };
    const Word* inside = row_of(job.inside.image, constants[0]);
    const Word* outside = row_of(job.outside.image, constants[1]);
    const auto [low, high] = job.range;
    for (std::int64_t i = 0; i < count; ++i) {
      const Word mask = -static_cast<Word>(int{conditions[i] >= low} & int{conditions[i] <= high});
      results[i] = (inside[i] & mask) | (outside[i] & ~mask);
    }
    writer.write(y, reinterpret_cast<const std::byte*>(results.data()));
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
