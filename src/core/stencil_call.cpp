#include "core/stencil_call.hpp"

#include "core/planar.hpp"

namespace tamis::detail {

void check_result_type(const Call& call, Type dst, const StencilRules& rules) {
  if (!call.is_describing() && rules.only_that_type && dst != rules.result && dst <= last_type)
    call.refuse(ErrorCode::bad_type, "dst is ", dst, " but src is ", rules.result, "; they must be the same");
}

void check_border(const Call& call, Border border, const StencilRules& rules, const Missing& missing) {
  if (border > Border::ignore || (border == Border::ignore && !rules.allows_ignore && !missing.value)) {
    call.refuse(ErrorCode::bad_value, "border is ", name(border),
                "; it must be replicate, reflect, mirror, wrap or constant (ignore is for morphology, ranks, means and "
                "calls with missing)");
  }
}

double checked_constant(const Call& call, double value, Type type) {
  const double sample = as_sample(type, value);
  if (!is_float(type) && sample != value) {
    const auto [low, high] = limits_of(type);
    call.refuse(ErrorCode::bad_value, "border_value is ", value, "; for ", type, " it must be a whole number from ",
                low, " to ", high);
  }
  return sample;
}

StencilCall::StencilCall(const char* function, const ConstView& src, const View& dst, const StencilOptions& options,
                         const StencilRules& rules, const Execution& execution)
    : Call(function, execution), options_(options), src_(check_source(src)) {
  if (is_describing()) options_.region.reset();
  shape_ = shape_for(src_, options_.region);
  if (rules.one_channel) shape_.channels = 1;
  check_result_type(*this, dst.type, rules);
  dst_ = check_output(rules.output_name, dst, shape_, rules.result);

  check_border(*this, options.border, rules, options.missing);
  options_.border_value =
      options.border == Border::constant ? checked_constant(*this, options.border_value, src.type) : 0;
  check_rounding(function, options.rounding);
  absence_ = checked_absence(*this, options.missing, options.border, options_.border_value, src.type, dst_.type);
  if (options.border == Border::ignore && !rules.allows_ignore) options_.border = Border::constant;
}

View StencilCall::check_another_output(const char* argument, const View& view) {
  return is_describing() ? dst_ : check_output(argument, view, shape_, view.type);
}

Stencil StencilCall::stencil_as_given(Size window, Flip flip) const {
  check_sides(function(), "window", window);
  Point anchor = options_.anchor.value_or(Point{window.width / 2, window.height / 2});
  if (!is_anchor(anchor.x) || !is_anchor(anchor.y)) {
    refuse(ErrorCode::bad_window, "anchor is ", anchor, "; each coordinate must be within ", max_anchor, " of 0");
  }
  if (flip == Flip::yes) anchor = {window.width - 1 - anchor.x, window.height - 1 - anchor.y};
  return {.src = src_,
          .dst = dst_,
          .window = window,
          .origin = {corner().x - anchor.x, corner().y - anchor.y},
          .border_value = options_.border_value,
          .channels = std::min(src_.channels - (options_.skip_alpha ? 1 : 0), dst_.channels),
          .border = options_.border,
          .rounding = options_.rounding,
          .result = dst_.type};
}

Stencil StencilCall::stencil(Size window, Flip flip) {
  Stencil stencil = stencil_as_given(window, flip);
  stencil.src = src_ = apart_from_outputs(src_);
  return stencil;
}

ConstView StencilCall::src_under_dst() {
  return apart_from_outputs(options_.region ? src_.crop(*options_.region) : src_);
}

void StencilCall::in_planes(const ConstView& second, const std::function<void(const ConstView&)>& recipe) {
  const auto on_planes = [&](const JobImages& planes) {
    const auto given = std::tuple(src_, dst_, options_.skip_alpha);
    std::tie(src_, dst_, options_.skip_alpha) = std::tuple(planes.stencil.src, planes.stencil.dst, false);
    recipe(planes.second);
    std::tie(src_, dst_, options_.skip_alpha) = given;
  };
  if constexpr (with_cuda) {
    const Stencil whole = stencil_as_given({1, 1});
    const Fit least = forced_method() == "planar" ? Fit::able : Fit::preferred;
    const bool alike = second.empty() || second.channels == src_.channels;
    // The planes get half of the scratch. The other half holds an image between the jobs, which is no larger.
    if (on_gpu() && alike && !whole.empty() && gpu::fit_planar(whole, *this) >= least &&
        gpu::in_planes({stencil({1, 1}), {dst_}, second}, *this, 0.5, on_planes))
      return record_method("planar");
  }
  recipe(second);
}

}  // namespace tamis::detail
