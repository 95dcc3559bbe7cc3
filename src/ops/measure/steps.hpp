// The whole operation: only the passes that the wanted columns need, one channel at a time.
#pragma once

#include "ops/measure/percentiles.hpp"
#include "ops/measure/sums.hpp"

namespace tamis::detail {

template <class Processor>
void measure_in_passes(const Measurement& job, Processor& processor) {
  const Shape* whole = measure_shapes(processor, job);
  const bool wants_places = !job.minimum_at.empty() || !job.maximum_at.empty();
  const bool wants_sums =
      !job.sum.empty() || !job.mean.empty() || !job.variance.empty() || !job.weighted_centroid.empty();
  const bool wants_extremes =
      wants_places || wants_sums || !job.minimum.empty() || !job.maximum.empty() || !job.percentiles.empty();
  if (!wants_extremes && job.count.empty()) return;
  for (Channel samples{job.image, 0, job.is_missing}; samples.channel < job.image.view.front.channels;
       ++samples.channel) {
    const Call::ScratchScope scope(processor.call);
    const Shape* shapes = measure_presence(processor, job, samples, whole);
    if (!wants_extremes) continue;
    const Extremes* extremes = measure_extremes(processor, job, samples);
    if (wants_places) measure_places(processor, job, samples, extremes);
    if (wants_sums) measure_sums(processor, job, samples, shapes, extremes);
    for (int column = 0; !job.percentiles.empty() && column < job.percentiles.channels; ++column)
      measure_percentile(processor, job, samples, column, shapes, extremes);
  }
}

}  // namespace tamis::detail
