#include "core/steps/ordinals.hpp"
#include "core/two_stages.hpp"
#include "filters/bell.hpp"
#include "filters/kernels.hpp"
#include "filters/regions/hysteresis.hpp"
#include "ops/gradient/op.hpp"
#include "ops/ridges/edges.hpp"
#include "tamis/methods.hpp"
#include "tamis/regions.hpp"

namespace tamis {
namespace {

using namespace detail;

/// Runs `blur` on what `ridges` reads, and makes that read the result, which is in scratch and is not rounded.
void blur_for(Stencil& ridges, Correlation blur, StencilCall& call) {
  const Rect part = source_part(ridges);
  ConstView model = ridges.src;
  model.size = part.size();
  model.type = fits_f32(model.type) ? Type::f32 : Type::f64;
  join_through(call.scratch_like(model), part, blur.stencil, ridges, call);
  run(blur, call);
}

}  // namespace

void canny(ConstView src, View dst, double low, double high, const CannyOptions& options, const Execution& execution) {
  StencilCall call("canny", src, dst, options, {.result = Type::boolean, .one_channel = true}, execution);
  call.check_number("low", low, {0, HUGE_VAL});
  if (!(high >= low)) call.refuse(ErrorCode::bad_value, "high is ", high, "; it must be at least low, which is ", low);
  call.check_number("edge_value", options.edge_value, {-HUGE_VAL, HUGE_VAL});
  check_derivative(call, options.kernel, options.norm);
  if (options.rules > CannyRules::npp)
    call.refuse(ErrorCode::bad_value, "rules is ", name(options.rules), "; it must be opencv or npp");
  const Blur blur(call, {options.sigma}, {options.sigma});
  if (call.is_describing()) return call.reaches({});
  if (dst.size.area() > max_region_pixels)
    call.refuse(ErrorCode::bad_size, "dst has ", dst.size.area(), " pixels; the limit is ", max_region_pixels);

  const DerivativeWeights weights = weights_of(options.kernel);
  const int middle = weights.side / 2;
  const Rect image{-call.corner().x, -call.corner().y, src.size.width, src.size.height};
  const Ridges ridges{
      .stencil = call.stencil({weights.side + 2, weights.side + 2}),
      .across = {weights.across[middle], weights.across[middle + 1], weights.across[middle + 2]},
      .compared_channels = src.channels - (options.skip_alpha ? 1 : 0),
      .norm = options.norm,
      .rules = options.rules,
      .low = low,
      .high = high,
      .measured = options.rules == CannyRules::npp ? Rect{0, 0, dst.size.width, dst.size.height} : image};
  const std::uint64_t colour = bits_of(dst.type, options.edge_value);
  if (ridges.stencil.empty() || (options.sigma == 0 && run_at_once(Edges{ridges, colour}, call))) return;

  ConstView model = dst;
  model.type = Type::u8;
  const View grades = call.scratch_like(model);
  {
    const Call::ScratchScope scope(call);
    Ridges job = ridges;
    if (options.sigma > 0) {
      blur_for(job.stencil, blur.job, call);
      if (run_at_once(Edges{job, colour}, call)) return;
    }
    job.stencil.write_to(grades);
    run(job, call);
  }
  const std::string_view method = last_method();  // It says more of a call than that of the hysteresis would.
  keep_strong_chains(grades, Ridges::strong, ridges.stencil.dst, colour, call);
  record_method(method);
}

}  // namespace tamis
