// Which of the GPU's methods runs a correlation.
#include "ops/correlate/cuda/methods.hpp"

#include <bit>

#include "core/depth.hpp"
#include "cuda/binary_mma.hpp"
#include "cuda/fourier.hpp"
#include "cuda/halves.hpp"
#include "cuda/long_sums.hpp"
#include "cuda/present.hpp"
#include "cuda/quad_strip.hpp"
#include "cuda/shapes.hpp"
#include "cuda/toeplitz.hpp"
#include "cuda/whole.hpp"
#include "cuda/wide_vectors.hpp"
#include "ops/correlate/cuda/fixed_point.hpp"
#include "ops/correlate/cuda/sum_lanes.hpp"
#include "ops/correlate/factor.hpp"
#include "ops/correlate/line.hpp"
#include "ops/correlate/tuning.hpp"

namespace tamis::detail {
namespace gpu {
namespace {

const CorrelateTuning& tuning(const Call& call) { return for_card(correlate_tunings, call.card()); }

/// The kernels for small images need both factors in one place. On the GPU they add up all the weights to see whether
/// an int holds the sum, and for two exact factors they would need the product of two totals.
bool strip_weights_take(const Correlation& job) {
  const bool alike = !job.separable() || job.weights.on_gpu == job.along_y.on_gpu;
  return alike && !(job.separable() && job.exact() && job.weights.on_gpu) && narrow_sums_may_do(job);
}

std::int64_t steps_for(const Correlation& job) { return 20 + job.weight_count(); }

/// The type whose strips also serve a job that strips do not take by themselves: 16-bit floats, or a 3x3 from `u8` to
/// `i16`.
std::optional<Type> stand_in_for(const Correlation& job) {
  const Stencil& stencil = job.stencil;
  const Type type = stencil.src.type;
  if (is_float(type) && size_of(type) == 2 && stencil.dst.type == type) return Type::u16;
  const bool widens = type == Type::u8 && stencil.dst.type == Type::i16;
  return widens && job.exact() && stencil.window.width == 3 && stencil.src.channels == 1 ? std::optional(type)
                                                                                         : std::nullopt;
}

/// Exact factors are summed in floats, which must hold their sums and the divisor's reciprocal.
template <class Frame>
bool vectors_take(const Correlation& job) {
  const Type type = job.stencil.src.type;
  if (const std::optional<Type> stand_in = stand_in_for(job); stand_in && std::is_same_v<Frame, VectorStrips>) {
    Stencil stored = job.stencil;
    stored.src.type = stored.dst.type = stored.result = *stand_in;
    return job.stencil.has_plain_store() && Frame::take(stored) && strip_weights_take(job);
  }
  const Lanes lanes = sum_lanes(job);
  const bool as_keys =
      lanes.out == Type::u8 && (type == Type::boolean || (type == Type::i8 && job.stencil.window.width == 3));
  if (((!is_tuned(type) || type == Type::i16) && !as_keys) || !Frame::take(job.stencil) || !strip_weights_take(job))
    return false;
  return !job.separable() || !job.exact() ||
         (std::has_single_bit<std::uint64_t>(std::abs(job.divisor)) &&
          magnitude_of(job) * greatest_in_lane(type) < 0x1p24);
}

template <class Frame>
Fit fit_vectors(const Correlation& job, const Call& call) {
  const bool preferred = Frame::are_sooner(job.stencil, call);
  return fit_if(worth_a_look(preferred) && vectors_take<Frame>(job), preferred);
}

Fit fit_wide_vectors(const Correlation& job, const Call& call) {
  const Fit fit = fit_wide_vector_sums(job.stencil, call);
  // Doubles hold the sums of 25 samples of 16 bits, whatever their whole weights.
  const bool needs_no_look = job.exact() && !job.separable() && job.stencil.src.type == Type::u16;
  if (fit == Fit::unable || (job.has_gpu_weights() && !needs_no_look) || magnitude_of(job) == HUGE_VAL)
    return Fit::unable;
  const std::optional<Lanes> lanes = lanes_for(job);
  return lanes && lanes->are_wide() ? fit : Fit::unable;
}

bool wide_vectors(const Correlation& job, Call& call) {
  return sum_in_wide_vectors(job.stencil, job.weights, job.along_y, job.divisor, call);
}

Fit fit_whole(const Correlation& job, const Call& call) {
  const Fit fit = fit_whole_sums(job.stencil, call);
  if (fit == Fit::unable || !job.separable() || job.has_gpu_weights()) return Fit::unable;
  const double magnitude = magnitude_of(job);
  return magnitude < HUGE_VAL && wide_sums_hold(job, magnitude) ? fit : Fit::unable;
}

bool whole(const Correlation& job, Call& call) {
  const double greatest = job.exact() ? magnitude_of(job) * greatest_in_lane(job.stencil.src.type) : 0;
  return sum_whole_images({job.stencil, job.weights, job.along_y, job.divisor, greatest}, call);
}

Fit fit_strips(const Correlation& job, const Call& call) {
  const StripLimits& limits = job.separable() ? tuning(call).separable_strips : tuning(call).full_strips;
  const bool preferred = strips::are_sooner(job.stencil, call, limits, job.separable());
  return fit_if(worth_a_look(preferred) && strips::take(job.stencil) && strip_weights_take(job), preferred);
}

bool correlate_in_strips(const Correlation& job, Call& call) {
  if (strips::go_wide(job.stencil, call, job.separable()))
    (job.separable() ? start_strips<true, true> : start_strips<false, true>)(job, call);
  else
    (job.separable() ? start_strips<true, false> : start_strips<false, false>)(job, call);
  return true;
}

Fit fit_small_image(const Correlation& job, const Call& call) {
  const bool preferred = has_at_most(job.stencil, call, look_up(tuning(call).most_for_small_image, job.weight_count()));
  return fit_if(worth_a_look(preferred) && small_tiles::take(job.stencil) && strip_weights_take(job), preferred);
}

Fit fit_unrolled(const Correlation& job, const Call& /*call*/) {
  const Size window = job.stencil.window;
  return fit_if(!job.separable() && (window == Size{3, 3} || window == Size{5, 5}));
}

Fit fit_toeplitz(const Correlation& job, const Call& call) {
  const auto [width, height] = job.stencil.window;
  // Factors on the GPU need scratch, which a 5x5 must not: see `fit_tensor`.
  const bool can_round = job.weights.on_gpu && job.along_y.on_gpu && !job.exact() && job.stencil.window != Size{5, 5};
  const int most_taps = job.exact() || job.has_gpu_weights() ? most_toeplitz_taps : most_toeplitz_blur_taps;
  const ToeplitzTuning& limits = for_card(toeplitz_tunings, call.card());
  const std::int64_t longer = std::max(width, height);
  const bool fused_is_sooner = longer > most_toeplitz_taps && longer <= tuning(call).most_fused_side &&
                               has_at_most(job.stencil, call, limits.least_wide_load);
  const bool pays = can_round ? output_count(job.stencil) >= tuning(call).least_products_to_round / (width + height)
                              : !fused_is_sooner;
  return fit_if(job.separable() && (!job.has_gpu_weights() || can_round) && size_of(job.stencil.src.type) == 1 &&
                    toeplitz_takes(job.stencil, call, most_taps),
                pays && std::min(width, height) > 1 && width + height >= limits.least_kernel_sides);
}

Fit fit_tensor(const Correlation& job, const Call& call) {
  const Stencil& stencil = job.stencil;
  const auto [width, height] = stencil.window;
  const Lanes lanes = sum_lanes(job);
  const bool keeps_its_size = stencil.src.type != Type::i8 || (job.exact() && lanes.in == Type::u8);
  const bool rounded_bytes = lanes.in == Type::u8 && !is_float(lanes.out);
  const bool able = call.card().architecture >= 80 && !lanes.are_wide() && keeps_its_size &&
                    (job.exact() || rounded_bytes) && !(job.separable() && job.has_gpu_weights()) &&
                    width * height <= 1 << 16;
  const CorrelateTuning& limits = tuning(call);
  const bool large = width * height >= limits.least_tensor_taps && width > 1 &&
                     output_count(stencil) >= limits.least_tensor_products / (width * height) &&
                     stencil.dst.size.width >= limits.least_tensor_width;
  // A separable 5x5 goes to strips if dst is aligned. If it came here otherwise, a scratch query, which may have no
  // pointers, could not know whether scratch is needed.
  const bool short_factors =
      job.exact() && stencil.window != Size{5, 5} && std::max(width, height) <= limits.most_tensor_separable_side;
  const bool crowds_its_tile = !job.exact() && width * height > limits.most_tensor_float_taps;
  return fit_if(able, large && !crowds_its_tile && (!job.separable() || short_factors));
}

/// Other architectures' tensor cores keep fewer bits of a sum, or on most cards are too slow for it. A newer card may
/// run code for sm_90, but has no binary mma.
Fit fit_split_floats(const Correlation& job, const Call& call) {
  const Stencil& stencil = job.stencil;
  const CorrelateTuning& limits = tuning(call);
  const bool large = stencil.channels == 1 && !has_at_most(stencil, call, limits.least_for_few_split_taps);
  return fit_if(call.card().architecture == 90 && has_binary_mma(call) && !job.separable() &&
                    sum_lanes(job).in == Type::f32 && split_floats_keep_the_bound(stencil.window),
                stencil.dst.size.width >= 2 * limits.least_tensor_width &&
                    stencil.window.area() >= (large ? limits.few_split_taps : limits.least_split_taps));
}

/// By the shared memory that a whole window would take beside a small tile. A low one has too little work in a piece.
/// Exact sums are in doubles there, which only some cards can afford if ints would do.
Fit fit_pieces(const Correlation& job, const Call& call) {
  const auto [width, rows] = job.stencil.window;
  const Lanes lanes = lanes_for(job).value_or(wide_lanes);
  const std::int64_t bytes = (width + 32) * (rows + std::int64_t{32} * row_step(job.stencil)) * size_of(lanes.in);
  const int architecture = call.card().architecture;
  const bool has_quick_doubles = architecture == 80 || architecture == 90 || architecture == 100;
  return fit_if(!job.separable(), bytes >= look_up(tuning(call).least_bytes_for_pieces, rows) &&
                                      (!job.exact() || lanes.are_wide() || has_quick_doubles));
}

// A window that finds no room in these two goes in pieces after all.

bool direct(const Correlation& job, Call& call, Gate gate) {
  return correlate_directly(job, call, gate) || correlate_in_pieces(job, call, gate);
}

bool ring(const Correlation& job, Call& call) {
  return correlate_in_ring(job, call) || correlate_in_pieces(job, call, {});
}

Fit fit_fft(const Correlation& job, const Call& call) {
  constexpr double least_tolerance = 1e-5;  // Transforms of floats stay well within this.
  if (job.tolerance < least_tolerance || job.separable() || !job.stencil.has_plain_store()) return Fit::unable;
  const std::optional<FftBlocks> blocks = plan_fft(job.stencil, call);
  if (!blocks) return Fit::unable;
  const CorrelateTuning& limits = tuning(call);
  const double samples = 2.0 * blocks->size.area() * blocks->pairs * job.stencil.channels * job.stencil.dst.batch;
  const double speed_up = fit_tensor(job, call) == Fit::preferred && tensor_sums_fit(job, call) ? limits.tensor_speed_up
                          : fit_split_floats(job, call) == Fit::preferred                       ? limits.split_speed_up
                                                                                                : 1;
  const double products = 1.0 * output_count(job.stencil) * job.weight_count() / speed_up;
  const bool pays = samples * limits.fft_products_per_sample + limits.fft_products_to_launch < products;
  return fit_if(worth_a_look(pays) && has_fourier(), pays);
}

Fit fit_factored(const Correlation& job, const Call& call) {
  if (job.separable() || !job.weights.on_gpu || !worth_factoring(job.weights)) return Fit::unable;
  const CorrelateTuning& limits = tuning(call);
  const auto [width, height] = job.stencil.window;
  const std::int64_t saved = width * height - (width + height);
  const bool pays =
      saved >= limits.least_taps_saved && output_count(job.stencil) >= limits.least_products_saved / saved;
  const bool beats_tensor =
      std::min(width, height) > limits.most_tensor_separable_side || fit_tensor(job, call) != Fit::preferred;
  return fit_if(true, pays && beats_tensor);
}

bool factored(const Correlation& job, Call& call) {
  return correlate_factored(job, call, [](const Correlation& job, Call& call, Gate gate) {
    if (fit_tensor(job, call) == Fit::preferred && correlate_on_tensor_cores(job, call, gate)) return;
    if (fit_pieces(job, call) != Fit::preferred && fit_split_floats(job, call) == Fit::preferred &&
        correlate_split_floats(job, call, gate))
      return;
    correlate_tap_by_tap(job, call, gate);
  });
}

/// Beside a column on the GPU, the row of one weight would take a launch to upload.
bool factors_save_little(const Correlation& job, const Call& call) {
  return !job.separable() && job.weights.on_gpu && job.stencil.window.height <= tuning(call).direct_tile[0].limit;
}

Fit fit_separable(const Correlation& job, const Call& call) {
  const auto [shorter, longer] = std::minmax(job.stencil.window.width, job.stencil.window.height);
  const CorrelateTuning& limits = tuning(call);
  return fit_if(as_separable(job).separable(), !factors_save_little(job, call) && shorter <= limits.most_fused_side &&
                                                   longer * size_of(sum_lanes(job).in) <= 2 * limits.most_column_bytes);
}

Fit fit_two_pass(const Correlation& job, const Call& call) {
  return fit_if(as_separable(job).separable() && wide_sums_hold(job, likely_magnitude_of(job)),
                !factors_save_little(job, call));
}

Fit fit_direct(const Correlation& job, const Call& /*call*/) { return fit_if(!job.separable()); }

Fit fit_ring(const Correlation& job, const Call& /*call*/) {
  return fit_if(job.stencil.depth != nullptr && !job.separable());
}

Fit fit_all_axes(const SeparableCorrelation& job, const Call& call) {
  const auto [width, height, depth] = job.stencil.dst.size();
  return fit_if(job.stencil.window.depth > 1, std::min(width, height) >= tuning(call).least_side_for_all_axes);
}

/// `halves` has less to do for each tap, but takes a pass for each half. Under large weights it takes twice the passes,
/// and if it finds them large only on the GPU, the general method.
Fit fit_long(const Correlation& job, const Call& call) {
  if (!job.exact() || !long_sums_take(job.stencil)) return Fit::unable;
  const double magnitude = magnitude_of(job);
  const bool is_full =
      !job.separable() || (job.stencil.depth == nullptr && !job.has_gpu_weights() && magnitude <= INT32_MAX);
  const bool may_be_large = job.has_gpu_weights() || magnitude >= magnitude_for_words;
  return fit_if(is_full, job.stencil.window.area() <= tuning(call).most_long_taps || job.stencil.depth != nullptr ||
                             (may_be_large && !job.separable()));
}

Fit fit_halves(const Correlation& job, const Call& /*call*/) {
  return fit_if(job.exact() && halves_take(job.stencil, likely_magnitude_of(job)));
}

bool halves(const Correlation& given, Call& call) {
  const double magnitude = likely_magnitude_of(given);
  const double limit = halves_are_words(given.stencil.src.type, magnitude) ? magnitude_for_words : magnitude_for_shorts;
  correlate_below(limit, given, call, {}, [&](const Correlation& job) {
    sum_by_halves(call, job.stencil, magnitude, job.divisor,
                  [&](const Stencil& half) { run(Correlation{half, job.weights, job.along_y}, call); });
  });
  return true;
}

bool correlate_in_longs(const Correlation& job, Call& call) {
  std::vector<std::int32_t> products;
  return sum_in_longs(job.stencil, multiplied_out(job, products).weights, job.divisor, call);
}

PresentSum present_sum(const OfPresent<Correlation>& job) {
  return {job.stencil, job.absence, job.gain,
          job.weights, job.along_y, job.exact() ? 1 : 1.0 / static_cast<double>(job.divisor)};
}

Fit fit_present_tensor(const OfPresent<Correlation>& job, const Call& call) {
  const bool able = job.exact() && job.gain.rescales != 0 && job.divisor > 0 && is_tuned(job.stencil.src.type);
  return able ? fit_tensor(job, call) : Fit::unable;
}

Fit fit_present(const OfPresent<Correlation>& job, const Call& call) {
  const auto [width, height] = job.stencil.window;
  const CorrelateTuning& limits = for_card(correlate_tunings, call.card());
  if (sum_lanes(job.stencil, job.exact(), [] { return false; }).are_wide())
    return fit_if(true, std::max(width, height) <= limits.most_wide_present_side[job.separable() ? 1 : 0]);
  return fit_if(true, !job.separable() || std::max(width, height) <= limits.most_fused_side);
}

}  // namespace

void correlate_tap_by_tap(const Correlation& job, Call& call, Gate gate) {
  if (fit_pieces(job, call) == Fit::preferred && correlate_in_pieces(job, call, gate)) return;
  if (!direct(job, call, gate)) correlate_generally(job, call, gate);
}

}  // namespace gpu

template <>
Methods<Correlation> cuda_methods() {
  using namespace gpu;
  static constexpr Method<Correlation> methods[] = {
      {"fft", fit_fft, correlate_by_fft},
      line_method<correlate_on_line, Correlation>,
      {"quads", fit_vectors<QuadStrips>, correlate_in_vectors<QuadStrips>},
      {"whole", fit_whole, whole},
      planar_method<Correlation>,
      mosaic_method<steps_for, Correlation>,
      {"vectors", fit_vectors<VectorStrips>, correlate_in_vectors<VectorStrips>},
      {"wide_vectors", fit_wide_vectors, wide_vectors},
      {"strips", fit_strips, correlate_in_strips},
      {"small_image", fit_small_image, correlate_small_image},
      {"unrolled", fit_unrolled, correlate_unrolled},
      {"factored", fit_factored, factored},
      {"toeplitz", fit_toeplitz, correlate_by_toeplitz},
      {"tensor", fit_tensor, ungated<correlate_on_tensor_cores>},
      {"separable", fit_separable, correlate_separably},
      {"two_pass", fit_two_pass, correlate_in_two_passes},
      {"pieces", fit_pieces, ungated<correlate_in_pieces>, with_volumes},
      {"split_floats", fit_split_floats, ungated<correlate_split_floats>},
      {"direct", fit_direct, ungated<direct>},
      {"ring", fit_ring, ring, with_volumes},
      {"long", fit_long, correlate_in_longs, with_volumes},
      {"halves", fit_halves, halves},
      {"general", nullptr, ungated<correlate_generally>, with_volumes},
  };
  return methods;
}

template <>
Methods<SeparableCorrelation> cuda_methods() {
  static constexpr Method<SeparableCorrelation> methods[] = {
      {"all_axes", gpu::fit_all_axes, gpu::correlate_along_all_axes}};
  return methods;
}

template <>
Methods<OfPresent<Correlation>> cuda_methods() {
  using namespace gpu;
  using Job = OfPresent<Correlation>;
  static constexpr Method<Job> methods[] = {
      present_quads_method<present_sum, Job>,
      present_vectors_method<present_sum, Job>,
      present_toeplitz_method<present_sum, Job>,
      {"present_tensor", fit_present_tensor, correlate_present_on_tensor_cores},
      {"present", fit_present, correlate_present},
  };
  return methods;
}

}  // namespace tamis::detail
