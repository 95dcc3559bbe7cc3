// Flat masks, by `WindowReduction` on the samples themselves, or for f32 on integers of the same order.
#include "cpu/convert.hpp"
#include "cpu/row_writer.hpp"
#include "cpu/window.hpp"
#include "ops/extrema/cpu/methods.hpp"

namespace tamis::detail::cpu {

bool extremum_by_sliding(const Extremum& job, Call& call) {
  const Type type = job.stencil.src.type;
  const bool floats = type == Type::f32;
  const WindowReduction window(job.stencil, job.mask, job.maximum ? Reduction::maximum : Reduction::minimum,
                               floats ? Type::i32 : type);
  return for_each_tile_if_room(call, job.stencil, window.tiling(), [&](const ThreadTile& tile) {
    const RowReader reader(job.stencil, tile);
    const RowWriter writer(job.stencil, tile);
    const auto load = [&](std::int64_t j, std::byte* lanes) {
      reader.read(j, lanes);
      if (floats) to_ordered(lanes, lanes, reader.samples(), job.maximum ? INT32_MAX : INT32_MIN);
    };
    window.run(tile, load, [&](std::int64_t y, std::byte* results) {
      if (floats) from_ordered(results, writer.samples());
      writer.write(y, results);
    });
  });
}

}  // namespace tamis::detail::cpu
