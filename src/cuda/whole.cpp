#include "cuda/whole.hpp"

#include "core/line.hpp"
#include "cuda/shape_tuning.hpp"

namespace tamis::detail::gpu {
namespace {

bool is_gapless(const ConstView& view) {
  const std::int64_t bytes = view.row_bytes() * view.size.height;
  return view.empty() || (view.row_stride == view.row_bytes() && (view.batch == 1 || view.batch_stride >= bytes));
}

}  // namespace

Fit fit_whole(const Stencil& stencil, const Call& call, bool bytes_are_quick) {
  const ConstView& src = stencil.src;
  const ShapeTuning& limits = for_card(shape_tunings, call.card());
  const std::int64_t side = std::max(src.size.width, src.size.height);
  if (side > limits.most_whole_side) return Fit::unable;
  return fit_if(src.size == stencil.dst.size && src.batch <= max_image_side && is_gapless(src) &&
                    is_gapless(stencil.dst) && is_gapless(stencil.epilogue.other),
                src.batch >= call.card().multiprocessors && src.channels <= 4 &&
                    (!bytes_are_quick || size_of(src.type) > 1 ||
                     side <= look_up(limits.most_whole_side_for_bytes, src.channels)));
}

int images_for_lines(const Stencil& stencil) {
  constexpr int bank_groups = 8;
  const auto side = static_cast<int>(std::max(stencil.src.size.width, stencil.src.size.height));
  return std::max(WholeImages::threads / side / bank_groups, 1) * bank_groups;
}

std::optional<WholeImages> plan_whole(const Stencil& stencil, Lanes lanes, const Call& call, int images,
                                      int extra_bytes) {
  Stencil rows = stacked({stencil, {stencil.dst}}).stencil;
  rows.window = {1, 1};
  rows.origin = {};
  const int samples = round_up(static_cast<int>(stencil.src.size.area()), 16);
  WholeImages plan{};
  const TileShape shape{{samples, images, WholeImages::threads}, samples, 1, WholeImages::threads};
  const auto tiling = plan_tiles(rows, lanes, call.card(), shape, [&](Tiling& t) {
    plan.extra_bytes = t.take_bytes(extra_bytes);
    t.in = t.take(t.width * size_of(lanes.in), t.height);
    t.out = t.take_out(t.in.offset);
    plan.between = t.take(t.width * size_of(lanes.in), t.height);
    t.spare_at(plan.between.offset);
  });
  if (!tiling) return {};
  plan.tiling = *tiling;
  return plan;
}

}  // namespace tamis::detail::gpu
