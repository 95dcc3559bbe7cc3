// A part of a plane, as samples or as their places. A sample's place is one more than its bin, or 0 for none.
#pragma once

#include "cpu/simd.hpp"
#include "ops/histogram/cpu/places.hpp"

namespace tamis::detail::cpu {

/// Calls `visit(samples, step, count)` for the pixels from `begin` up to `end`, within one row at a time.
template <class Visit>
void for_each_row(const Planes& planes, std::int64_t plane, std::int64_t begin, std::int64_t end, Visit visit) {
  for (std::int64_t i = begin, length = 0; i < end; i += length) {
    const Voxel p = planes.pixels.voxel(plane * planes.pixels.per_item() + i);
    length = std::min(end - i, planes.pixels.width - p.x);
    planes.with_samples(
        Stretch<1>{p}, [&](const auto* samples, std::int64_t step) { visit(samples, step, static_cast<int>(length)); });
  }
}

/// For up to a `stretch` of samples.
template <class Word>
void place_samples(const Planes& planes, const Bins& bins, const Word* samples, std::int64_t step, int count,
                   std::int32_t (&places)[stretch]) {
  Word adjacent[stretch];
  if (step > 1) {
    for (int i = 0; i < count; ++i) adjacent[i] = samples[i * step];
    samples = adjacent;
  }
  if (bins.by_value()) {
    const auto first = static_cast<Word>(planes.src.ordinals.bits(bins.ordinal_of(0)));
    for (int i = 0; i < count; ++i) places[i] = static_cast<std::uint16_t>(static_cast<Word>(samples[i] - first)) + 1;
  } else if (const std::optional<Bins::Edges> edges = bins.well_spaced_edges(); edges && has_simd()) {
    find_places(*edges, planes.src.view.front.type, samples, count, places);
  } else {
    for (int i = 0; i < count; ++i)
      places[i] = static_cast<std::int32_t>(static_cast<std::uint64_t>(bins(planes.src, samples[i])) + 1);
  }
  if (const MissingTest is_missing = planes.is_missing) {
    for (int i = 0; i < count; ++i) places[i] = is_missing.of_bits(samples[i]) ? 0 : places[i];
  }
}

/// Calls `visit(places, count)` for the same pixels.
template <class Visit>
void for_each_place(const Planes& planes, std::int64_t plane, std::int64_t begin, std::int64_t end, Visit visit) {
  for_each_row(planes, plane, begin, end, [&](const auto* samples, std::int64_t step, int length) {
    for (std::int64_t done = 0; done < length; done += stretch) {
      const auto count = static_cast<int>(std::min(stretch, length - done));
      std::int32_t places[stretch];
      place_samples(planes, planes.bins[plane], samples + done * step, step, count, places);
      visit(places, count);
    }
  });
}

}  // namespace tamis::detail::cpu
