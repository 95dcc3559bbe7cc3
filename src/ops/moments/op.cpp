#include "ops/moments/op.hpp"

#include "core/chain.hpp"

namespace tamis::detail {

bool Moments::skips_absent() const {
  return std::visit([](const auto& own) { return own.skips_absent; }, formula);
}

bool Moments::computes_in_floats() const {
  if (skips_absent()) return false;
  const int degree = std::visit([](const auto& own) { return own.cancelling_degree; }, formula);
  const auto fits = [&](const ConstView& image) {
    const auto [low, high] = limits_of(image.type);
    const double greatest_sum = std::pow(high - low, degree) * static_cast<double>(stencil.window.area());
    return image.empty() || (fits_f32(image.type) && (degree == 0 || greatest_sum <= 0x1p24));
  };
  return fits(stencil.src) && fits(second) && fits(centres) && stencil.dst.type != Type::f64;
}

Moments Moments::in(const Band& band) const {
  Moments part = *this;
  part.stencil = band.of(stencil);
  if (!second.empty()) part.second = second.item(band.first_item).batched(band.items, second.batch_stride);
  part.centres = band.of(centres);
  part.second_dst = band.of(second_dst);
  for (Holes& own : part.holes) own.image = band.of(own.image);
  return part;
}

}  // namespace tamis::detail
