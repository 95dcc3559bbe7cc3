#include "core/hand_on.hpp"

#include <tuple>

#include "core/chain.hpp"

namespace tamis::detail {

JobImages JobImages::within(const Band& band) const {
  JobImages part = *this;
  part.for_each_source([&](ConstView& image, double /*border_value*/) {
    image = image.item(band.first_item).batched(band.items, image.batch_stride);
  });
  part.for_each_like_dst([&](auto& image) { image = band.of(image); });
  part.stencil.origin = {stencil.origin.x + band.part.x, stencil.origin.y + band.part.y};
  return part;
}

bool is_same_view(const ConstView& a, const ConstView& b) {
  const auto fields = [](const ConstView& view) {
    return std::tuple(view.data, view.type, view.size, view.channels, view.row_stride, view.batch, view.batch_stride,
                      view.device);
  };
  return fields(a) == fields(b);
}

}  // namespace tamis::detail
