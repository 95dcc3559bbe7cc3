#include "ops/moments/op.hpp"

#include "core/chain.hpp"

namespace tamis::detail {
namespace {

int cancelling_degree(const Moments& job) {
  return std::visit([](const auto& own) { return own.cancelling_degree; }, job.formula);
}

/// Of those that cancel, in magnitude.
double greatest_sum(const Moments& job, Type samples) {
  const auto [low, high] = limits_of(samples);
  return std::pow(high - low, cancelling_degree(job)) * static_cast<double>(job.stencil.window.area());
}

}  // namespace

bool Moments::skips_absent() const {
  return std::visit([](const auto& own) { return own.skips_absent; }, formula);
}

int Moments::terms() const {
  return std::visit([](const auto& own) { return own.terms; }, formula);
}

bool Moments::computes_in_floats() const {
  if (skips_absent()) return false;
  const auto fits = [&](const ConstView& image) {
    return image.empty() ||
           (fits_f32(image.type) && (cancelling_degree(*this) == 0 || greatest_sum(*this, image.type) <= 0x1p24));
  };
  return fits(stencil.src) && fits(second) && fits(centres) && stencil.dst.type != Type::f64;
}

bool Moments::has_whole_sums(double below) const {
  const auto fits = [&](const ConstView& image) {
    return image.empty() || (!is_float(image.type) && greatest_sum(*this, image.type) < below);
  };
  return cancelling_degree(*this) > 0 && fits(stencil.src) && fits(second);
}

Moments Moments::in(const Band& band) const {
  return stencil.empty() ? *this : JobImages::of(*this).within(band).in(*this);
}

template <>
JobImages JobImages::of(const Moments& job) {
  return {job.stencil,
          {job.stencil.dst, job.second_dst},
          job.second,
          job.second_border_value,
          {job.centres, job.holes[0].image, job.holes[1].image}};
}

template <>
Moments JobImages::in(Moments job) const {
  job.stencil = stencil;
  job.second_dst = outputs[1];
  job.second = second;
  job.centres = inputs[0];
  job.holes[0].image = inputs[1];
  job.holes[1].image = inputs[2];
  return job;
}

bool treats_channels_alike(const Moments& job) {
  const auto* wiener = std::get_if<formulas::WienerByChannel>(&job.formula);
  const int channels = job.stencil.src.channels;
  return channels == 1 || ((wiener == nullptr || !wiener->differ) &&
                           JobImages::of(job).all([&](const ConstView& image) { return image.channels == channels; }));
}

}  // namespace tamis::detail
