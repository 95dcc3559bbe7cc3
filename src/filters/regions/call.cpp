#include "filters/regions/call.hpp"

namespace tamis::detail {

Lattice with_joined_rows(Lattice pixels, std::initializer_list<volume::ConstView> views, RowsJoin joining) {
  const auto join = [&](std::int64_t& count, auto stride_of) {
    const auto has_no_gaps = [&](const volume::ConstView& view) {
      return count == 1 || stride_of(view) == pixels.width * view.front.pixel_bytes();
    };
    if (pixels.width * count > max_image_side || !std::ranges::all_of(views, has_no_gaps)) return false;
    pixels.width *= std::exchange(count, 1);
    return true;
  };
  if (join(pixels.height, [](const auto& view) { return view.front.row_stride; }) &&
      join(pixels.depth, [](const auto& view) { return view.slice_stride; }) && joining == RowsJoin::across_images)
    join(pixels.items, [](const auto& view) { return view.front.batch_stride; });
  return pixels;
}

RegionCall::RegionCall(const char* function, const In& src, const Execution& execution, Channels channels,
                       const char* argument)
    : VolumeCall(function, src.view, {}, execution, argument), source_(argument), axes_(src.axes) {
  if (channels == Channels::one) check_channels(argument, src.view.front.channels, 1);
  const Lattice all = pixels();
  if (const double count = 1.0 * all.width * all.height * all.depth; count > max_region_pixels)
    refuse(ErrorCode::bad_size, argument, " has ", count, " pixels; the limit is ", max_region_pixels);
}

void RegionCall::check_size(const char* argument, const volume::ConstView& view) const {
  if (axes_ == 3 && view.size() != src().size())
    refuse(ErrorCode::bad_size, argument, " is ", view.size(), " but ", source_, " is ", src().size());
  check_matches(function(), argument, view.front, source_, src().front.size, src().front.batch);
}

void RegionCall::check_channels(const char* argument, int channels, int wanted) const {
  if (channels != wanted) refuse(ErrorCode::bad_size, argument, " has ", channels, " channels; it must have ", wanted);
}

volume::View RegionCall::output(const char* argument, const Out& given, Type default_type, int channels) {
  if (!is_describing()) check_size(argument, given.view);
  return check_output(argument, given.view, channels, default_type);
}

volume::View RegionCall::output_like_src(const Out& given) {
  const volume::View dst = output("dst", given, type(), src().front.channels);
  check_same_type("dst", dst.front.type, source_, type());
  return dst;
}

Labels RegionCall::labels(const Out& given, const std::optional<View>& count) {
  const Labels result{output("labels", given, Type::i32), table("count", count, {1, 1}, 1, Type::i64)};
  check_integers("labels", result.labels.front.type);
  if (count) check_counts("count", result.count.type);
  return result;
}

View RegionCall::table(const char* argument, const std::optional<View>& given, Size size, int channels,
                       Type default_type) {
  if (!given) return {};
  if (is_describing()) return check_output(argument, {}, channels, default_type).front;
  check_matches(function(), argument, *given, "the result", size, src().front.batch);
  check_channels(argument, given->channels, channels);
  admit_output(argument, {*given, 1});
  return *given;
}

volume::ConstView RegionCall::input(const char* argument, const In& given, Channels channels) {
  if (channels == Channels::one) check_channels(argument, given.view.front.channels, 1);
  if (is_describing()) return {check_input(argument, given.view.front)};
  check_size(argument, given.view);
  admit(argument, given.view);
  return apart_from_outputs(given.view);
}

volume::ConstView RegionCall::small_input(const char* argument, const ConstView& given, Size size, int channels) {
  check_channels(argument, given.channels, channels);
  if (is_describing()) return {check_input(argument, given)};
  check_matches(function(), argument, given, "what is needed", size, src().front.batch);
  admit(argument, {given, 1});
  return apart_from_outputs({given, 1});
}

void RegionCall::check_integers(const char* argument, Type type) const {
  if (is_float(type)) refuse(ErrorCode::bad_type, argument, " is ", type, "; it must have an integer type");
}

void RegionCall::check_counts(const char* argument, Type type) const {
  if (type != Type::i32 && type != Type::i64)
    refuse(ErrorCode::bad_type, argument, " is ", type, "; it must be i32 or i64");
}

void RegionCall::check_same_type(const char* argument, Type type, const char* model, Type wanted) const {
  if (type != wanted) refuse(ErrorCode::bad_type, argument, " is ", type, " but ", model, " is ", wanted);
}

volume::Spacing RegionCall::checked_spacing(Spacing spacing) const {
  return checked_spacing(volume::Spacing{spacing.x, spacing.y, 1});
}

volume::Spacing RegionCall::checked_spacing(volume::Spacing spacing) const {
  for (const double length : {spacing.x, spacing.y, spacing.z}) check_number("a spacing", length, {1e-30, 1e30});
  return spacing;
}

void RegionCall::perform(const std::function<void()>& work, std::optional<Reach> reach) {
  if (is_describing()) return reaches(reach);
  if (src().front.batch == 0) return;
  rehearse(work);
  work();
}

void RegionCall::in_groups(const std::function<void(const Group&)>& work, std::int64_t most_pixels) {
  perform([&] {
    const Lattice all = pixels();
    const std::int64_t most = std::max<std::int64_t>(most_pixels / std::max<std::int64_t>(all.per_item(), 1), 1);
    for (Group group{0, all}; group.first < all.items; group.first += most) {
      const ScratchScope scope(*this);
      group.pixels.items = std::min(most, all.items - group.first);
      work(group);
    }
  });
}

volume::View RegionCall::scratch_for(const Group& group, Type type) {
  volume::ConstView model = group(src());
  model.front.type = type;
  return packed_like(model, scratch(sample_bytes(model)));
}

}  // namespace tamis::detail
