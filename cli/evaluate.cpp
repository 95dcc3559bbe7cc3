#include "evaluate.hpp"

#include <algorithm>

namespace tamis::cli {
namespace {

/// --raw applies only to a file whose name says no other format, and --page only to a file that has several.
Picture read_other_input(const std::filesystem::path& path, const io::ReadOptions& given) {
  io::ReadOptions options = given;
  options.page = {};
  if (io::format_of(path).value_or(io::Format::raw) != io::Format::raw) options.raw = {};
  Picture picture = io::read_picture(path, options);
  if (!given.page || picture.image.batch() == 1) return picture;
  options.page = given.page;
  return io::read_picture(path, options);
}

/// A pointer that does not own `picture`.
std::shared_ptr<const Picture> borrow(const Picture& picture) { return {std::shared_ptr<void>(), &picture}; }

std::shared_ptr<const Picture> own(Picture picture) { return std::make_shared<Picture>(std::move(picture)); }

Picture without_pages(const Picture& picture) {
  const Image& image = picture.image;
  return {Image(image.type(), image.size(), image.channels(), Host{}, 0), picture.metadata, picture.format};
}

Picture copy_to(Device device, const Picture& picture, Times& times) {
  return times.measure(device.is_cuda() ? "upload" : "download",
                       [&] { return Picture{picture.image.to(device), picture.metadata, picture.format}; });
}

}  // namespace

Evaluator::Evaluator(const Command& command, Times& times) : command_(command), times_(times) {
  for (const auto& file : command.chain.files()) {
    files_.emplace(file.second, times.measure("decode", [&] { return read_other_input(file.first, command.read); }));
  }
}

void Evaluator::check(const Picture& input) const {
  const auto combines = [](const Chain::Link& link) { return link.inputs.size() > 1; };
  if (std::ranges::none_of(command_.chain.links(), combines)) return;
  check_pages(input);

  // On pictures with no pages, the library checks sizes, channels and types as usual, and then has nothing to do.
  Slots slots = starting_slots(input);
  for (auto& slot : slots) {
    if (slot) slot = own(without_pages(*slot));
  }
  Times unreported;
  static_cast<void>(run_steps(std::move(slots), Host{}, unreported));
}

Picture Evaluator::evaluate(const Picture& input, Device device) const {
  return run_steps(starting_slots(input), device, times_);
}

Evaluator::Slots Evaluator::starting_slots(const Picture& input) const {
  Slots slots(command_.chain.slot_count());
  slots[Chain::input_slot] = borrow(input);
  for (const auto& [slot, picture] : files_) slots[slot] = borrow(picture);
  return slots;
}

void Evaluator::check_pages(const Picture& input) const {
  std::int64_t pages = input.image.batch();
  for (const auto& [path, slot] : command_.chain.files()) {
    const std::int64_t own_pages = files_.at(slot).image.batch();
    if (pages > 1 && own_pages > 1 && own_pages != pages) {
      throw Error(ErrorCode::bad_size, path.string() + " has " + std::to_string(own_pages) + " pages; it must have " +
                                           std::to_string(pages) + ", or 1 to go with all of them");
    }
    pages = std::max(pages, own_pages);
  }
}

Picture Evaluator::run_steps(Slots slots, Device device, Times& times) const {
  const Execution execution{.threads = command_.threads};
  const Chain& chain = command_.chain;
  Picture output;
  for (int number = 1; const Chain::Link& link : chain.links()) {
    std::vector<const Picture*> inputs;
    for (const Chain::Slot slot : link.inputs) {
      auto& picture = slots[slot];
      if (link.step->is_filter() && picture->image.device().is_cuda() != device.is_cuda()) {
        picture = own(copy_to(device, *picture, times));
      }
      inputs.push_back(picture.get());
    }

    const Device place = inputs.front()->image.device();
    const std::string stage = std::to_string(number++) + ". " + std::string(link.step->name);
    Results results = times.measure(stage + (place.is_cuda() ? " (cuda)" : " (cpu)"), [&] {
      Results made = link.step->apply(inputs, execution);
      if (command_.time) synchronize(place);
      return made;
    });

    for (std::size_t i = 0; i < results.size(); ++i) {
      if (link.results[i] == chain.output_slot()) {
        output = std::move(results[i]);
      } else {
        slots[link.results[i]] = own(std::move(results[i]));
      }
    }
    for (const Chain::Slot slot : link.finished) slots[slot].reset();
  }
  if (output.image.device().is_cuda()) return copy_to(Host{}, output, times);
  return output;
}

}  // namespace tamis::cli
