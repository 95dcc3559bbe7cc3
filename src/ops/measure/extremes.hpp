// Each label's least and greatest sample, and where they are.
#pragma once

#include "core/steps/extremes.hpp"
#include "ops/measure/shapes.hpp"

namespace tamis::detail {

/// One channel of the image.
struct Channel {
  /// Calls `visit(bits, k)` for a run's samples that are not missing.
  template <class Visit>
  TAMIS_HD void for_each(Run run, Visit visit) const {
    with_words_at(image.view, run.first, [&](const auto* words) {
      const auto bits = [&](std::int64_t k) { return words[k * image.view.front.channels + channel]; };
      if (!is_missing) {
        for (std::int64_t k = 0; k < run.length; ++k) visit(bits(k), k);
        return;
      }
      for (std::int64_t k = 0; k < run.length; ++k) {
        if (!is_missing.of_bits(bits(k))) visit(bits(k), k);
      }
    });
  }
  /// The same with their ordinals.
  template <class Visit>
  TAMIS_HD void for_each_ordinal(Run run, Visit visit) const {
    for_each(run, [&, ordinals = image.ordinals](std::uint64_t bits, std::int64_t k) { visit(ordinals(bits), k); });
  }

  OrdinalView image;
  int channel;
  MissingTest is_missing;
};

/// The shapes of the labels' samples that are not missing.
struct PresencePass : ShapePass {
  TAMIS_HD void add(Part& part, Run run) const {
    samples.for_each(run, [&](std::uint64_t, std::int64_t k) { ShapePass::add(part, {run.first.moved(k), 1}); });
  }

  Channel samples;
};

/// `whole` has the shapes of the labels themselves.
template <class Processor>
const Shape* measure_presence(Processor& processor, const Measurement& job, const Channel& samples,
                              const Shape* whole) {
  const Shape* shapes = whole;
  if (samples.is_missing) {
    auto* present = processor.template zeros<Shape>(job.lines * job.pixels.items);
    tally(processor, job, PresencePass{{present}, samples});
    shapes = present;
  }
  if (job.count.empty()) return shapes;
  processor.each(job.lines * job.pixels.items, [=] TAMIS_HD(std::int64_t line) {
    Cell{job.count, line_at(job, line, samples.channel)}.set_whole(shapes[line].area);
  });
  return shapes;
}

struct ExtremesPass {
  using Part = Extremes;

  TAMIS_HD static Part begin(std::int64_t /*line*/) { return {}; }
  TAMIS_HD void add(Part& part, Run run) const {
    samples.for_each_ordinal(run, [&](std::uint64_t ordinal, std::int64_t) { part.add(ordinal); });
  }
  TAMIS_HD static void merge(Part& part, const Part& other) {
    part = {std::max(part.inverted_least, other.inverted_least), std::max(part.greatest, other.greatest)};
  }
  TAMIS_HD void end(std::int64_t line, const Part& part) const { extremes[line].merge(part); }

  Channel samples;
  Extremes* extremes;
};

/// A label with a NaN has only that for its extremes.
template <class Processor>
const Extremes* measure_extremes(Processor& processor, const Measurement& job, const Channel& samples) {
  auto* extremes = processor.template zeros<Extremes>(job.lines * job.pixels.items);
  tally(processor, job, ExtremesPass{samples, extremes});
  processor.each(job.lines * job.pixels.items, [=] TAMIS_HD(std::int64_t line) {
    Extremes& found = extremes[line];
    if (job.image.stands_for_nan(found.greatest)) found.inverted_least = ~found.greatest;
    const Voxel at = line_at(job, line, samples.channel);
    if (found.empty()) return Cell{job.minimum, at}.set(NAN), Cell{job.maximum, at}.set(NAN);
    job.image.write(Cell{job.minimum, at}, found.least());
    job.image.write(Cell{job.maximum, at}, found.greatest);
  });
  return extremes;
}

struct PlacesPass {
  struct Part {
    std::uint64_t wanted[2];
    std::uint32_t inverted_places[2];
  };

  [[nodiscard]] TAMIS_HD Part begin(std::int64_t line) const {
    return {{extremes[line].least(), extremes[line].greatest}};
  }
  TAMIS_HD void add(Part& part, Run run) const {
    const std::int64_t first = pixels.index({run.first.x, run.first.y, run.first.z});
    samples.for_each_ordinal(run, [&](std::uint64_t ordinal, std::int64_t k) {
      for (int end = 0; end < 2; ++end) {
        if (ordinal == part.wanted[end] && part.inverted_places[end] == 0)
          part.inverted_places[end] = ~static_cast<std::uint32_t>(first + k);
      }
    });
  }
  TAMIS_HD static void merge(Part& part, const Part& other) {
    for (int end = 0; end < 2; ++end)
      part.inverted_places[end] = std::max(part.inverted_places[end], other.inverted_places[end]);
  }
  TAMIS_HD void end(std::int64_t line, const Part& part) const {
    for (int end = 0; end < 2; ++end) atomic::raise(inverted_places[2 * line + end], part.inverted_places[end]);
  }

  Lattice pixels;
  Channel samples;
  const Extremes* extremes;
  std::uint32_t* inverted_places;
};

template <class Processor>
void measure_places(Processor& processor, const Measurement& job, const Channel& samples, const Extremes* extremes) {
  auto* inverted = processor.template zeros<std::uint32_t>(2 * job.lines * job.pixels.items);
  tally(processor, job, PlacesPass{job.pixels, samples, extremes, inverted});
  processor.each(2 * job.lines * job.pixels.items, [=] TAMIS_HD(std::int64_t i) {
    const Voxel p = inverted[i] == 0 ? Voxel{-1, -1, -1} : job.pixels.voxel(~inverted[i]);
    for (int axis = 0; axis < job.pixels.axes; ++axis)
      Cell{i % 2 == 0 ? job.minimum_at : job.maximum_at, line_at(job, i / 2, samples.channel), axis}.set(p[axis]);
  });
}

}  // namespace tamis::detail
