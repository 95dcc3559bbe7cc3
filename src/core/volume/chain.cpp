#include "core/volume/chain.hpp"

#include <numeric>

#include "cpu/tuning.hpp"

namespace tamis::detail {
namespace {

using volume::Axis;
using volume::Cuboid;

/// Even where the bound is spent, smaller bands would take too long.
constexpr double least_band_bytes = 1 << 20;

Cuboid all_of(volume::Size size) { return {0, 0, 0, size.width, size.height, size.depth}; }

/// For volumes of `size` with no padding, whose channels and device are dst's.
volume::View layout_for(const VolumeStencil& stencil, Type type, volume::Size size, std::int64_t batch, void* data) {
  const View& dst = stencil.dst.front;
  return packed_like({{nullptr, type, size.slice(), dst.channels, 0, batch, 0, dst.device}, size.depth}, data);
}

/// Cuts `whole` into parts of `size`, and calls `visit` with each.
template <class Visit>
void for_each_part(volume::Size whole, volume::Size size, Visit visit) {
  for (std::int64_t z = 0; z < whole.depth; z += size.depth) {
    for (std::int64_t y = 0; y < whole.height; y += size.height) {
      for (std::int64_t x = 0; x < whole.width; x += size.width) {
        visit(Cuboid{x, y, z, std::min(size.width, whole.width - x), std::min(size.height, whole.height - y),
                     std::min(size.depth, whole.depth - z)});
      }
    }
  }
}

}  // namespace

Cuboid source_of(const VolumeStencil& stencil, Cuboid part) {
  const auto along = [](std::int64_t begin, std::int64_t cells, std::int64_t size, Border border) {
    return detail::source_of({begin, begin + cells - 1}, size, border);
  };
  const auto& [src, window, origin, border] = std::tie(stencil.src, stencil.window, stencil.origin, stencil.border);
  const IndexRange x = along(origin.x + part.x, part.width + window.width, src.size().width, border.x);
  const IndexRange y = along(origin.y + part.y, part.height + window.height, src.size().height, border.y);
  const IndexRange z = along(origin.z + part.z, part.depth + window.depth, src.depth, border.z);
  return {x.begin, y.begin, z.begin, x.end - x.begin, y.end - y.begin, z.end - z.begin};
}

VolumeStencil VolumeBand::of(VolumeStencil stencil) const {
  if (stencil.empty()) return stencil;
  stencil.src = stencil.src.item(first_item).batched(items, stencil.src.front.batch_stride);
  stencil.epilogue.other = of(stencil.other()).front;
  stencil.dst = of(stencil.dst);
  stencil.origin = {stencil.origin.x + part.x, stencil.origin.y + part.y, stencil.origin.z + part.z};
  return stencil;
}

void for_each_band(Call& call, const VolumeStencil& stencil, const Intermediates& intermediates,
                   const std::function<void(const VolumeBand&, std::span<const volume::View>)>& work) {
  const auto layout_of = [&](std::size_t i, Cuboid part, std::int64_t items = 1, void* data = nullptr) {
    return layout_for(stencil, intermediates[i].type, intermediates[i].size_for(part), items, data);
  };
  std::vector<volume::View> between;
  for (const Intermediate& own : intermediates) between.push_back(layout_for(stencil, own.type, {}, 1, nullptr));
  if (stencil.empty()) return work({}, between);
  const auto bytes_for = [&](volume::Size size) {
    double total = 0;
    for (std::size_t i = 0; i < between.size(); ++i) total += layout_of(i, all_of(size)).front.batch_stride;
    return total;
  };

  // The jobs should get the other half of the scratch.
  const double room = std::clamp(0.5 * static_cast<double>(call.scratch_left()), least_band_bytes, most_band_bytes);
  const double wanted = call.on_gpu() ? room : std::min(room, cpu::tuning::volume_band_bytes * between.size());
  // A step that saves less than `saving` of the bytes leaves mostly halo.
  const auto halved = [&](volume::Size size, std::int64_t volume::Size::* side, std::int64_t least, double budget,
                          double saving) {
    while (bytes_for(size) > budget && size.*side >= 2 * least) {
      volume::Size half = size;
      half.*side = ceil_div(size.*side, 2);
      if (bytes_for(half) > (1 - saving) * bytes_for(size)) break;
      size = half;
    }
    return size;
  };
  // Splitting the batch or the slices repeats the least work, so those go first.
  const volume::Size whole = stencil.dst.size();
  volume::Size size = halved(whole, &volume::Size::depth, stencil.window.depth, wanted, 0.25);
  if (whole.depth == 1) size = halved(size, &volume::Size::height, 4 * stencil.window.height, wanted, 0.25);
  // Bands that would leave the jobs less than a quarter are worth cutting even for a small saving.
  for (const auto& [budget, saving] : {std::pair{room, 0.25}, {1.5 * room, 0.1}}) {
    for (const auto side : {&volume::Size::depth, &volume::Size::height, &volume::Size::width})
      size = halved(size, side, 1, budget, saving);
  }

  std::vector<std::int64_t> item_bytes(between.size());
  for_each_part(whole, size, [&](Cuboid part) {
    for (std::size_t i = 0; i < between.size(); ++i)
      item_bytes[i] = std::max(item_bytes[i], layout_of(i, part).front.batch_stride);
  });
  const std::int64_t batch = stencil.dst.front.batch;
  const std::int64_t items = std::clamp<std::int64_t>(
      static_cast<std::int64_t>(wanted) / std::reduce(item_bytes.begin(), item_bytes.end()), 1, batch);
  const Call::ScratchScope scope(call);
  for (std::size_t i = 0; i < between.size(); ++i) between[i].front.data = call.scratch(items * item_bytes[i]);

  const auto each_band = [&] {
    for (std::int64_t item = 0; item < batch; item += items) {
      for_each_part(whole, size, [&](Cuboid part) {
        const VolumeBand band{part, item, std::min(items, batch - item)};
        for (std::size_t i = 0; i < between.size(); ++i)
          between[i] = layout_of(i, part, band.items, between[i].front.data);
        work(band, between);
      });
    }
  };
  call.rehearse(each_band);
  each_band();
}

void connect(VolumeStencil& first, VolumeStencil& second, VolumeCall& call) {
  if (call.is_describing()) call.reaches(joint_reach(first.reach(), second.reach(), second.border));
  if (second.empty()) return;
  const Cuboid part = source_of(second, all_of(second.dst.size()));
  const Cuboid region = call.region();
  const volume::ConstView model = first.src.crop(part);
  first.write_to(packed_like(model, call.scratch(sample_bytes(model))));
  first.origin = {first.origin.x - region.x + part.x, first.origin.y - region.y + part.y,
                  first.origin.z - region.z + part.z};
  second.src = first.dst;
  second.origin = {second.origin.x - part.x, second.origin.y - part.y, second.origin.z - part.z};
}

std::optional<Axis> axis_for_first_pass(const VolumeStencil& stencil) {
  if (!stencil.stays_in_slices()) return Axis::z;
  return stencil.border_in_slices() ? std::nullopt : std::optional(Axis::y);
}

void in_two_passes(Call& call, const VolumeStencil& stencil, const FirstPass& pass,
                   const std::function<void(const Stencil&)>& first,
                   const std::function<void(const VolumeStencil&)>& rest) {
  // Between the passes, a volume has dst's length along the axis, and along the others what the windows need of src.
  const bool along_z = pass.axis == Axis::z;
  const auto size_for = [&](Cuboid part) {
    volume::Size size = source_of(stencil, part).size();
    along_z ? size.depth = part.depth : size.height = part.height;
    return size;
  };
  for_each_band(call, stencil, {{pass.result, size_for}}, [&](const VolumeBand& band, auto between) {
    VolumeStencil lines = band.of(stencil);
    VolumeStencil others = lines;
    const Cuboid source = source_of(stencil, band.part);
    const volume::Point origin{lines.origin.x - source.x, lines.origin.y - source.y, lines.origin.z - source.z};

    lines.src = lines.src.crop(source);
    lines.write_to(between[0]);
    lines.window = along_z ? volume::Size{1, 1, stencil.window.depth} : volume::Size{1, stencil.window.height, 1};
    lines.origin = along_z ? volume::Point{0, 0, origin.z} : volume::Point{0, origin.y, 0};
    for_each_batch(flat_if_possible(lines), call, first);

    others.src = between[0];
    others.border_value = pass.border_value;
    others.window = {stencil.window.width, along_z ? stencil.window.height : 1, 1};
    others.origin = {origin.x, along_z ? origin.y : 0, 0};
    rest(others);
  });
}

}  // namespace tamis::detail
