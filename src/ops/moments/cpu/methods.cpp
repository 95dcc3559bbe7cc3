// The CPU's methods for moments. `blocks` lays a row of each term end to end, and a `WindowReduction` sums them as one.
// Limited by the traffic of those rows in the cache.
#include <optional>

#include "cpu/convert.hpp"
#include "cpu/epilogue.hpp"
#include "cpu/fold.hpp"
#include "cpu/gaps.hpp"
#include "cpu/line.hpp"
#include "cpu/processor.hpp"
#include "cpu/quotient.hpp"
#include "cpu/row_writer.hpp"
#include "cpu/window.hpp"
#include "ops/moments/cpu/kernels.hpp"
#include "ops/moments/line.hpp"
#include "ops/moments/steps.hpp"

namespace tamis::detail {
namespace cpu {
namespace {

/// For doubles.
const MissingTest is_absent{.mask = UINT64_MAX, .low = bits_as<std::uint64_t>(absent<double>), .value = absent<double>};

/// In place: gives all `channels` of each pixel the one sample that it has in `image`, if it has only one.
void repeat_channel(const ConstView& image, int channels, Type lanes, std::byte* row, std::int64_t pixels) {
  if (image.channels == channels) return;
  dispatch_among<std::int32_t, float, double>(lanes, [&]<class Lane>() {
    auto* samples = reinterpret_cast<Lane*>(row);
    for (std::int64_t x = pixels - 1; x >= 0; --x) std::fill_n(samples + x * channels, channels, Lane{samples[x]});
  });
}

/// In a row of the tile's centres, as doubles, makes those of missing samples `absent`.
void mark_holes(const Moments& job, const ThreadTile& tile, std::int64_t y, std::byte* centres) {
  const int channels = job.stencil.src.channels;
  for (const auto& [image, is_missing] : job.holes) {
    if (!is_missing) continue;
    const SampleRow row{image.type, address_of(image, {tile.x, tile.y + y, tile.item, 0}), tile.width * image.channels};
    if (image.channels == channels) {
      mark_missing(row, is_missing, Type::f64, bits_as<std::uint64_t>(absent<double>), centres);
      continue;
    }
    for (std::int64_t x = 0; x < tile.width; ++x) {
      if (is_missing_at(row.type, row.first + x * size_of(row.type), is_missing))
        std::fill_n(reinterpret_cast<double*>(centres) + x * channels, channels, absent<double>);
    }
  }
}

/// Writes a row of doubles, some of which may be `absent`.
void write_with_holes(const Moments& job, const RowWriter& writer, std::int64_t y, const std::byte* results) {
  const Type type = job.stencil.dst.type;
  writer.write_from(y, [&](std::byte* out) {
    convert_row(Type::f64, results, type, out, writer.samples(), job.stencil.rounding);
    mark_missing({Type::f64, results, writer.samples()}, is_absent, type, job.out_bits, out);
  });
}

/// Each sample takes `digits` lanes.
WindowReduction sums_of(const Moments& job, const MomentKernels& kernels, int digits) {
  return {job.stencil, Reduction::sum, kernels.sums, digits, job.has_whole_sums(largest_f64_sum)};
}

void sum_tile(const Moments& job, const MomentKernels& kernels, const ThreadTile& tile) {
  const int channels = job.stencil.src.channels;
  Stencil first = job.stencil;
  first.result = kernels.results;
  Stencil second = first;
  second.src = job.second;
  second.border_value = job.second_border_value;
  second.dst = job.second_dst;

  const RowReader reader(first, tile);
  const bool skips_absent = job.skips_absent();
  const RowWriter writer = skips_absent ? RowWriter(first.dst, first.channels, tile) : RowWriter(first, tile);
  std::optional<RowReader> second_reader;
  std::optional<RowWriter> second_writer;
  if (!second.src.empty()) second_reader.emplace(second, tile);
  if (!second.dst.empty()) second_writer.emplace(second, tile);
  const Rows inputs(2, reader.samples() * size_of(kernels.sums));
  const Rows results(2, writer.samples() * size_of(kernels.results));

  const auto load = [&](std::int64_t j, std::byte* lanes) {
    if (kernels.terms == 1) return read_as(kernels.sums, reader, j, lanes);
    read_as(kernels.sums, reader, j, inputs[0]);
    if (skips_absent) mark_absent(reader, j, channels, job.src_is_missing, Type::f64, inputs[0]);
    if (second_reader) {
      read_as(kernels.sums, *second_reader, j, inputs[1]);
      if (skips_absent)
        mark_absent(*second_reader, j, job.second.channels, job.second_is_missing, Type::f64, inputs[1]);
      repeat_channel(job.second, channels, kernels.sums, inputs[1], reader.samples() / channels);
    }
    kernels.take_terms(inputs, lanes, reader.samples());
  };
  const auto store = [&](std::int64_t y, std::byte* sums) {
    if (const ConstView& centres = job.centres; !centres.empty()) {
      convert_row(centres.type, centres.row(tile.y + y, tile.item) + tile.x * centres.pixel_bytes(), kernels.results,
                  results[0], tile.width * centres.channels);
      repeat_channel(centres, channels, kernels.results, results[0], tile.width);
      mark_holes(job, tile, y, results[0]);
    }
    kernels.finish(job, sums, reader.samples(), results, writer.samples());
    skips_absent ? write_with_holes(job, writer, y, results[0]) : writer.write(y, results[0]);
    if (second_writer) second_writer->write(y, results[1]);
  };
  ThreadTile of_all_terms = tile;
  of_all_terms.width += (kernels.terms - 1) * reader.samples() / channels;
  sums_of(job, kernels, 1).run(of_all_terms, load, store);
}

Fit fit_blocks(const Moments& /*job*/, const Call& /*call*/) { return fit_if(has_simd()); }

bool moments_by_blocks(const Moments& job, Call& call) {
  const MomentKernels kernels = kernels_for(job);
  const ThreadTiling tiling = sums_of(job, kernels, kernels.terms).tiling();
  return for_each_tile_if_room(call, job.stencil, tiling,
                               [&](const ThreadTile& tile) { sum_tile(job, kernels, tile); });
}

}  // namespace
}  // namespace cpu

template <>
Methods<Moments> cpu_methods() {
  static constexpr Method<Moments> methods[] = {
      cpu::line_method<moments_on_line, Moments>,
      cpu::folded<Moments>,
      {"blocks", cpu::fit_blocks, cpu::moments_by_blocks},
      in_steps<Moments, cpu::Processor, sum_in_blocks>,
  };
  return methods;
}

}  // namespace tamis::detail
