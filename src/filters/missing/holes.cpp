#include "filters/missing/holes.hpp"

#include "core/steps/ordinals.hpp"

namespace tamis::detail {

void mark(const VolumeStencil& stencil, std::uint64_t bits, const volume::ConstView& flags,
          const MissingTest& is_missing, Call& call, const Gain* unless_rescaled) {
  if (stencil.empty() || !is_missing) return;
  for_each_stack({stencil.dst, flags}, [&](auto images_of) {
    run_aside(Marking{images_of(flags), is_missing, images_of(stencil.dst), stencil.channels, bits, unless_rescaled},
              call);
  });
}

bool make_border_missing(Stencil& stencil, const Absence& absence) {
  if (!value_is_missing(absence.is_missing, stencil.src.type)) return false;
  if (absence.border_is_missing) stencil.border = Border::constant, stencil.border_value = absence.is_missing.value;
  return true;
}

Split::Split(const VolumeStencil& whole, const VolumeBand& band, std::span<const volume::View> sources,
             std::span<const volume::View> outputs, double fill, const Absence& absence, Call& call)
    : part(band),
      stencil(band.of(whole)),
      sources(sources),
      outputs(outputs),
      fill_(fill),
      border_is_missing_(absence.border_is_missing),
      source_(source_of(whole, band.part)) {
  const volume::ConstView src = stencil.src.crop(source_);
  const volume::View values = sources.size() > 1 ? sources.front() : volume::View{};
  for_each_stack({src}, [&](auto images_of) {
    run_aside(Filling{images_of(src), absence.is_missing, images_of(values), bits_of(src.front.type, fill),
                      images_of(presence())},
              call);
  });
}

VolumeStencil Split::reading(const volume::View& src, double border_value) const {
  VolumeStencil result = stencil;
  result.src = src;
  result.origin = {stencil.origin.x - source_.x, stencil.origin.y - source_.y, stencil.origin.z - source_.z};
  result.border = with_constant_for_ignore(stencil.border);
  result.border_value = result.has_border(Border::constant) ? border_value : 0;
  return result;
}

VolumeStencil Split::on_values() const {
  return reading(sources.front(), border_is_missing_ ? fill_ : stencil.border_value);
}

VolumeStencil Split::on_presence() const {
  VolumeStencil result = reading(presence(), border_is_missing_ ? 0 : 1);
  result.write_to(outputs.back());
  return result;
}

void for_each_split(const VolumeStencil& stencil, const Rooms& rooms, const Absence& absence, Call& call,
                    const std::function<void(const Split&)>& work) {
  if (!has_work(stencil, call)) return;
  VolumeStencil shape = stencil;
  shape.dst.front.channels = stencil.src.front.channels;
  const auto covered = [&](volume::Cuboid part) { return source_of(stencil, part).size(); };
  Intermediates all;
  for (const Type type : rooms.sources) all.push_back({type, covered});
  all.push_back({Type::u8, covered});
  for (const Type type : rooms.outputs) all.push_back({type});
  for_each_band(call, shape, all, [&](const VolumeBand& band, auto room) {
    work({stencil, band, room.first(rooms.sources.size() + 1), room.last(rooms.outputs.size()), rooms.fill, absence,
          call});
  });
}

}  // namespace tamis::detail
