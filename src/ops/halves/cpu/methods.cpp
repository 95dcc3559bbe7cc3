// The CPU's methods for halves: the shared steps, and the long division of its own sums in digits.
#include "cpu/processor.hpp"
#include "cpu/quotient.hpp"
#include "cpu/simd.hpp"
#include "ops/halves/steps.hpp"

namespace tamis::detail {
namespace cpu {
namespace {

/// The halves are its digits if it has two.
Division division_for(const Joining& job) {
  Division division{Type::f64, job.dst.front.type, job.divisor, job.rounding, job.magnitude * 0x1p63};
  division.choose_digits(Type::i64);
  return division;
}

Fit fit_digits(const Joining& job, const Call& /*call*/) { return fit_if(has_simd() && division_for(job).digits == 2); }

bool join_as_digits(const Joining& job, Call& call) {
  const Division division = division_for(job);
  const int channels = job.dst.front.channels;
  for (std::int64_t item = 0; item < job.dst.front.batch; ++item) {
    const View slices = job.dst.front.item(item).batched(job.dst.depth, job.dst.slice_stride);
    const Stencil stencil{.src = slices, .dst = slices, .channels = job.channels};
    for_each_tile(call, stencil, {tile_width(stencil, 1024), 10}, [&](const ThreadTile& tile) {
      const RowWriter writer(slices, job.channels, tile);
      const Rows digits(1, 2 * writer.samples() * sizeof(double));
      for (std::int64_t y = 0; y < tile.height; ++y) {
        const Voxel first{tile.x * channels, tile.y + y, tile.item, item};
        const double* low = sample_at<double>(job.low, first);
        const double* high = sample_at<double>(job.high, first);
        auto* both = digits.as<double>();
        for (std::int64_t i = 0, count = writer.samples(); i < count; ++i)
          both[2 * i] = low[i], both[2 * i + 1] = high[i];
        division.write(digits[0], writer, y);
      }
    });
  }
  return true;
}

}  // namespace
}  // namespace cpu

template <>
Methods<Halving> cpu_methods() {
  return only_steps<Halving, cpu::Processor, write_halves>();
}

template <>
Methods<Joining> cpu_methods() {
  static constexpr Method<Joining> methods[] = {{"digits", cpu::fit_digits, cpu::join_as_digits},
                                                in_steps<Joining, cpu::Processor, write_joined>};
  return methods;
}

}  // namespace tamis::detail
