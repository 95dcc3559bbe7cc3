// The recipes of tamis/regions.hpp.
#include "filters/regions/call.hpp"
#include "ops/components/op.hpp"
#include "ops/relabel/op.hpp"

namespace tamis {
namespace {

using namespace detail;
using Areas = Choice::Areas;

/// The job for the whole batch.
Components areas_of(RegionCall& call, const RegionOptions& options) {
  call.check_connectivity(options.connectivity);
  if (options.range) call.check_range("range", *options.range);
  return {.members = {call.src_apart(), options.range.value_or(Range{0, 0}), !options.range},
          .connectivity = options.connectivity,
          .by_value = options.by_value};
}

void choose(RegionCall& call, const Components& areas, const Choice& choice) {
  call.in_groups([&](const Group& group) {
    Components job = areas;
    Choice part = choice;
    job.pixels = group.pixels;
    job.members.src = group(areas.members.src);
    part.dst = group(choice.dst);
    part.backdrop = group(choice.backdrop);
    job.goal = part;
    if (job.pixels.count() > 0) run(job, call);
  });
}

void number_areas(const In& src, const Out& labels, const std::optional<View>& count, const RegionOptions& options,
                  const Execution& execution) {
  RegionCall call("label", src, execution);
  const Labels goal = call.labels(labels, count);
  Components job = areas_of(call, options);
  call.in_groups([&](const Group& group) {
    job.pixels = group.pixels;
    job.members.src = group(call.src());
    job.goal = Labels{group(goal.labels), group(goal.count)};
    run(job, call);
  });
}

void locate_areas(const In& src, const Out& dst, const RegionOptions& options, const Execution& execution) {
  RegionCall call("first_pixels", src, execution);
  const volume::View out = call.output("dst", dst, Type::i64);
  call.check_integers("dst", out.front.type);
  const std::int64_t pixels = call.pixels().per_item();
  if (static_cast<double>(pixels) > limits_of(out.front.type).high)
    call.refuse(ErrorCode::bad_type, "src has ", pixels, " pixels, which ", out.front.type,
                " cannot hold; use a wider type");
  Components job = areas_of(call, options);
  call.in_groups([&](const Group& group) {
    job.pixels = group.pixels;
    job.members.src = group(call.src());
    job.goal = FirstPixels{group(out)};
    if (job.pixels.count() > 0) run(job, call);
  });
}

void number_values(const In& src, const Out& labels, const std::optional<View>& count, const Execution& execution) {
  RegionCall call("relabel", src, execution);
  call.check_integers("src", call.type());
  const Labels goal = call.labels(labels, count);
  const volume::ConstView values = call.src_apart();
  const auto renumber = [&](const Group& group) {
    const Lattice pixels = with_joined_rows(group.pixels, {values, goal.labels});
    run(Renumbering{pixels, group(values), {group(goal.labels), group(goal.count)}}, call);
  };
  call.in_groups(renumber, pixels_renumbered_together);
}

void clear(const char* function, const In& src, const Out& dst, Areas which, std::int64_t min_area,
           const RegionOptions& options, const Execution& execution) {
  RegionCall call(function, src, execution);
  if (min_area < 0) call.refuse(ErrorCode::bad_value, "min_area is ", min_area, "; it must be 0 or more");
  const volume::View out = call.output_like_src(dst);
  const Components areas = areas_of(call, options);
  choose(call, areas,
         {.dst = out, .areas = which, .max_area = std::max<std::int64_t>(min_area - 1, 0), .backdrop = call.src()});
}

void fill(const In& src, const Out& dst, const FillHolesOptions& options, const Execution& execution) {
  RegionCall call("fill_holes", src, execution);
  const std::int64_t max_area = options.max_area.value_or(INT64_MAX);
  if (max_area < 0) call.refuse(ErrorCode::bad_value, "max_area is ", max_area, "; it must be 0 or more");
  const volume::View out = call.output("dst", dst, Type::boolean);
  Components background = areas_of(call, {options.connectivity, options.range});
  background.members.outside = !background.members.outside;
  choose(call, background,
         {.dst = out,
          .areas = Areas::off_edge,
          .max_area = max_area,
          .with_the_rest = true,
          .colour = {bits_of(out.front.type, 1)}});
}

/// Each channel's range, however the options give it.
std::array<Range, 4> channel_ranges(const RegionCall& call, const FloodOptions& options) {
  const std::vector<Range>& each = options.channel_ranges;
  call.check_number("tolerance", options.tolerance, {0, HUGE_VAL});
  if ((options.range || !each.empty()) && options.tolerance != 0)
    call.refuse(ErrorCode::bad_value, "give a tolerance or a range, not both");
  if (options.range && !each.empty()) call.refuse(ErrorCode::bad_value, "give range or channel_ranges, not both");
  const int channels = call.src().front.channels;
  if (!each.empty() && (std::ssize(each) != channels || channels > 4)) {
    call.refuse(ErrorCode::bad_value, "channel_ranges has ", each.size(), " ranges and src has ", channels,
                " channels; give one for each of up to 4");
  }
  std::array<Range, 4> ranges;
  for (std::size_t i = 0; i < ranges.size(); ++i) {
    const Range range = ranges[i] = each.empty() ? options.range.value_or(Range{-options.tolerance, options.tolerance})
                                                 : each[std::min(i, each.size() - 1)];
    call.check_range("range", range);
    if (options.relative && (range.low > 0 || range.high < 0))
      call.refuse(ErrorCode::bad_value, "a relative range is ", range.low, " to ", range.high, "; it must hold 0");
  }
  return ranges;
}

Components area_around(RegionCall& call, volume::Point seed, const FloodOptions& options) {
  const std::array<Range, 4> ranges = channel_ranges(call, options);
  const Lattice pixels = call.pixels();
  if (!call.is_describing() && !pixels.contains({seed.x, seed.y, seed.z})) {
    const auto refuse = [&](auto point, auto size) {
      call.refuse(ErrorCode::bad_value, "seed is ", point, "; it must lie inside src's ", size);
    };
    pixels.axes == 2 ? refuse(Point{seed.x, seed.y}, call.src().front.size) : refuse(seed, call.src().size());
  }
  Components job = areas_of(call, {options.connectivity});
  job.members.outside = false;
  job.members.relative = options.relative || (!options.range && options.channel_ranges.empty());
  job.members.range = ranges[0];
  if (job.members.relative || options.channel_ranges.size() > 1) job.members.channel_ranges = ranges;
  return job;
}

void find_area(const In& src, const Out& dst, volume::Point seed, const FloodOptions& options,
               const Execution& execution) {
  RegionCall call("flood", src, execution, RegionCall::Channels::any);
  const volume::View out = call.output("dst", dst, Type::boolean);
  choose(call, area_around(call, seed, options),
         {.dst = out, .areas = Areas::at_seed, .seed = seed, .colour = {bits_of(out.front.type, 1)}});
}

void paint_area(const In& src, const Out& dst, volume::Point seed, const std::vector<double>& colour,
                const FloodOptions& options, const Execution& execution) {
  RegionCall call("flood_fill", src, execution, RegionCall::Channels::any);
  Choice choice{.dst = call.output_like_src(dst), .areas = Areas::at_seed, .seed = seed};
  const int channels = choice.dst.front.channels;
  if (colour.size() != 1 && (std::ssize(colour) != channels || channels > 4)) {
    call.refuse(ErrorCode::bad_value, "colour has ", colour.size(), " numbers and src has ", channels,
                " channels; give one number, or one for each of up to 4");
  }
  for (std::size_t i = 0; i < choice.colour.size(); ++i) {
    const double number = colour[std::min(i, colour.size() - 1)];
    const Interval exactly = interval_of(call.type(), {number, number});
    if (!is_float(call.type()) && exactly.low > exactly.high)
      call.refuse(ErrorCode::bad_value, "colour is ", number, ", which ", call.type(), " cannot hold");
    choice.colour[i] = bits_of(call.type(), number);
  }
  const Components area = area_around(call, seed, options);
  choice.backdrop = call.src();
  choose(call, area, choice);
}

}  // namespace

void label(ConstView src, const LabelOutputs& outputs, const RegionOptions& options, const Execution& execution) {
  number_areas(src, outputs.labels, outputs.count, options, execution);
}
void volume::label(ConstView src, const LabelOutputs& outputs, const RegionOptions& options,
                   const Execution& execution) {
  number_areas(src, outputs.labels, outputs.count, options, execution);
}

void first_pixels(ConstView src, View dst, const RegionOptions& options, const Execution& execution) {
  locate_areas(src, dst, options, execution);
}
void volume::first_pixels(ConstView src, View dst, const RegionOptions& options, const Execution& execution) {
  locate_areas(src, dst, options, execution);
}

void relabel(ConstView src, const LabelOutputs& outputs, const Execution& execution) {
  number_values(src, outputs.labels, outputs.count, execution);
}
void volume::relabel(ConstView src, const LabelOutputs& outputs, const Execution& execution) {
  number_values(src, outputs.labels, outputs.count, execution);
}

void remove_small(ConstView src, View dst, std::int64_t min_area, const RegionOptions& options,
                  const Execution& execution) {
  clear("remove_small", src, dst, Areas::all, min_area, options, execution);
}
void volume::remove_small(ConstView src, View dst, std::int64_t min_area, const RegionOptions& options,
                          const Execution& execution) {
  clear("remove_small", src, dst, Areas::all, min_area, options, execution);
}

void clear_border(ConstView src, View dst, const RegionOptions& options, const Execution& execution) {
  clear("clear_border", src, dst, Areas::on_edge, INT64_MAX, options, execution);
}
void volume::clear_border(ConstView src, View dst, const RegionOptions& options, const Execution& execution) {
  clear("clear_border", src, dst, Areas::on_edge, INT64_MAX, options, execution);
}

void fill_holes(ConstView src, View dst, const FillHolesOptions& options, const Execution& execution) {
  fill(src, dst, options, execution);
}
void volume::fill_holes(ConstView src, View dst, const FillHolesOptions& options, const Execution& execution) {
  fill(src, dst, options, execution);
}

void flood(ConstView src, View dst, Point seed, const FloodOptions& options, const Execution& execution) {
  find_area(src, dst, {seed.x, seed.y}, options, execution);
}
void volume::flood(ConstView src, View dst, Point seed, const FloodOptions& options, const Execution& execution) {
  find_area(src, dst, seed, options, execution);
}

void flood_fill(ConstView src, View dst, Point seed, const std::vector<double>& colour, const FloodOptions& options,
                const Execution& execution) {
  paint_area(src, dst, {seed.x, seed.y}, colour, options, execution);
}
void volume::flood_fill(ConstView src, View dst, Point seed, const std::vector<double>& colour,
                        const FloodOptions& options, const Execution& execution) {
  paint_area(src, dst, seed, colour, options, execution);
}

}  // namespace tamis
