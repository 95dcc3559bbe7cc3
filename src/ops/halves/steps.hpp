// Both jobs, sample by sample. Limited by memory, or by the division.
#pragma once

#include "core/long_divider.hpp"
#include "core/steps/step.hpp"
#include "ops/halves/op.hpp"

namespace tamis::detail {

/// Its x counts samples.
inline Lattice samples_of(const volume::ConstView& view) {
  Lattice samples = lattice_of(view);
  samples.width *= view.front.channels;
  return samples;
}

template <class Word, class Void>
TAMIS_HD auto* sample_at(const volume::BasicView<Void>& view, Voxel sample) {
  return pixel_at<Word>(view, sample.moved(-sample.x)) + sample.x;
}

template <class Processor>
void write_halves(const Halving& job, Processor& processor) {
  const auto step = [=] TAMIS_HD(Voxel p, std::int64_t) {
    *sample_at<double>(job.dst, p) = half_of(job.src.front.type, *sample_at<std::uint64_t>(job.src, p), job.high);
  };
  processor.each(samples_of(job.dst), step, 3);
}

template <class Processor>
void write_joined(const Joining& job, Processor& processor) {
  const LongDivider divider(job.divisor);
  processor.each(samples_of(job.dst), [=] TAMIS_HD(Voxel p, std::int64_t) {
    const View& dst = job.dst.front;
    if (job.channels < dst.channels && p.x % dst.channels >= job.channels) return;
    const auto whole = [&](const volume::ConstView& sums) {
      return Int128{static_cast<std::int64_t>(*sample_at<double>(sums, p))};
    };
    divider.store(dst.type, pixel_at<std::byte>(job.dst, p.moved(-p.x)) + p.x * bytes_of(dst.type),
                  whole(job.low) + whole(job.high) * (std::int64_t{1} << 32), job.rounding);
  });
}

}  // namespace tamis::detail
