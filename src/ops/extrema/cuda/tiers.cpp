// A mask that has an outline, but is too large for `nested`, at a cost of its width plus its height.
//
// The outline's corners are cut into tiers of neighbours. All of a tier's rectangles hold one, its core, so the tier is
// the core followed by a small outline. A last job goes through the stack of the tiers' results.
#include "core/chain.hpp"
#include "core/hand_on.hpp"
#include "ops/extrema/cuda/methods.hpp"
#include "ops/extrema/stack.hpp"
#include "ops/extrema/tuning.hpp"

namespace tamis::detail::gpu {
namespace {

/// Sizes count from the middle cell, without it.
struct Tier {
  Size core;
  Size reach;
  std::vector<std::uint8_t> cells;  ///< Of the small outline.
};

Size around_the_middle(Size reach) { return {2 * reach.width + 1, 2 * reach.height + 1}; }

std::vector<Tier> tiers_of(const std::vector<int>& columns, int most_reach) {
  const int rows = static_cast<int>(std::ranges::find(columns, 0) - columns.begin());
  const int span = columns[0] - columns[rows - 1] + 1;
  const int reach = ceil_div(span, ceil_div(span, most_reach + 1)) - 1;
  std::vector<Tier> tiers;
  for (int first = 0; first < rows; ++first) {
    if (columns[first + 1] == columns[first]) continue;
    int last = first;
    for (int row = first; row < std::min(rows, first + Outline::most_rows) && columns[first] - columns[row] <= reach;
         ++row)
      last = columns[row + 1] < columns[row] ? row : last;
    Tier& tier = tiers.emplace_back(Tier{{columns[last] - 1, first}, {columns[first] - columns[last], last - first}});
    const auto [width, height] = around_the_middle(tier.reach);
    tier.cells.resize(width * height);
    for (int y = 0; y < height; ++y) {
      const int inset = columns[first] - columns[first + std::abs(y - tier.reach.height)];
      std::fill_n(tier.cells.begin() + y * width + inset, width - 2 * inset, 1);
    }
    first = last;
  }
  return tiers;
}

/// One image like src, with aligned rows and no data yet.
View image_like(const ConstView& src, Size size) {
  View view{nullptr, src.type, size, src.channels, round_up(size.width * src.pixel_bytes(), 16), 1, 0, src.device};
  view.batch_stride = view.row_stride * size.height;
  return view;
}

/// The cores' results that a band needs.
View cores_for(const ConstView& src, Size band, const Tier& tier) {
  return image_like(src, {band.width + 2 * tier.reach.width, band.height + 2 * tier.reach.height});
}

/// Writes the extrema under one tier of `job`'s mask to `results`.
void run_tier(const Extremum& job, const Tier& tier, const View& cores, const View& results, Call& call) {
  const Size window = around_the_middle(tier.reach);
  Extremum part = job;
  Stencil& stencil = part.stencil;
  part.mask = {};
  stencil.window = around_the_middle(tier.core);
  stencil.origin.x += job.mask.width / 2 - tier.core.width - tier.reach.width;
  stencil.origin.y += job.mask.height / 2 - tier.core.height - tier.reach.height;
  stencil.write_to(cores);
  hand_on("tiers", part, call);

  part.mask =
      Cells::dense(tier.cells.data(), Type::u8, static_cast<int>(window.width), static_cast<int>(window.height));
  stencil.src = cores;
  stencil.window = window;
  stencil.origin = {};
  stencil.write_to(results);
  hand_on("tiers", part, call);
}

}  // namespace

bool extremum_in_tiers(const Extremum& job, Call& call) {
  const std::vector<int> columns = outline_of(job.mask);
  if (columns.empty()) return false;
  const ConstView& src = job.stencil.src;
  const std::vector<Tier> tiers =
      tiers_of(columns, for_card(extrema_tunings, call.card()).most_tier_reach[size_of(src.type)]);
  const auto count = static_cast<int>(tiers.size());

  // Each image of a band has its stack of results, and then room for any tier's cores.
  const auto layout_for = [&](Size band) {
    View stack = image_like(src, {band.width, count * band.height});
    std::ptrdiff_t room = 0;
    for (const Tier& tier : tiers) room = std::max(room, cores_for(src, band, tier).batch_stride);
    stack.batch_stride += room;
    return stack;
  };
  for_each_band(call, job.stencil, 0.8, layout_for, [&](const Band& band, const View& stack) {
    Extremum part = job;
    part.stencil = band.of(job.stencil);
    const auto [width, height] = band.part.size();
    const auto results_of = [&](int tier) { return stack.crop({0, tier * height, width, height}); };
    for (int i = 0; i < count; ++i) {
      View cores = cores_for(src, {width, height}, tiers[i]).batched(stack.batch, stack.batch_stride);
      cores.data = advanced(static_cast<std::byte*>(stack.data), stack.size.height * stack.row_stride);
      run_tier(part, tiers[i], cores, results_of(i), call);
    }
    part.stencil.src = results_of(0);
    run_through_stack(part, count, height * stack.row_stride, call);
  });
  return true;
}

}  // namespace tamis::detail::gpu
