#include "survey.hpp"

#include <algorithm>

#include "numbers.hpp"
#include "volumes.hpp"

namespace tamis::cli {
namespace {

using volume::Cuboid;

Cuboid joined(Cuboid a, Cuboid b) {
  if (a.width == 0 || b.width == 0) return a.width == 0 ? b : a;
  const volume::Point start{std::min(a.x, b.x), std::min(a.y, b.y), std::min(a.z, b.z)};
  return {start.x,
          start.y,
          start.z,
          std::max(a.x + a.width, b.x + b.width) - start.x,
          std::max(a.y + a.height, b.y + b.height) - start.y,
          std::max(a.z + a.depth, b.z + b.depth) - start.z};
}

/// These pixels of the slices that `slices` has.
Cuboid in_slices(Rect rect, Cuboid slices) { return {rect.x, rect.y, slices.z, rect.width, rect.height, slices.depth}; }

/// Most if the file names the axes of its pages, and next if it has a pixel size.
int how_much_said(const Input& file) {
  const std::vector<io::Dimension> axes = io::dimensions(file.layout(), file.metadata());
  const auto is_named = [](const io::Dimension& axis) {
    return axis.name == 'T' || axis.name == 'Z' || axis.name == 'C';
  };
  return std::ranges::any_of(axes, is_named) ? 2 : has_pixel_size(axes) ? 1 : 0;
}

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
  find_stacking(files);
  run_links();
  find_halos();
  limit_pages();
  limit_slices();
}

io::RawLayout Survey::layout(Chain::Slot slot) const {
  const Image& image = blanks_[slot].image;
  return {image.type(), image.size(), image.channels(), pages_[slot]};
}

Cuboid Survey::all_of(Chain::Slot slot) const {
  const Size size = blanks_[slot].image.size();
  return share_of(slot, {0, 0, 0, size.width, size.height, stacking_.depth()});
}

Cuboid Survey::share_of(Chain::Slot slot, Cuboid cuboid) const {
  return pages_[slot] > 1 ? cuboid : in_slices(cuboid.slice(), {.depth = 1});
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

/// Stacks meet page by page, so one speaks for all: the first of those that say most about their axes.
void Survey::find_stacking(const Files& files) {
  const std::int64_t pages = std::ranges::max(pages_);
  stacking_ = Stacking(pages);
  const bool volumes = std::ranges::any_of(command_.chain.links(), [](auto& link) { return link.step->in_volume; });
  if (!volumes && !command_.chain.last_step().makes_table()) return;
  const Input& stack = **std::ranges::max_element(files, {}, [&](const Input* file) {
    return file != nullptr && file->layout().batch == pages ? how_much_said(*file) : -1;
  });
  axes_ = io::dimensions(stack.layout(), stack.metadata());
  if (volumes) stacking_ = Stacking(axes_, stack.metadata());
}

void Survey::run_links() {
  for (const Chain::Link& link : command_.chain.links()) {
    std::vector<const Picture*> inputs;
    std::int64_t pages = 1;
    for (const Chain::Slot slot : link.inputs) {
      inputs.push_back(&blanks_[slot]);
      pages = std::max(pages, pages_[slot]);
    }
    Context context{.region = link.step->region,
                    .nodata_out = command_.nodata_out,
                    .axes = axes_,
                    .depth = all_of(link.inputs.front()).depth};
    Results results = link.step->apply(inputs, context);
    for (std::size_t i = 0; i < results.size(); ++i) {
      blanks_[link.results[i]] = std::move(results[i]);
      pages_[link.results[i]] = pages;
    }
    needs_.push_back(context.needs);
    header_ = context.table.header;
    add_warnings(*link.step, context, warnings_);
  }

  const Picture& output = blanks_[command_.chain.output_slot()];
  const std::optional<double> wanted = command_.nodata_out;
  if (wanted && output.metadata.nodata && !holds(output.image.type(), *wanted)) {
    throw Error(ErrorCode::bad_value, "--missing-out is no value of " + std::string(name(output.image.type())) +
                                          ", the result's type; see --type");
  }
}

void Survey::find_halos() {
  for (std::size_t i = 0; i < needs_.size(); ++i) {
    const Step& step = *command_.chain.links()[i].step;
    if (needs_[i].other_pages) needs_stack_ = step.name;
    Halo& halo = halos_.emplace_back();
    if (const std::optional<Reach>& reach = needs_[i].reach) {
      // The same to both sides, since at an edge a reflection turns one side's reach into the other's.
      halo = {Size{std::max(reach->left, reach->right), std::max(reach->top, reach->bottom)},
              std::max(reach->front, reach->back)};
    } else if (!step.in_volume) {
      halo.slices = 0;
    }
  }
  if (command_.compare) needs_stack_ = "--compare";
}

void Survey::limit_pages() {
  const std::span links = command_.chain.links();
  periodic_pages_ = true;
  for (std::size_t i = 0; i < links.size(); ++i) {
    const bool repeats = halos_[i].in_page == Size{} || (needs_[i].wraps.x && needs_[i].wraps.y);
    if (!repeats || links[i].step->region) periodic_pages_ = false;
  }
  for (std::size_t i = 0; i < links.size(); ++i) {
    std::optional<Size>& halo = halos_[i].in_page;
    if (!halo) {
      needs_page_ = links[i].step->name;
    } else if (halo != Size{} && (needs_[i].wraps.x || needs_[i].wraps.y) && !periodic_pages_) {
      needs_page_ = "--border wrap, beside --region or another border,";
      halo.reset();
    }
  }
}

void Survey::limit_slices() {
  const std::span links = command_.chain.links();
  periodic_slices_ = true;
  for (std::size_t i = 0; i < links.size(); ++i) {
    if (halos_[i].slices != 0 && !needs_[i].wraps.z) periodic_slices_ = false;
  }
  for (std::size_t i = 0; i < links.size(); ++i) {
    std::optional<std::int64_t>& halo = halos_[i].slices;
    if (!halo) {
      needs_volume_ = links[i].step->name;
    } else if (halo != 0 && needs_[i].wraps.z && !periodic_slices_) {
      needs_volume_ = "--border wrap along z, beside another border,";
      halo.reset();
    }
  }
}

volume::Size Survey::halo() const {
  volume::Size total;
  for (const Halo& halo : halos_) {
    const Size in_page = halo.in_page.value_or(Size{});
    total = {total.width + in_page.width, total.height + in_page.height, total.depth + halo.slices.value_or(0)};
  }
  return total;
}

bool Survey::repays_gpu(std::size_t inputs, int cores) const {
  const std::span links = command_.chain.links();
  double on_cpu = 0;
  for (std::size_t i = 0; i < links.size(); ++i) {
    if (!links[i].step->is_filter()) continue;
    const io::RawLayout results = layout(links[i].results.front());
    on_cpu += bytes_of(results) / size_of(results.type) * needs_[i].nanoseconds / cores;
  }
  const double moved = bytes_of(layout(links.front().results.front())) + bytes_of(layout(command_.chain.output_slot()));
  return (on_cpu - moved * tuning::per_byte_moved) * static_cast<double>(inputs) > tuning::gpu_start_nanoseconds;
}

Cuboids Survey::cuboids_for(Cuboid output) const {
  const std::span links = command_.chain.links();
  Cuboids cuboids(blanks_.size());
  cuboids[command_.chain.output_slot()] = output;
  if (command_.compare) cuboids[Chain::input_slot] = in_slices(all_of(Chain::input_slot).slice(), output);
  for (std::size_t i = links.size(); i-- > 0;) {
    Cuboid wanted;
    for (const Chain::Slot slot : links[i].results) wanted = joined(wanted, cuboids[slot]);
    if (wanted.width == 0) continue;
    const Cuboid all = all_of(links[i].results.front());
    wanted = in_slices((halos_[i].in_page ? wanted : all).slice(), halos_[i].slices ? wanted : all);
    for (const Chain::Slot slot : links[i].results) cuboids[slot] = wanted;
    const Cuboid cut = cut_for(i, wanted).cuboid;
    for (const Chain::Slot slot : links[i].inputs) cuboids[slot] = share_of(slot, joined(cuboids[slot], cut));
  }
  return cuboids;
}

Survey::Cut Survey::cut_for(std::size_t link, Cuboid results) const {
  const Chain::Link& given = command_.chain.links()[link];
  const Halo& halo = halos_[link];
  const Cuboid all = all_of(given.inputs.front());
  Cut cut{in_slices(all.slice(), results), {given.step->region}};
  if (halo.in_page) {
    const Rect origin = given.step->region.value_or(Rect{});
    const Rect filtered{origin.x + results.x, origin.y + results.y, results.width, results.height};
    Rect rect = filtered;
    grow(rect.x, rect.width, halo.in_page->width, all.width, periodic_pages_);
    grow(rect.y, rect.height, halo.in_page->height, all.height, periodic_pages_);
    cut = {in_slices(rect, results), {}};
    if (rect != filtered)
      cut.selection.rect = {filtered.x - rect.x, filtered.y - rect.y, filtered.width, filtered.height};
  }
  if (halo.slices > 0) grow(cut.cuboid.z, cut.cuboid.depth, *halo.slices, all.depth, periodic_slices_);
  if (cut.cuboid.depth != results.depth) cut.selection.pages = {results.z - cut.cuboid.z, results.depth};
  return cut;
}

}  // namespace tamis::cli
