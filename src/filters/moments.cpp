// The filters that are formulas of a window's sums.
#include "core/two_stages.hpp"
#include "cpu/tuning.hpp"
#include "filters/bell.hpp"
#include "filters/kernels.hpp"
#include "ops/gradient/op.hpp"
#include "ops/moments/corners.hpp"
#include "tamis/adaptive.hpp"
#include "tamis/edges.hpp"

namespace tamis {
namespace {

using namespace detail;

/// Writes the stencil's dst and a second image like it, for the images of the batch that `band` has.
using FirstStage = std::function<void(const Stencil& stencil, const View& second_dst, const Band& band)>;

/// Runs `second` on two images of `type`, which `make` writes with the window of `first`. Both stencils come straight
/// from the call. The images are made in bands, with what a band's windows need around it.
void in_two_stages(StencilCall& call, const Stencil& first, Type type, const FirstStage& make, const Moments& second) {
  const Stencil& whole = second.stencil;
  if (call.is_describing()) call.reaches(joint_reach(first.reach(), whole.reach(), whole.border));
  if (whole.empty()) return;
  const Size image = whole.src.size;
  const auto layout_for = [&](Size size) {
    const Size padded{std::min(size.width + whole.window.width - 1, image.width),
                      std::min(size.height + whole.window.height - 1, image.height)};
    return packed_like(
        {nullptr, type, {padded.width, 2 * padded.height}, whole.src.channels, 0, 1, 0, whole.dst.device}, nullptr);
  };
  // A band of few windows repeats much of the work, so the room for one does not count toward the scratch bound. On the
  // CPU a band should stay in the cache.
  const auto bytes_for = [&](std::int64_t windows) {
    return static_cast<double>(layout_for({windows * whole.window.width, windows * whole.window.height}).batch_stride);
  };
  const double most = 0.75 * static_cast<double>(call.scratch_left());
  const double wanted = call.on_gpu() ? most : std::max(bytes_for(16), cpu::tuning::volume_band_bytes);
  const Call::ScratchScope scope(call, static_cast<std::size_t>(bytes_for(1)));
  const double bytes = std::max(std::min(wanted, most), bytes_for(1));
  const double share = (bytes + 1) / static_cast<double>(call.scratch_left());  // It must not round down.

  const auto run_band = [&](const Band& band, const View& room) {
    Moments job = second.in(band);
    const Rect part = source_part(job.stencil);
    const View other = room.crop({0, part.height, part.width, part.height});
    Stencil stage = band.of(first);
    stage.origin = first.origin;  // `part` already says where the band is.
    join_through(room.crop({0, 0, part.width, part.height}), part, stage, job.stencil, call);
    make(stage, other, band);
    job.second = other;
    run(job, call);
  };
  for_each_band(call, whole, share, layout_for, run_band, std::max<std::int64_t>(256, 2 * whole.window.height));
}

/// A job on src's windows and the samples under their anchors.
Moments of_src(StencilCall& call, Size window, const formulas::Any& formula) {
  return {{.stencil = call.stencil(window), .centres = call.src_under_dst()}, formula};
}

void threshold_by_gaussian(StencilCall& call, const LocalThresholdOptions& options, formulas::Verdicts verdicts) {
  const auto bell_for = [&](std::int64_t side) { return Bell{options.sigma.value_or(0.15 * side + 0.35)}; };
  const Blur blur(call, bell_for(options.window.width), bell_for(options.window.height), options.window);
  const Moments compare = of_src(call, {1, 1}, formulas::AboveMean{.margin = -options.offset, .verdicts = verdicts});
  const View& dst = compare.stencil.dst;
  const Type type = fits_f32(compare.centres.type) ? Type::f32 : Type::f64;
  const auto layout_for = [&](Size size) {
    return packed_like({nullptr, type, size, dst.channels, 0, 1, 0, dst.device}, nullptr);
  };
  for_each_band(call, compare.stencil, 0.5, layout_for, [&](const Band& band, const View& levels) {
    Correlation first = blur.job;
    first.stencil = band.of(first.stencil);
    first.stencil.write_to(levels);
    run(first, call);
    if (compare.stencil.empty()) return;
    Moments second = compare.in(band);
    second.stencil.src = levels;
    second.stencil.origin = {};
    run(second, call);
  });
}

/// Has both stages of `guided` leave out what does not count. Returns whether there can be any such thing.
bool skip_missing(StencilCall& call, const GuidedOptions& options, Moments& fit, Moments& mean) {
  const Absence& absence = call.absence();
  const Type guide = fit.second.type;
  const bool by_nan = options.missing.value && guide != fit.stencil.src.type;
  const MissingTest in_guide = by_nan ? checked_missing(call, "missing", NAN, guide) : absence.is_missing;
  if (!absence && !in_guide) return false;
  if (!absence.is_missing && in_guide && !options.missing.out && !call.is_describing() &&
      !is_float(mean.stencil.dst.type)) {
    call.refuse(ErrorCode::bad_value, "the guide may have NaNs, which the result's type, ", mean.stencil.dst.type,
                ", cannot hold; give missing_out (in C++, missing.out) a value that it can");
  }
  fit.formula = formulas::SkippingAbsent<formulas::LineFit>{std::get<formulas::LineFit>(fit.formula)};
  fit.src_is_missing = absence.is_missing;
  fit.second_is_missing = in_guide;

  mean.formula = formulas::SkippingAbsent<formulas::MeanOfLines>{};
  mean.holes[0] = {mean.centres, in_guide};
  if (absence.keep) mean.holes[1] = {call.src_under_dst(), absence.is_missing};
  mean.out_bits = absence.out_bits;
  if (absence.is_missing.of_number(fit.stencil.border_value) || in_guide.of_number(fit.second_border_value))
    mean.stencil.border_value = absent<double>;
  return true;
}

/// Both stages of `guided`.
void fit_and_average(StencilCall& call, const ConstView& guide, bool guides_itself, const GuidedOptions& options) {
  const Stencil windows = call.stencil(options.window);
  const bool filled = options.border == Border::constant;
  const double guide_border = filled ? checked_constant(call, options.border_value, guide.type) : 0;
  Moments fit{{windows, guide, guide_border}, formulas::LineFit{.epsilon = options.epsilon}};
  const auto make = [&](const Stencil& stencil, const View& slopes, const Band& band) {
    Moments job = fit.in(band);
    job.stencil = stencil;
    job.second_dst = slopes;
    run(job, call);
  };
  const ConstView centres = options.region && !call.is_describing() ? guide.crop(*options.region) : guide;
  Moments mean{{.stencil = call.stencil(options.window, Flip::yes), .centres = centres}, formulas::MeanOfLines{}};
  const bool skips = skip_missing(call, options, fit, mean);
  if (guides_itself && !skips) fit = {{windows}, formulas::SelfFit{.fit = {.epsilon = options.epsilon}}};
  // A line's offset cancels the guide's own, which only in bytes is sure to be small.
  const Type type =
      size_of(guide.type) == 1 && !skips ? unrounded_sum_type(windows.src.type, windows.dst.type) : Type::f64;
  in_two_stages(call, windows, type, make, mean);
}

}  // namespace

void guided(ConstView src, ConstView guide, View dst, const GuidedOptions& options, const Execution& execution) {
  StencilCall call("guided", src, dst, options, {.result = mean_type(src.type), .allows_ignore = true}, execution);
  const bool guides_itself = is_same_view(guide, src);
  if (!guides_itself) guide = call.check_input("guide", guide);
  if (guide.batch == 1) guide = guide.batched(src.batch, 0);
  if (!call.is_describing()) check_matches(call.function(), "guide", guide, "src", src.size, src.batch);
  if (guide.channels != 1 && guide.channels != src.channels) {
    call.refuse(ErrorCode::bad_size, "guide has ", guide.channels, " channels; it must have 1, or src's ",
                src.channels);
  }
  call.check_number("epsilon", options.epsilon, {1e-30, 1e30});
  if (guides_itself)
    return call.in_planes([&] { fit_and_average(call, call.stencil(options.window).src, true, options); });
  call.in_planes(call.apart_from_outputs(guide),
                 [&](const ConstView& second) { fit_and_average(call, second, false, options); });
}

void wiener(ConstView src, View dst, const WienerOptions& options, const Execution& execution) {
  StencilCall call("wiener", src, dst, options, {mean_type(src.type)}, execution);
  const std::vector<double>& each = options.channel_noise;
  const int channels = src.channels - (options.skip_alpha ? 1 : 0);
  if (!each.empty() && (std::ssize(each) != channels || channels > 4)) {
    call.refuse(ErrorCode::bad_value, "channel_noise has ", each.size(), " numbers and ", channels,
                " channels are filtered; give one for each of up to 4");
  }
  formulas::WienerByChannel formula{};
  for (std::size_t i = 0; i < formula.channels.size(); ++i) {
    const double noise = each.empty() ? options.noise : each[std::min(i, each.size() - 1)];
    call.check_number("noise", noise, {0, HUGE_VAL});
    formula.channels[i] = {.noise = noise, .is_variance = options.report_variance && noise == 0};
    formula.differ |= noise != formula.channels[0].noise;
  }
  run(of_src(call, options.window, formula), call);
}

void local_threshold(ConstView src, View dst, const LocalThresholdOptions& options, const Execution& execution) {
  StencilCall call("local_threshold", src, dst, options, {Type::boolean}, execution);
  if (options.level > LocalLevel::sauvola)
    call.refuse(ErrorCode::bad_value, "level is ", name(options.level), "; it must be mean, gaussian or sauvola");
  call.check_number("offset", options.offset, {-1e30, 1e30});
  check_sides(call.function(), "window", options.window);
  call.check_number("above_value", options.above_value, {-1e30, 1e30});
  call.check_number("other_value", options.other_value, {-1e30, 1e30});
  const formulas::Verdicts verdicts{options.above_value, options.other_value};
  if (options.level == LocalLevel::gaussian) return threshold_by_gaussian(call, options, verdicts);
  if (options.level == LocalLevel::mean) {
    const double margin = -options.offset * static_cast<double>(options.window.area());
    const formulas::AboveMean formula{.margin = is_float(src.type) ? margin : std::floor(margin), .verdicts = verdicts};
    return run(of_src(call, options.window, formula), call);
  }
  const auto [low, high] = limits_of(src.type);
  const double r = options.r.value_or(is_float(src.type) ? 1 : (high - low) / 2);
  call.check_number("k", options.k, {-1e3, 1e3});
  call.check_number("r", r, {1e-20, 1e20});
  const formulas::AboveSauvola formula{
      .k = options.k, .k_over_r = options.k / r, .offset = options.offset, .verdicts = verdicts};
  run(of_src(call, options.window, formula), call);
}

void harris(ConstView src, View dst, const HarrisOptions& options, const Execution& execution) {
  StencilCall call("harris", src, dst, options, {real_type(src.type)}, execution);
  check_derivative(call, options.kernel, Norm::l2);
  call.check_number("k", options.k, {0, 1});
  call.check_number("scale", options.scale, {-1e30, 1e30});
  const DerivativeWeights weights = weights_of(options.kernel);
  const formulas::Corner formula{.k = options.k, .scale = options.scale};
  Moments response{{call.stencil(options.window)}, formula};
  if (weights.side == 3 && run_at_once(CornerResponse::of(response.stencil, weights.across, formula), call)) return;
  const auto differentiate = [&](const Stencil& stencil, const View& along_y, const Band&) {
    run(Gradient{.stencil = stencil, .outputs = {stencil.dst, along_y}, .weights = weights}, call);
  };
  response.stencil.border_value = 0;
  const Type type = size_of(src.type) == 1 ? Type::i16 : fits_f32(src.type) ? Type::f32 : Type::f64;
  in_two_stages(call, call.stencil({weights.side, weights.side}), type, differentiate, response);
}

}  // namespace tamis
