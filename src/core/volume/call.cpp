#include "core/volume/call.hpp"

#include "core/memory.hpp"

namespace tamis::detail {

VolumeCall::VolumeCall(const char* function, const volume::ConstView& src, const std::optional<volume::Cuboid>& region,
                       const Execution& execution, const char* argument)
    : Call(function, execution), src_(src), model_(region ? "region" : argument) {
  if (is_describing()) {
    src_ = {check_source(src.front, argument)};
    return;
  }
  check_layout(function, argument, src);
  allow_for(sample_bytes(src));
  run_on(check_volume_memory(argument, src));
  for (std::int64_t item = 0; item < src.front.batch && has_lent_scratch(); ++item)
    check_apart_from_scratch(argument, src.slices(item));
  const auto [width, height, depth] = src.size();
  region_ = region.value_or(volume::Cuboid{0, 0, 0, width, height, depth});
  check_inside(function, "region", region_, src.size());
}

Device VolumeCall::check_volume_memory(const char* argument, const volume::ConstView& view) const {
  if (view.empty()) return view.front.device;
  if (view.front.batch > 1) {
    // With the first volume, these two reach every corner of the batch.
    check_memory(argument, view.front);
    check_memory(argument, view.slices(view.front.batch - 1));
  }
  return check_memory(argument, view.slices());
}

volume::View VolumeCall::check_output(const char* argument, const volume::View& view, int channels, Type default_type) {
  if (is_describing()) return {Call::check_output(argument, {}, {.channels = channels}, default_type)};
  if (view.size() != region_.size())
    refuse(ErrorCode::bad_size, argument, " is ", view.size(), " but ", model_, " is ", region_.size());
  check_matches(function(), argument, view.front, model_, view.front.size, src_.front.batch);
  if (view.front.channels != channels)
    refuse(ErrorCode::bad_size, argument, " has ", view.front.channels, " channels; it must have ", channels);
  admit_output(argument, view);
  return view;
}

void VolumeCall::admit(const char* argument, const volume::ConstView& view) {
  check_layout(function(), argument, view);
  const Device given = view.front.device;
  check_same_device(argument, given.is_cuda() == on_gpu() ? check_volume_memory(argument, view) : given, view.empty());
  for (std::int64_t item = 0; item < view.front.batch && has_lent_scratch(); ++item)
    check_apart_from_scratch(argument, view.slices(item));
  allow_for(sample_bytes(view));
}

void VolumeCall::admit_output(const char* argument, const volume::View& view) {
  admit(argument, view);
  check_distinct_slices(function(), argument, view);
  for (const auto& [name, output] : outputs_) {
    if (share_samples(view, output))
      refuse(ErrorCode::bad_value, argument, " lies in ", name, "'s samples, which the call overwrites");
  }
  outputs_.emplace_back(argument, view);
}

Cells VolumeCall::check_cells(const char* argument, const volume::ConstView& view, std::initializer_list<Type> types) {
  check_window(function(), argument, view.size());
  check_layout(function(), argument, view);
  check_cell_kind(argument, view.front, types);
  const ConstView slices = view.slices();
  const bool from_gpu = check_cell_memory(argument, slices).is_cuda();
  const bool stays_on_gpu = from_gpu && (on_gpu() || is_query());

  const std::size_t bytes = sample_bytes(slices);
  View copy = packed_like(slices, stays_on_gpu ? scratch(bytes) : host_cells_.emplace_back(bytes).data());
  copy.batch_stride = copy.row_bytes();  // The slices take turns, row by row.
  copy.row_stride = copy.row_bytes() * view.depth;
  if (!stays_on_gpu) copy.device = Host{};
  if (!from_gpu || !is_query()) copy_samples(function(), slices, copy, execution().stream);
  return Cells::dense(copy.data, copy.type, static_cast<int>(copy.size.width),
                      static_cast<int>(copy.size.height * view.depth), stays_on_gpu);
}

volume::ConstView VolumeCall::apart_from_outputs(const volume::ConstView& view) {
  if (std::ranges::none_of(outputs_, [&](const auto& output) { return overlap(view, output.second); })) return view;
  const volume::View copy = packed_like(view, scratch(sample_bytes(view)));
  for (std::int64_t item = 0; item < view.front.batch && !is_query(); ++item)
    copy_samples(function(), view.slices(item), copy.slices(item), execution().stream);
  return copy;
}

VolumeStencilCall::VolumeStencilCall(const char* function, const volume::ConstView& src, const volume::View& dst,
                                     const VolumeStencilOptions& options, const StencilRules& rules,
                                     const Execution& execution)
    : VolumeCall(function, src, options.region, execution), options_(options) {
  check_result_type(*this, dst.front.type, rules);
  dst_ = check_output(rules.output_name, dst, src.front.channels, rules.result);

  const std::array borders{options.border.x, options.border.y, options.border.z};
  for (const Border border : borders) check_border(*this, border, rules, options.missing);
  const bool constant = std::ranges::count(borders, Border::constant) > 0;
  const bool ignores = std::ranges::count(borders, Border::ignore) > 0;
  if (constant && ignores)
    refuse(ErrorCode::bad_value, "one axis has the border constant and another has ignore; they cannot be mixed");
  options_.border_value = constant ? checked_constant(*this, options.border_value, src.front.type) : 0;
  check_rounding(function, options.rounding);
  const Border outside = ignores ? Border::ignore : constant ? Border::constant : options.border.x;
  absence_ = checked_absence(*this, options.missing, outside, options_.border_value, src.front.type, dst_.front.type);
  if (!rules.allows_ignore) options_.border = with_constant_for_ignore(options.border);
}

VolumeStencil VolumeStencilCall::stencil_as_given(volume::Size window, Flip flip) const {
  check_sides(function(), "window", window);
  const auto [width, height, depth] = window;
  volume::Point anchor = options_.anchor.value_or(volume::Point{width / 2, height / 2, depth / 2});
  if (!is_anchor(anchor.x) || !is_anchor(anchor.y) || !is_anchor(anchor.z)) {
    refuse(ErrorCode::bad_window, "anchor is ", anchor, "; each coordinate must be within ", max_anchor, " of 0");
  }
  if (flip == Flip::yes) anchor = {width - 1 - anchor.x, height - 1 - anchor.y, depth - 1 - anchor.z};
  return {.src = src(),
          .dst = dst_,
          .window = window,
          .origin = {region().x - anchor.x, region().y - anchor.y, region().z - anchor.z},
          .border = options_.border,
          .border_value = options_.border_value,
          .channels = dst_.front.channels - (options_.skip_alpha ? 1 : 0),
          .rounding = options_.rounding,
          .result = dst_.front.type};
}

VolumeStencil VolumeStencilCall::stencil(volume::Size window, Flip flip) {
  VolumeStencil stencil = stencil_as_given(window, flip);
  stencil.src = src_apart();
  return stencil;
}

}  // namespace tamis::detail
