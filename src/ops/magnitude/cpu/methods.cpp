// The CPU's one method: a row of lengths at a time, through the writer.
#include "cpu/row_writer.hpp"
#include "ops/magnitude/op.hpp"

namespace tamis::detail {
namespace cpu {
namespace {

template <class Value>
void measure_tile(const Magnitude& job, const ThreadTile& tile) {
  const RowWriter writer(job.stencil, tile);
  const std::int64_t count = writer.samples();
  for (std::int64_t row = 0; row < tile.height; ++row) {
    const auto in = [&](const ConstView& part) {
      return part.row<Value>(tile.y + row, tile.item) + tile.x * part.channels;
    };
    writer.write_from(row, [&, x = in(job.stencil.src), y = in(job.y), z = in(job.z)](std::byte* results) {
      auto* out = reinterpret_cast<double*>(results);
      if (job.norm == Norm::l1) {
        for (std::int64_t i = 0; i < count; ++i) out[i] = Magnitude::manhattan(x[i], y[i], z[i]);
      } else {
        for (std::int64_t i = 0; i < count; ++i) out[i] = Magnitude::euclidean(x[i], y[i], z[i]);
      }
    });
  }
}

bool measure_rows(const Magnitude& job, Call& call) {
  const auto measure = job.y.type == Type::f32 ? measure_tile<float> : measure_tile<double>;
  for_each_tile(call, job.stencil, {tile_width(job.stencil, 4096), 6}, std::bind_front(measure, std::cref(job)));
  return true;
}

}  // namespace
}  // namespace cpu

template <>
Methods<Magnitude> cpu_methods() {
  static constexpr Method<Magnitude> methods[] = {{"general", nullptr, cpu::measure_rows}};
  return methods;
}

}  // namespace tamis::detail
