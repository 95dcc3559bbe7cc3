// Flat masks, by `WindowReduction` on the samples' keys.
#include "cpu/keys.hpp"
#include "cpu/row_reader.hpp"
#include "cpu/row_writer.hpp"
#include "cpu/window.hpp"
#include "ops/extrema/cpu/methods.hpp"

namespace tamis::detail::cpu {

bool extremum_by_sliding(const Extremum& job, Call& call) {
  const Type type = job.stencil.src.type;
  const WindowReduction window(call, job.stencil, job.mask, job.maximum ? Reduction::maximum : Reduction::minimum,
                               key_type(type));
  const KeyCode code(type, job.missing, job.maximum ? NanKey::greatest : NanKey::least);
  return for_each_tile_if_room(call, job.stencil, window.tiling(), [&](const ThreadTile& tile) {
    const RowReader reader(job.stencil, tile);
    const RowWriter writer(job.stencil, tile);
    const auto load = [&](std::int64_t j, std::byte* lanes) {
      reader.read(j, lanes);
      code.to_keys(lanes, reader.samples());
    };
    window.run(tile, load, [&](std::int64_t y, std::byte* results) {
      code.from_keys(results, writer.samples());
      writer.write(y, results);
    });
  });
}

}  // namespace tamis::detail::cpu
