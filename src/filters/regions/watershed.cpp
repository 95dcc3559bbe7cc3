// The recipes of tamis/watershed.hpp.
#include <cfloat>

#include "filters/regions/call.hpp"
#include "ops/components/op.hpp"
#include "ops/flooding/op.hpp"

namespace tamis {
namespace {

using namespace detail;

Terrain part_of(const Terrain& terrain, const Group& group) {
  return {group(terrain.heights.view), group(terrain.mask.view)};
}

/// Booleans need no flood: the mask's areas that the marker touches stay. By erosion, its gaps do.
Components rebuilt_areas(const Lattice& pixels, const volume::ConstView& marker, const volume::ConstView& mask,
                         const volume::View& dst, const ReconstructOptions& options) {
  const bool dilates = !options.by_erosion;
  const Choice choice{.dst = dst,
                      .areas = dilates ? Choice::Areas::touched : Choice::Areas::untouched,
                      .marks = {.src = marker, .outside = dilates},
                      .with_the_rest = !dilates,
                      .colour = {1}};
  return {.pixels = pixels,
          .members = {.src = mask, .outside = dilates},
          .connectivity = options.connectivity,
          .goal = choice};
}

void rebuild(const In& marker, const In& mask, const Out& dst, const ReconstructOptions& options,
             const Execution& execution) {
  RegionCall call("reconstruct", marker, execution, RegionCall::Channels::one, "marker");
  call.check_connectivity(options.connectivity);
  const volume::View out = call.output_like_src(dst);
  const volume::ConstView heights = call.input("mask", mask);
  call.check_same_type("mask", heights.front.type, "marker", call.type());
  const volume::ConstView sources = call.src_apart();
  call.in_groups([&](const Group& group) {
    if (group.pixels.count() == 0) return;
    if (call.type() == Type::boolean)
      return run(rebuilt_areas(group.pixels, group(sources), group(heights), group(out), options), call);
    run(Flooding{.pixels = group.pixels,
                 .terrain = {group(heights)},
                 .connectivity = options.connectivity,
                 .upside_down = !options.by_erosion,
                 .markers = group(sources),
                 .dst = group(out)},
        call);
  });
}

/// With a prominence, the peaks are first shaved by just less than that, which joins those that do not count to those
/// that do.
template <class Options>
void find_maxima(const In& src, const Out& dst, const Options& options, const Execution& execution) {
  RegionCall call("local_maxima", src, execution);
  const int connectivity = options.connectivity.value_or(src.axes);
  call.check_connectivity(connectivity);
  call.check_number("prominence", options.prominence, {0, DBL_MAX});
  call.check_number("min_distance", options.min_distance, {0, HUGE_VAL});
  const volume::Spacing spacing = call.checked_spacing(options.spacing);
  const volume::View out = call.output("dst", dst, Type::boolean);
  const Terrain whole = call.terrain(options);
  call.in_groups([&](const Group& group) {
    if (group.pixels.count() == 0) return;
    const Terrain terrain = part_of(whole, group);
    volume::ConstView plateaus = terrain.heights.view;
    if (options.prominence > (is_float(call.type()) ? 0 : 1)) {
      const volume::View shaved = call.scratch_for(group, call.type());
      run(Flooding{group.pixels, terrain, connectivity, true, Flooding::Goal::shaving, {}, options.prominence, shaved},
          call);
      plateaus = shaved;
    }
    run(
        Components{
            group.pixels, {plateaus}, connectivity, false, Summits{group(out), terrain, options.min_distance, spacing}},
        call);
  });
}

template <class Options>
void find_basins(const In& src, const In& markers, const Out& dst, const Options& options, const Execution& execution) {
  RegionCall call("watershed", src, execution);
  call.check_connectivity(options.connectivity);
  const Type given = markers.view.front.type;
  const bool unnumbered = given == Type::boolean;
  call.check_integers("markers", given);
  const volume::View out = call.output("dst", dst, unnumbered ? Type::i32 : given);
  unnumbered ? call.check_integers("dst", out.front.type)
             : call.check_same_type("dst", out.front.type, "markers", given);
  const volume::ConstView sources = call.input("markers", markers);
  const Terrain whole = call.terrain(options);
  call.in_groups([&](const Group& group) {
    if (group.pixels.count() == 0) return;
    volume::ConstView labels = group(sources);
    if (unnumbered) {
      const volume::View numbered = call.scratch_for(group, out.front.type);
      run(Components{group.pixels, {labels}, options.connectivity, false, Labels{numbered}}, call);
      labels = numbered;
    }
    run(Flooding{group.pixels, part_of(whole, group), options.connectivity, options.invert, Flooding::Goal::basins,
                 labels, 0, group(out)},
        call);
  });
}

}  // namespace

void reconstruct(ConstView marker, ConstView mask, View dst, const ReconstructOptions& options,
                 const Execution& execution) {
  rebuild(marker, mask, dst, options, execution);
}
void volume::reconstruct(ConstView marker, ConstView mask, View dst, const ReconstructOptions& options,
                         const Execution& execution) {
  rebuild(marker, mask, dst, options, execution);
}

void local_maxima(ConstView src, View dst, const LocalMaximaOptions& options, const Execution& execution) {
  find_maxima(src, dst, options, execution);
}
void volume::local_maxima(ConstView src, View dst, const LocalMaximaOptions& options, const Execution& execution) {
  find_maxima(src, dst, options, execution);
}

void watershed(ConstView src, ConstView markers, View dst, const WatershedOptions& options,
               const Execution& execution) {
  find_basins(src, markers, dst, options, execution);
}
void volume::watershed(ConstView src, ConstView markers, View dst, const WatershedOptions& options,
                       const Execution& execution) {
  find_basins(src, markers, dst, options, execution);
}

}  // namespace tamis
