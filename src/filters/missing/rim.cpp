#include "filters/missing/rim.hpp"

#include <vector>

namespace tamis::detail {
namespace {

/// What a slab costs, in the samples that a chain filters in that time: on a GPU for its launches, and on a CPU for
/// each of its rows.
constexpr double samples_for_a_slab = 1.5e6;
constexpr double samples_for_a_row = 150;

}  // namespace

bool run_with_rim(const VolumeStencil& stencil, const Absence& absence, const Call& call, const StencilWork& plain,
                  const StencilWork& of_present) {
  if (absence.is_missing || stencil.empty()) return false;
  const volume::Size size = stencil.dst.size();
  VolumeStencil replicated = stencil;
  volume::Cuboid inner{0, 0, 0, size.width, size.height, size.depth};
  std::vector<volume::Cuboid> slabs;
  using Side = std::int64_t volume::Cuboid::*;
  const auto peel = [&](Border& border, Side start, Side length, std::int64_t origin, std::int64_t places) {
    if (border != Border::ignore) return;
    border = Border::replicate;
    const std::int64_t begin = std::clamp<std::int64_t>(-origin, 0, inner.*length);
    const std::int64_t end = std::clamp(places - origin, begin, inner.*length);
    for (const auto& [first, last] : {IndexRange{0, begin}, IndexRange{end, inner.*length}}) {
      volume::Cuboid slab = inner;
      slab.*start = first, slab.*length = last - first;
      if (slab.size().count() > 0) slabs.push_back(slab);
    }
    inner.*start = begin, inner.*length = end - begin;
  };
  using volume::Cuboid;
  const volume::Size src = stencil.src.size();
  const auto& [window, origin] = std::tie(stencil.window, stencil.origin);
  peel(replicated.border.z, &Cuboid::z, &Cuboid::depth, origin.z, src.depth - window.depth + 1);
  peel(replicated.border.y, &Cuboid::y, &Cuboid::height, origin.y, src.height - window.height + 1);
  peel(replicated.border.x, &Cuboid::x, &Cuboid::width, origin.x, src.width - window.width + 1);

  const std::int64_t batch = stencil.dst.front.batch;
  const auto samples_in = [&](volume::Size part) { return 1.0 * part.count() * batch * stencil.channels; };
  double cost = samples_in(size) / 4;  // The plain job's.
  for (const Cuboid& slab : slabs) {
    const volume::Size source = source_of(stencil, slab).size();
    cost += samples_in(source) +
            (call.on_gpu() ? samples_for_a_slab : samples_for_a_row * slab.height * slab.depth * batch);
  }
  if (cost >= samples_in(size) && !slabs.empty() && forced_method() != "rim") return false;
  plain(replicated);
  for (const Cuboid& slab : slabs) of_present(VolumeBand{slab, 0, batch}.of(stencil));
  if (!slabs.empty()) record_method("rim");
  return true;
}

}  // namespace tamis::detail
