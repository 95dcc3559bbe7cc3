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

/// With aligned rows, and no data yet.
View image_like(const View& dst, Size size, std::int64_t batch) {
  View view{nullptr, dst.type, size, dst.channels, round_up(size.width * dst.pixel_bytes(), 16), batch, 0, dst.device};
  view.batch_stride = view.row_stride * size.height;
  return view;
}

/// Writes the extrema under one tier of `job`'s mask to `slice`.
void run_tier(const Extremum& job, const Tier& tier, const View& slice, Call& call) {
  const Size window = around_the_middle(tier.reach);
  const Call::ScratchScope scope(call);
  View cores =
      image_like(slice, {slice.size.width + window.width - 1, slice.size.height + window.height - 1}, slice.batch);
  cores.data = call.scratch(cores.batch * cores.batch_stride);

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
  stencil.write_to(slice);
  hand_on("tiers", part, call);
}

}  // namespace

bool extremum_in_tiers(const Extremum& job, Call& call) {
  const std::vector<int> columns = outline_of(job.mask);
  if (columns.empty()) return false;
  View model = job.stencil.dst;
  model.type = job.stencil.src.type;
  const int most_reach = for_card(extrema_tunings, call.card()).most_tier_reach[size_of(model.type)];
  const std::vector<Tier> tiers = tiers_of(columns, most_reach);
  const auto count = static_cast<int>(tiers.size());

  const auto layout_for = [&](Size band) { return image_like(model, {band.width, count * band.height}, 1); };
  for_each_band(call, job.stencil, 0.6, layout_for, [&](const Band& band, const View& slices) {
    Extremum part = job;
    Stencil& stencil = part.stencil = band.of(job.stencil);
    const auto [width, height] = band.part.size();
    const auto slice = [&](int i) { return slices.crop({0, i * height, width, height}); };
    for (int i = 0; i < count; ++i) run_tier(part, tiers[i], slice(i), call);
    stencil.src = slice(0);
    run_through_stack(part, count, height * slices.row_stride, call);
  });
  return true;
}

}  // namespace tamis::detail::gpu
