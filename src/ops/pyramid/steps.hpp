// The general method for pyramids: each sample adds up its own window, in doubles.
#pragma once

#include "core/steps/numbers.hpp"
#include "ops/pyramid/op.hpp"

namespace tamis::detail {

struct PyramidOfSample {
  using Weights = Binomial<double>;

  /// Along one axis, where `at(i)` is the sample i places after the first output's first cell.
  template <class At>
  TAMIS_HD static double down(std::int64_t output, At at) {
    const std::int64_t i = 2 * output;
    return Weights::down(at(i), at(i + 1), at(i + 2), at(i + 3), at(i + 4));
  }
  template <class At>
  TAMIS_HD static double up(std::int64_t output, std::int64_t samples, At at) {
    const std::int64_t i = output / 2;
    const double own = at(i + 1);
    const double next = i + 1 < samples ? at(i + 2) : own;
    return output % 2 == 0 ? Weights::on(at(i), own, next) : Weights::between(own, next);
  }

  TAMIS_HD double operator()(const Place& place) const {
    const auto at = [&](std::int64_t i, std::int64_t j) {
      return number_under(job.stencil, {i, j, place.item, place.channel});
    };
    if (!job.goes_up) {
      return down(place.y, [&](std::int64_t j) { return down(place.x, [&](std::int64_t i) { return at(i, j); }); });
    }
    const Size src = job.stencil.src.size;
    const std::int64_t x = place.x < 2 * src.width ? place.x : place.x - 1;
    const std::int64_t y = place.y < 2 * src.height ? place.y : place.y - 2;
    return up(y, src.height,
              [&](std::int64_t j) { return up(x, src.width, [&](std::int64_t i) { return at(i, j); }); });
  }

  PyramidStep job;
};

template <class Processor>
void resample_each_sample(const PyramidStep& job, Processor& processor) {
  write_each(processor, job.stencil, job.goes_up ? 150 : 500, PyramidOfSample{job});
}

}  // namespace tamis::detail
