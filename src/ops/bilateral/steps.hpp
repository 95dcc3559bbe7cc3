// The general method for the bilateral filter: each sample walks its window.
#pragma once

#include "core/steps/absent.hpp"
#include "ops/bilateral/op.hpp"

namespace tamis::detail {

template <class Value>
struct BilateralOfSample {
  TAMIS_HD void operator()(Voxel sample, std::int64_t /*index*/) const {
    const Place place = place_of(sample);
    const Stencil& stencil = job.stencil;
    const ConstView& src = stencil.src;
    const Depth::Slices slices(depth, stencil, place.item);
    const int size = bytes_of(src.type);
    // Each is null beyond a `constant` or `ignore` border.
    const auto row_at = [&](std::int64_t j) -> const std::byte* {
      const std::int64_t y =
          border_index(place.y + stencil.origin.y + j / depth.window, src.size.height, depth.border_y);
      const std::byte* slice = y < 0 ? nullptr : slices[static_cast<int>(j % depth.window)];
      return slice == nullptr ? nullptr : slice + y * src.row_stride;
    };
    const auto pixel_at = [&](const std::byte* row, std::int64_t i) -> const std::byte* {
      const std::int64_t x = border_index(place.x + stencil.origin.x + i, src.size.width, stencil.border);
      return row == nullptr || x < 0 ? nullptr : row + x * src.channels * size;
    };
    const MissingTest& is_missing = job.absence.is_missing;
    const Value outside =
        outside_or_absent<Value>(depth.has(Border::ignore, stencil), stencil.border_value, is_missing);
    const auto sample_of = [&](const std::byte* pixel, int channel) {
      return pixel == nullptr ? outside : number_or_absent<Value>(src.type, pixel + channel * size, is_missing);
    };

    const Point middle = job.middle(depth.window);
    const std::byte* own = pixel_at(row_at(middle.y), middle.x);
    if (is_missing_at(src.type, own + place.channel * size, is_missing))
      return set_bits_at(stencil.dst, place, job.absence.out_bits);
    const Value centre = sample_of(own, place.channel);
    Value sum = centre * 0;
    Value total = 1;
    for (int j = 0; j < stencil.window.height; ++j) {
      const std::byte* row = row_at(j);
      for (int i = 0; i < stencil.window.width; ++i) {
        const auto nearness = static_cast<Value>(job.nearness(job.mask, i, j, depth.window));
        if (nearness > 0) continue;
        const std::byte* pixel = pixel_at(row, i);
        const Value difference = sample_of(pixel, place.channel) - centre;
        Value distance = job.joint_channels == 1 ? difference * difference : 0;
        if (job.joint_channels > 1) {
          for (int channel = 0; channel < job.joint_channels; ++channel) {
            const Value part = sample_of(pixel, channel) - sample_of(own, channel);
            distance += job.norm == Norm::l1 ? std::abs(part) : part * part;
          }
          if (job.norm == Norm::l1) distance *= distance;
        }
        const Value weight = std::exp2(nearness - static_cast<Value>(job.range_falloff) * distance);
        sum += weight * difference;
        total += weight;
      }
    }
    set_number_at(stencil.dst, place, centre + sum / total, stencil.rounding);
  }

  BilateralMean job;
  Depth depth = Depth::of(job.stencil);
};

/// The mask is on the processor's device.
template <class Processor>
void weigh_each_sample(const BilateralMean& job, Processor& processor) {
  const double cycles = (40.0 + 20 * job.joint_channels) * static_cast<double>(job.stencil.window.area());
  const Lattice samples = samples_of(job.stencil, job.stencil.dst.size);
  if (job.computes_in_floats()) return processor.each(samples, BilateralOfSample<float>{job}, cycles);
  processor.each(samples, BilateralOfSample<double>{job}, cycles);
}

}  // namespace tamis::detail
