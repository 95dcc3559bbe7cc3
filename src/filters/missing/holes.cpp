#include "filters/missing/holes.hpp"

#include "core/steps/ordinals.hpp"

namespace tamis::detail {
namespace {

constexpr int presence_room = 1;

}  // namespace

void mark(const VolumeStencil& stencil, std::uint64_t bits, const volume::ConstView& flags,
          const MissingTest& is_missing, Call& call, const Gain* unless_rescaled) {
  if (stencil.empty() || !is_missing) return;
  for_each_stack({stencil.dst, flags}, [&](auto images_of) {
    run_aside(Marking{images_of(flags), is_missing, images_of(stencil.dst), stencil.channels, bits, unless_rescaled},
              call);
  });
}

Split::Split(const VolumeStencil& whole, const VolumeBand& band, std::span<const volume::View> room,
             const Absence& absence, Call& call)
    : part(band),
      stencil(band.of(whole)),
      room_(room),
      absence_(absence),
      call_(call),
      source_(source_of(whole, band.part)) {}

volume::View Split::like(volume::ConstView model, int room, Type type) const {
  model.front.type = type;
  return packed_like(model, room_[room].front.data);
}

volume::View Split::outputs_in(int room, Type type) const {
  volume::ConstView model = stencil.dst;
  model.front.channels = stencil.src.front.channels;
  return like(model, room, type);
}

VolumeStencil Split::reading(const volume::View& src, double border_value) const {
  VolumeStencil result = stencil;
  result.src = src;
  result.origin = {stencil.origin.x - source_.x, stencil.origin.y - source_.y, stencil.origin.z - source_.z};
  result.border = with_constant_for_ignore(stencil.border);
  result.border_value = result.has_border(Border::constant) ? border_value : 0;
  return result;
}

void Split::split(const volume::View& values, std::uint64_t fill) {
  const volume::ConstView src = stencil.src.crop(source_);
  presence_ = sources_in(presence_room, Type::u8);
  for_each_stack({src}, [&](auto images_of) {
    run_aside(Filling{images_of(src), absence_.is_missing, images_of(values), fill, images_of(presence_)}, call_);
  });
}

VolumeStencil Split::on_values(double fill) {
  const Type type = stencil.src.front.type;
  const volume::View values = sources_in(0, type);
  split(values, bits_of(type, fill));
  return reading(values, absence_.border_is_missing ? fill : stencil.border_value);
}

VolumeStencil Split::on_presence(Type type, int into) {
  if (presence_.empty()) split({}, 0);
  VolumeStencil result = reading(presence_, absence_.border_is_missing ? 0 : 1);
  result.write_to(outputs_in(into, type));
  return result;
}

void for_each_split(const VolumeStencil& stencil, Type widest, int rooms, const Absence& absence, Call& call,
                    const std::function<void(Split&)>& work) {
  if (!has_work(stencil, call)) return;
  // The rooms have src's channels, and what the windows cover of it is no smaller than the outputs.
  VolumeStencil shape = stencil;
  shape.dst.front.channels = stencil.src.front.channels;
  const auto size_for = [&](volume::Cuboid part) { return source_of(stencil, part).size(); };
  for_each_band(call, shape, {widest, rooms, size_for, presence_room}, [&](const VolumeBand& band, auto room) {
    Split split(stencil, band, room, absence, call);
    work(split);
  });
}

}  // namespace tamis::detail
