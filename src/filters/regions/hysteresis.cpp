#include "filters/regions/hysteresis.hpp"

#include "filters/regions/call.hpp"
#include "ops/components/op.hpp"

namespace tamis::detail {

void keep_strong_chains(const ConstView& grades, double strong, const View& dst, std::uint64_t colour, Call& call) {
  const std::int64_t most = max_region_pixels / dst.size.area();
  for (std::int64_t first = 0; first < dst.batch; first += most) {
    const Group group{first, {dst.size.width, dst.size.height, 1, std::min(most, dst.batch - first), 2}};
    const volume::ConstView candidates{group(grades), 1};
    const Choice choice{.dst = {group(dst), 1},
                        .areas = Choice::Areas::touched,
                        .marks = {candidates, {strong, strong}, false},
                        .colour = {colour}};
    run(Components{.pixels = group.pixels, .members = {candidates}, .connectivity = 2, .goal = choice}, call);
  }
}

}  // namespace tamis::detail
