// A back end lists an image's different values in order. Each pixel then looks for its own in the list.
#pragma once

#include "ops/relabel/op.hpp"

namespace tamis::detail {

/// Ordinals. That of 0 is always among them.
struct ValueList {
  [[nodiscard]] TAMIS_HD std::uint32_t place_of(std::uint64_t ordinal) const {
    std::uint32_t low = 0;
    for (std::uint32_t span = *length; span > 1; span -= span / 2)
      low += values[low + span / 2] <= ordinal ? span / 2 : 0;
    return low;
  }

  const std::uint64_t* values;
  const std::uint32_t* length;
};

template <class Processor>
void write_places(Processor& processor, const Renumbering& job, Lattice image, std::int64_t item, ValueList list) {
  const std::uint32_t most = job.goal.most();
  processor.each_stretch(image, [=] TAMIS_HD(typename Processor::Stretch stretch) {
    const std::uint64_t zero = job.src.ordinals.zero;
    std::uint64_t known = zero;
    std::uint32_t label = 0;
    Voxel p{stretch.first.x, stretch.first.y, stretch.first.z, item};
    for (int i = 0; i < stretch.count; ++i, p.x += stretch.lanes) {
      const std::uint64_t ordinal = job.src(p);
      if (ordinal != known && ordinal != zero) label = list.place_of(known = ordinal) + (ordinal < zero ? 1 : 0);
      set_bits_at(job.goal.labels, p, ordinal == zero ? 0 : std::min(label, most));
    }
  });
  processor.each(1, [=] TAMIS_HD(std::int64_t) { Cell{job.goal.count, {.item = item}}.set_whole(*list.length - 1); });
}

/// `List` keeps its result in scratch.
template <class Processor, ValueList (*List)(Processor&, const Renumbering&, Lattice image, std::int64_t item)>
void renumber(const Renumbering& job, Processor& processor) {
  Lattice image = job.pixels;
  image.items = 1;
  for (std::int64_t item = 0; item < job.pixels.items; ++item) {
    const Call::ScratchScope scope(processor.call);
    write_places(processor, job, image, item, List(processor, job, image, item));
  }
}

}  // namespace tamis::detail
