#include "evaluate.hpp"

#include <algorithm>

namespace tamis::cli {
namespace {

std::shared_ptr<const Picture> own(Picture picture) { return std::make_shared<Picture>(std::move(picture)); }

Picture copy_to(Device device, const Picture& picture, Times& times) {
  return times.measure(device.is_cuda() ? "upload" : "download",
                       [&] { return Picture{picture.image.to(device), picture.metadata, picture.format}; });
}

/// The voxels in `wanted`, of a picture that has those in `has`.
Picture cut_out(const Picture& picture, volume::Cuboid has, volume::Cuboid wanted) {
  Selection selection{Rect{wanted.x - has.x, wanted.y - has.y, wanted.width, wanted.height}};
  if (wanted.depth != has.depth) selection.pages = {wanted.z - has.z, wanted.depth};
  const ConstView part = selection.of(picture.image);
  return {Image::from(part, part.device), picture.metadata, picture.format};
}

/// A volume's slices cannot share their memory, so one page that goes with a stack is copied for each of its pages.
void fill_volumes(Slots& pictures) {
  const auto pages_in = [](const auto& picture) { return picture->image.batch(); };
  const std::int64_t pages = pages_in(std::ranges::max(pictures, {}, pages_in));
  for (auto& picture : pictures) {
    if (pages_in(picture) == pages) continue;
    const ConstView stack = repeated(picture->image.view(), pages);
    picture = own({Image::from(stack, stack.device), picture->metadata, picture->format});
  }
}

}  // namespace

Product evaluate(const Command& command, const Survey& survey, const Cuboids& cuboids, Slots slots, Device device,
                 Times& times, Warnings& warnings) {
  const Chain& chain = command.chain;
  Product output;
  for (std::size_t number = 0; number < chain.links().size(); ++number) {
    const Chain::Link& link = chain.links()[number];
    const volume::Cuboid wanted = cuboids[link.results.front()];
    if (wanted.width == 0) continue;
    const Survey::Cut cut = survey.cut_for(number, wanted);
    const Device place = link.step->is_filter() ? device : slots[link.inputs.front()]->image.device();

    Slots cuts;
    for (const Chain::Slot slot : link.inputs) {
      auto& picture = slots[slot];
      if (picture->image.device().is_cuda() != place.is_cuda()) picture = own(copy_to(place, *picture, times));
      const volume::Cuboid share = survey.share_of(slot, cut.cuboid);
      cuts.push_back(share != cuboids[slot] ? own(cut_out(*picture, cuboids[slot], share)) : picture);
    }
    if (link.step->in_volume) fill_volumes(cuts);
    std::vector<const Picture*> inputs(cuts.size());
    std::ranges::transform(cuts, inputs.begin(), [](const auto& picture) { return picture.get(); });

    Context context{.execution = {.threads = command.threads},
                    .region = cut.selection.rect,
                    .nodata_out = command.nodata_out,
                    .axes = survey.axes(),
                    .depth = cut.cuboid.depth,
                    .slices = cut.selection.pages};
    const std::string stage = std::to_string(number + 1) + ". " + std::string(link.step->name);
    Results results = times.measure(stage + (place.is_cuda() ? " (cuda)" : " (cpu)"), [&] {
      Results made = link.step->apply(inputs, context);
      if (command.time) synchronize(place);
      return made;
    });
    add_warnings(*link.step, context, warnings);

    for (std::size_t i = 0; i < results.size(); ++i) {
      if (link.results[i] == chain.output_slot()) {
        output = {std::move(results[i]), std::move(context.table)};
      } else {
        slots[link.results[i]] = own(std::move(results[i]));
      }
    }
    for (const Chain::Slot slot : link.finished) slots[slot].reset();
  }
  if (output.picture.image.device().is_cuda()) output.picture = copy_to(Host{}, output.picture, times);
  return output;
}

}  // namespace tamis::cli
