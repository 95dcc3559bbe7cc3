#include "filters/volume/halves.hpp"

#include "core/steps/ordinals.hpp"
#include "ops/halves/op.hpp"

namespace tamis::detail {

bool run_by_halves(const VolumeStencil& whole, double magnitude, std::int64_t divisor, Call& call,
                   const std::function<void(const VolumeStencil&)>& sum) {
  const Type type = whole.src.front.type;
  const bool stores_plainly = !whole.epilogue && whole.result == whole.dst.front.type;
  if (!is_wide_integer(type) || whole.window.depth == 1 || whole.empty() || !(magnitude < 0x1p20) || !stores_plainly)
    return false;
  // With `wrap`, a band may need all of src.
  const double most_bytes = 6.0 * sizeof(double) * whole.src.size().count() * whole.src.front.channels;
  if (!forced_method().empty() || (whole.has_border(Border::wrap) && most_bytes > call.scratch_left())) return false;

  const auto size_for = [&](volume::Cuboid part) { return source_of(whole, part).size(); };
  for_each_band(call, whole, Intermediates(3, {Type::f64, size_for}), [&](const VolumeBand& band, auto room) {
    const auto doubles_like = [&](volume::ConstView model, int number) {
      model.front.type = Type::f64;
      return packed_like(model, room[number].front.data);
    };
    const VolumeStencil part = band.of(whole);
    const volume::Cuboid source = source_of(whole, band.part);
    const volume::ConstView samples = part.src.crop(source);
    const volume::View halves = doubles_like(samples, 2);
    for (const int high : {0, 1}) {
      run(Halving{samples, halves, high == 1}, call);
      VolumeStencil half = part;
      half.src = halves;
      half.origin = {part.origin.x - source.x, part.origin.y - source.y, part.origin.z - source.z};
      half.border_value = half_of(type, bits_of(type, whole.border_value), high == 1);
      half.write_to(doubles_like(part.dst, high));
      sum(half);
    }
    run(Joining{doubles_like(part.dst, 0), doubles_like(part.dst, 1), part.dst, part.channels, divisor, part.rounding,
                magnitude},
        call);
  });
  record_method("halves");
  return true;
}

double whole_magnitude(const Cells& weights) {
  return weights.type == Type::i32 && !weights.on_gpu ? weights.magnitude() : HUGE_VAL;
}

}  // namespace tamis::detail
