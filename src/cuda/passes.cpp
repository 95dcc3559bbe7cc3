#include "cuda/passes.hpp"

namespace tamis::detail::gpu {

void in_two_passes(Call& call, const Stencil& stencil, Type between_type, Between between,
                   const std::function<void(const Passes&)>& run) {
  const bool transposed = between == Between::transposed;
  const std::int64_t length = stencil.window.width;
  const auto layout_for = [&](Size band) {
    const Size size{band.width + length - 1, band.height};
    View view{nullptr, between_type, transposed ? Size{size.height, size.width} : size, stencil.dst.channels};
    view.device = stencil.dst.device;
    view.row_stride = round_up(view.row_bytes(), view.row_bytes() > 1024 ? 128 : 16);
    view.batch_stride = view.row_stride * view.size.height;
    return view;
  };
  for_each_band(call, stencil, 0.875, layout_for, [&](const Band& band, const View& intermediate) {
    Passes passes{band.of(stencil), band.of(stencil)};
    passes.columns.write_to(intermediate);
    passes.columns.channels = stencil.channels;
    passes.columns.window.width = 1;
    passes.rows.src = intermediate;
    passes.rows.window = transposed ? Size{1, length} : Size{length, 1};
    passes.rows.origin = {};
    run(passes);
  });
}

}  // namespace tamis::detail::gpu
