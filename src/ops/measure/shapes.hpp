// What the labels alone tell: areas, boxes and centroids.
#pragma once

#include "ops/measure/tally.hpp"

namespace tamis::detail {

/// All zeros stand for no pixels.
struct Shape {
  std::uint64_t area;
  std::uint64_t moments[3];
  std::uint32_t inverted_starts[3];
  std::uint32_t ends[3];
};

struct ShapePass {
  using Part = Shape;

  TAMIS_HD static Part begin(std::int64_t /*line*/) { return {}; }
  TAMIS_HD static void add(Part& part, Run run) {
    part.area += run.length;
    part.moments[0] += run.length * (run.length - 1) / 2;
    for (int axis = 0; axis < 3; ++axis) {
      const auto place = static_cast<std::uint32_t>(run.first[axis]);
      part.moments[axis] += std::uint64_t{place} * run.length;
      part.inverted_starts[axis] = std::max(part.inverted_starts[axis], ~place);
      part.ends[axis] = std::max(part.ends[axis], place + (axis == 0 ? run.length : 1));
    }
  }
  TAMIS_HD static void merge(Part& part, const Part& other) {
    part.area += other.area;
    for (int axis = 0; axis < 3; ++axis) {
      part.moments[axis] += other.moments[axis];
      part.inverted_starts[axis] = std::max(part.inverted_starts[axis], other.inverted_starts[axis]);
      part.ends[axis] = std::max(part.ends[axis], other.ends[axis]);
    }
  }
  TAMIS_HD void end(std::int64_t line, const Part& part) const {
    Shape& shape = shapes[line];
    atomic::add(shape.area, part.area);
    for (int axis = 0; axis < 3; ++axis) {
      if (part.moments[axis] != 0) atomic::add(shape.moments[axis], part.moments[axis]);
      atomic::raise(shape.inverted_starts[axis], part.inverted_starts[axis]);
      atomic::raise(shape.ends[axis], part.ends[axis]);
    }
  }

  Shape* shapes;
};

TAMIS_HD inline double along(volume::Spacing spacing, int axis) {
  return axis == 0 ? spacing.x : axis == 1 ? spacing.y : spacing.z;
}

template <class Processor>
const Shape* measure_shapes(Processor& processor, const Measurement& job) {
  auto* shapes = processor.template zeros<Shape>(job.lines * job.pixels.items);
  tally(processor, job, ShapePass{shapes});
  processor.each(job.lines * job.pixels.items, [=] TAMIS_HD(std::int64_t line) {
    const Shape& shape = shapes[line];
    const Voxel at = line_at(job, line);
    const auto area = static_cast<double>(shape.area);
    Cell{job.area, at}.set(area * (job.spacing.x * job.spacing.y * job.spacing.z));
    for (int axis = 0; axis < job.pixels.axes; ++axis) {
      const std::uint32_t start = shape.area > 0 ? ~shape.inverted_starts[axis] : 0;
      Cell{job.box, at, axis}.set(start);
      Cell{job.box, at, job.pixels.axes + axis}.set(shape.ends[axis] - start);
      Cell{job.centroid, at, axis}.set(static_cast<double>(shape.moments[axis]) / area * along(job.spacing, axis));
    }
  });
  return shapes;
}

}  // namespace tamis::detail
