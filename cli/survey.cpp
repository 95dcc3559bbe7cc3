#include "survey.hpp"

#include <algorithm>

#include "numbers.hpp"

namespace tamis::cli {
namespace {

Rect all_of(const Picture& picture) { return {0, 0, picture.image.size().width, picture.image.size().height}; }

Rect joined(Rect a, Rect b) {
  if (a.width == 0 || b.width == 0) return a.width == 0 ? b : a;
  const Point start{std::min(a.x, b.x), std::min(a.y, b.y)};
  return {start.x, start.y, std::max(a.x + a.width, b.x + b.width) - start.x,
          std::max(a.y + a.height, b.y + b.height) - start.y};
}

/// The same to both sides, since at an edge a reflection turns one side's reach into the other's.
Size halo_of(Reach reach) { return {std::max(reach.left, reach.right), std::max(reach.top, reach.bottom)}; }

/// Adds a halo to a run of an axis: as far as its ends, unless it repeats. A whole period needs none.
void grow(std::int64_t& start, std::int64_t& length, std::int64_t halo, std::int64_t limit, bool periodic) {
  if (start == 0 && length == limit) return;
  const std::int64_t end = start + length + halo;
  start = periodic ? start - halo : std::max<std::int64_t>(start - halo, 0);
  length = (periodic ? end : std::min(end, limit)) - start;
}

}  // namespace

Survey::Survey(const Command& command, const Files& files)
    : command_(command), blanks_(files.size()), pages_(files.size()) {
  for (Chain::Slot slot = 0; slot < files.size(); ++slot) {
    if (files[slot] == nullptr) continue;
    blanks_[slot] = files[slot]->blank();
    pages_[slot] = files[slot]->layout().batch;
  }
  check_pages();
  run_links();
  find_limits();
}

io::RawLayout Survey::layout(Chain::Slot slot) const {
  const Image& image = blanks_[slot].image;
  return {image.type(), image.size(), image.channels(), pages_[slot]};
}

void Survey::check_pages() const {
  std::int64_t pages = pages_[Chain::input_slot];
  for (const auto& [path, slot] : command_.chain.files()) {
    if (pages > 1 && pages_[slot] > 1 && pages_[slot] != pages) {
      throw Error(ErrorCode::bad_size, path.string() + " has " + std::to_string(pages_[slot]) +
                                           " pages; it must have " + std::to_string(pages) +
                                           ", or 1 to go with all of them");
    }
    pages = std::max(pages, pages_[slot]);
  }
}

void Survey::run_links() {
  for (const Chain::Link& link : command_.chain.links()) {
    std::vector<const Picture*> inputs;
    std::int64_t pages = 1;
    for (const Chain::Slot slot : link.inputs) {
      inputs.push_back(&blanks_[slot]);
      pages = std::max(pages, pages_[slot]);
    }
    Context context{.region = link.step->region, .nodata_out = command_.nodata_out};
    Results results = link.step->apply(inputs, context);
    for (std::size_t i = 0; i < results.size(); ++i) {
      blanks_[link.results[i]] = std::move(results[i]);
      pages_[link.results[i]] = pages;
    }
    needs_.push_back(context.needs);
    add_warnings(*link.step, context, warnings_);
  }

  const Picture& output = blanks_[command_.chain.output_slot()];
  const std::optional<double> wanted = command_.nodata_out;
  if (wanted && output.metadata.nodata && !holds(output.image.type(), *wanted)) {
    throw Error(ErrorCode::bad_value, "--nodata-out is no value of " + std::string(name(output.image.type())) +
                                          ", the result's type; see --type");
  }
}

void Survey::find_limits() {
  const std::span links = command_.chain.links();
  const auto reaches = [](const Needs& needs) { return needs.reach != Reach{}; };
  periodic_ =
      std::ranges::none_of(links, [](const auto& link) { return link.step->region.has_value(); }) &&
      std::ranges::all_of(needs_, [&](const Needs& needs) { return !reaches(needs) || (needs.wraps && needs.reach); });
  for (std::size_t i = 0; i < links.size(); ++i) {
    Needs& needs = needs_[i];
    const bool wraps_alone = reaches(needs) && needs.wraps && !periodic_;
    if (wraps_alone) needs.reach.reset();
    if (needs.other_pages) needs_stack_ = links[i].step->name;
    if (!needs.reach)
      needs_page_ = wraps_alone ? "--border wrap, beside --region or another border," : links[i].step->name;
  }
  if (command_.compare) needs_stack_ = "--compare";
}

Size Survey::halo() const {
  Size total;
  for (const Needs& needs : needs_) {
    const Size halo = halo_of(needs.reach.value_or(Reach{}));
    total = {total.width + halo.width, total.height + halo.height};
  }
  return total;
}

bool Survey::repays_gpu(std::size_t inputs, int cores) const {
  const std::span links = command_.chain.links();
  double on_cpu = 0;
  for (std::size_t i = 0; i < links.size(); ++i) {
    if (!links[i].step->is_filter() || blanks_[links[i].inputs.front()].metadata.nodata) continue;
    const io::RawLayout results = layout(links[i].results.front());
    on_cpu += bytes_of(results) / size_of(results.type) * needs_[i].nanoseconds / cores;
  }
  const double moved = bytes_of(layout(links.front().results.front())) + bytes_of(layout(command_.chain.output_slot()));
  return (on_cpu - moved * tuning::per_byte_moved) * static_cast<double>(inputs) > tuning::gpu_start_nanoseconds;
}

Rects Survey::rects_for(Rect output) const {
  const std::span links = command_.chain.links();
  Rects rects(blanks_.size());
  rects[command_.chain.output_slot()] = output;
  if (command_.compare) rects[Chain::input_slot] = all_of(blanks_[Chain::input_slot]);
  for (std::size_t i = links.size(); i-- > 0;) {
    Rect wanted;
    for (const Chain::Slot slot : links[i].results) wanted = joined(wanted, rects[slot]);
    if (wanted.width == 0) continue;
    const std::optional<Cut> cut = cut_for(i, wanted);
    for (const Chain::Slot slot : links[i].results) rects[slot] = cut ? wanted : all_of(blanks_[slot]);
    for (const Chain::Slot slot : links[i].inputs)
      rects[slot] = joined(rects[slot], cut ? cut->rect : all_of(blanks_[slot]));
  }
  return rects;
}

std::optional<Survey::Cut> Survey::cut_for(std::size_t link, Rect results) const {
  if (!needs_[link].reach) return {};
  const Chain::Link& given = command_.chain.links()[link];
  const Rect origin = given.step->region.value_or(Rect{});
  const Rect filtered{origin.x + results.x, origin.y + results.y, results.width, results.height};
  const Size halo = halo_of(*needs_[link].reach);
  const Size size = blanks_[given.inputs.front()].image.size();
  Rect rect = filtered;
  grow(rect.x, rect.width, halo.width, size.width, periodic_);
  grow(rect.y, rect.height, halo.height, size.height, periodic_);
  if (rect == filtered) return Cut{rect, {}};
  return Cut{rect, Rect{filtered.x - rect.x, filtered.y - rect.y, filtered.width, filtered.height}};
}

}  // namespace tamis::cli
