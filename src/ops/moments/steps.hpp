// The general method for moments: sums down the columns and then along the rows, as doubles in scratch. Each line is
// cut into blocks of the window's length, so that a window is the end of one block and the start of the next (van
// Herk), and the cost does not grow with it.
#pragma once

#include "core/chain.hpp"
#include "core/steps/numbers.hpp"
#include "ops/moments/op.hpp"

namespace tamis::detail {

/// The sums for the windows of `length` that start in one block of a line, which has `outputs` in all. `terms_at(i)`
/// gives a cell's terms, and `sums_at(i)` refers to an output's sums.
template <class TermsAt, class SumsAt>
TAMIS_HD void sum_block(std::int64_t block, std::int64_t length, std::int64_t outputs, TermsAt terms_at,
                        SumsAt sums_at) {
  using Sums = std::remove_cvref_t<decltype(terms_at(0))>;
  const auto add = [](Sums& sums, const Sums& terms) {
    for (std::size_t k = 0; k < sums.size(); ++k) sums[k] += terms[k];
  };
  const std::int64_t first = block * length;
  const std::int64_t end = std::min(first + length, outputs);
  Sums so_far{};
  for (std::int64_t i = first + length - 1; i >= first; --i) {
    add(so_far, terms_at(i));
    if (i < end) sums_at(i) = so_far;
  }
  so_far = {};
  for (std::int64_t i = first + 1; i < end; ++i) {
    add(so_far, terms_at(i + length - 1));
    add(sums_at(i), so_far);
  }
}

template <class Formula>
struct MomentSteps {
  using Sums = std::array<double, Formula::terms>;

  /// A row of `room` has the sums of dst's windows, and then those of the columns under them.
  [[nodiscard]] TAMIS_HD Sums& window_sums(Voxel p) const {
    std::byte* row = static_cast<std::byte*>(room.data) + p.y * room.row_stride + p.item * room.batch_stride;
    return reinterpret_cast<Sums*>(row)[p.z * room.size.width + p.x];
  }
  [[nodiscard]] TAMIS_HD Sums& column_sums(Voxel p) const { return window_sums(p.moved(job.stencil.dst.size.width)); }

  /// Its y counts blocks.
  TAMIS_HD void sum_down(Voxel p) const {
    const Stencil& stencil = job.stencil;
    const auto terms_at = [&](std::int64_t y) {
      const Place at{p.x + stencil.origin.x, y + stencil.origin.y, p.item, static_cast<int>(p.z)};
      const double first = sample_of(stencil.src, at, stencil.border_value, job.src_is_missing);
      if constexpr (Formula::inputs == 1) return Formula::terms_of(first, first);
      return Formula::terms_of(
          first, sample_of(job.second, in(job.second, at), job.second_border_value, job.second_is_missing));
    };
    sum_block(p.y, stencil.window.height, stencil.dst.size.height, terms_at,
              [&](std::int64_t y) -> Sums& { return column_sums({p.x, y, p.z, p.item}); });
  }

  /// Its x counts blocks.
  TAMIS_HD void sum_across(Voxel p) const {
    sum_block(
        p.x, job.stencil.window.width, job.stencil.dst.size.width,
        [&](std::int64_t x) { return column_sums({x, p.y, p.z, p.item}); },
        [&](std::int64_t x) -> Sums& { return window_sums({x, p.y, p.z, p.item}); });
  }

  TAMIS_HD void finish(Voxel p) const {
    const Stencil& stencil = job.stencil;
    const Place at = place_of(p);
    double centre = Formula::has_centre ? number_at(job.centres, in(job.centres, at), Border::replicate, 0) : 0;
    if constexpr (Formula::skips_absent) {
      for (const auto& [image, is_missing] : job.holes) {
        if (is_missing && is_missing_at(image.type, address_of(image, in(image, at)), is_missing))
          centre = absent<double>;
      }
    }
    const auto results =
        in_channel(formula, at.channel).finish(window_sums(p), static_cast<double>(stencil.window.area()), centre);
    const bool is_missing = Formula::skips_absent && results.front() == absent<double>;
    is_missing ? set_bits_at(stencil.dst, at, job.out_bits)
               : set_number_at(stencil.dst, at, results.front(), stencil.rounding);
    if constexpr (Formula::outputs == 2) set_number_at(job.second_dst, at, results.back(), stencil.rounding);
  }

  /// A sample of the endless image that the border makes of an input.
  [[nodiscard]] TAMIS_HD double sample_of(const ConstView& image, Place at, double border_value,
                                          const MissingTest& is_missing) const {
    const Border border = job.stencil.border;
    if (!Formula::skips_absent) return number_at(image, at, border, border_value);
    at.x = border_index(at.x, image.size.width, border);
    at.y = border_index(at.y, image.size.height, border);
    if (at.x < 0 || at.y < 0) return outside_or_absent<double>(border == Border::ignore, border_value, is_missing);
    return number_or_absent<double>(image.type, address_of(image, at), is_missing);
  }

  /// The place in an image that may have one channel for all.
  TAMIS_HD static Place in(const ConstView& image, Place at) {
    return {at.x, at.y, at.item, std::min(at.channel, image.channels - 1)};
  }

  MomentImages job;
  Formula formula;
  View room;
};

template <class Processor, class Formula>
void sum_band(Processor& processor, const MomentSteps<Formula>& steps) {
  const Stencil& stencil = steps.job.stencil;
  const auto [width, height] = stencil.dst.size;
  const Size window = stencil.window;
  processor.each(
      samples_of(stencil, {width + window.width - 1, ceil_div(height, window.height)}),
      [=] TAMIS_HD(Voxel p, std::int64_t) { steps.sum_down(p); }, 60.0 * window.height);
  processor.each(
      samples_of(stencil, {ceil_div(width, window.width), height}),
      [=] TAMIS_HD(Voxel p, std::int64_t) { steps.sum_across(p); }, 10.0 * window.width);
  processor.each(samples_of(stencil, {width, height}), [=] TAMIS_HD(Voxel p, std::int64_t) { steps.finish(p); }, 60);
}

template <class Processor>
void sum_in_blocks(const Moments& job, Processor& processor) {
  const auto run = [&]<class Formula>(const Formula& formula) {
    const auto layout_for = [&](Size size) {
      const Size both{2 * size.width + job.stencil.window.width - 1, size.height};
      return packed_like({nullptr, Type::f64, both, job.stencil.channels * Formula::terms}, nullptr);
    };
    for_each_band(processor.call, job.stencil, 0.9, layout_for, [&](const Band& band, const View& room) {
      sum_band(processor, MomentSteps<Formula>{job.in(band), formula, room});
    });
  };
  std::visit(run, job.formula);
}

}  // namespace tamis::detail
