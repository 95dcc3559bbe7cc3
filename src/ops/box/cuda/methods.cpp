// Which of the GPU's methods sums a box.
#include "ops/box/cuda/methods.hpp"

#include "cuda/halves.hpp"
#include "cuda/long_sums.hpp"
#include "cuda/present.hpp"
#include "cuda/quad_strip.hpp"
#include "cuda/shapes.hpp"
#include "cuda/toeplitz.hpp"
#include "cuda/whole.hpp"
#include "cuda/wide_vectors.hpp"
#include "ops/box/line.hpp"
#include "ops/box/tuning.hpp"

namespace tamis::detail {
namespace gpu {
namespace {

const BoxTuning& tuning(const Call& call) { return for_card(box_tunings, call.card()); }

std::int64_t longer_side(const BoxSum& job) { return std::max(job.stencil.window.width, job.stencil.window.height); }

bool doubles_hold(const BoxSum& job) { return is_float(job.stencil.src.type) || greatest_sum(job) < wide_sum_limit; }

std::int64_t steps_for(const BoxSum& /*job*/) { return 30; }

template <class Frame>
Fit fit_vectors(const BoxSum& job, const Call& call) {
  const Stencil& stencil = job.stencil;
  const Type lane = lanes_for(job).in;
  const Type type = stencil.src.type;
  const bool takes_type =
      ((lane == Type::u8 || lane == Type::u16) && (type != Type::i8 || stencil.window.width == 3)) ||
      (type == Type::f32 && std::is_same_v<Frame, QuadStrips>);
  return fit_if(takes_type && job.divisor == stencil.window.area() && Frame::take(stencil),
                Frame::are_sooner(stencil, call));
}

Fit fit_strips(const BoxSum& job, const Call& call) {
  return fit_if(strips::take(job.stencil), strips::are_sooner(job.stencil, call, tuning(call).strips));
}

Fit fit_small_image(const BoxSum& job, const Call& call) {
  return fit_if(small_tiles::take(job.stencil),
                has_at_most(job.stencil, call, look_up(tuning(call).most_for_small_image, longer_side(job))));
}

Fit fit_toeplitz(const BoxSum& job, const Call& call) {
  const auto [width, height] = job.stencil.window;
  const ToeplitzTuning& limits = for_card(toeplitz_tunings, call.card());
  return fit_if(toeplitz_takes(job.stencil, call), std::min(width, height) > 1 &&
                                                       width + height >= limits.least_box_sides &&
                                                       !has_at_most(job.stencil, call, limits.least_box_load));
}

bool toeplitz(const BoxSum& job, Call& call) {
  const auto factor = [](std::int64_t count) {
    WholeFactor whole;
    std::fill_n(whole.taps.begin(), count, 1);
    return whole;
  };
  return sum_by_toeplitz(job.stencil, lanes_for(job), factor(job.stencil.window.width),
                         factor(job.stencil.window.height), job.divisor, call);
}

Fit fit_running(const BoxSum& job, const Call& call) {
  const Stencil& stencil = job.stencil;
  const auto [width, height] = stencil.window;
  const BoxTuning& limits = tuning(call);
  const Type type = stencil.src.type;
  const int channels = stencil.src.channels;
  const bool channels_fit = channels == 4 || (channels < 4 && stencil.channels == channels);
  return fit_if(!is_float(type) && (type != Type::u8 || int_holds(job)) && channels_fit &&
                    width * channels <= max_running_samples && Strips::can_write(stencil, strips::rows),
                height <= limits.most_running_height && stencil.dst.size.width + width >= limits.least_running_width &&
                    !has_at_most(stencil, call, limits.least_for_running));
}

Fit fit_fused(const BoxSum& job, const Call& call) {
  const Type lane = lanes_for(job).in;
  const bool sums_fit = is_float(lane)
                            ? doubles_hold(job)
                            : int_holds(job) && (lane != Type::u8 || job.stencil.window.height <= max_short_byte_sum);
  const int sum_bytes = lane == Type::u8 ? 2 : std::max(size_of(lane), 4);
  return fit_if(sums_fit, longer_side(job) <= for_card(shared_tunings, call.card()).slide.most_fused_side[sum_bytes] &&
                              (longer_side(job) < tuning(call).least_running_side[size_of(lane)] ||
                               fit_running(job, call) != Fit::preferred));
}

Fit fit_two_pass(const BoxSum& job, const Call& /*call*/) { return fit_if(doubles_hold(job)); }

Fit fit_halves(const BoxSum& job, const Call& /*call*/) {
  return fit_if(halves_take(job.stencil, static_cast<double>(job.stencil.window.area())));
}

bool halves(const BoxSum& job, Call& call) {
  sum_by_halves(call, job.stencil, static_cast<double>(job.stencil.window.area()), job.divisor,
                [&](const Stencil& half) { run(BoxSum{half, 1}, call); });
  return true;
}

Fit fit_long(const BoxSum& job, const Call& call) {
  return fit_if(long_sums_take(job.stencil), job.stencil.window.area() <= tuning(call).most_long_cells);
}

bool in_longs(const BoxSum& job, Call& call) {
  const auto [width, height] = job.stencil.window;
  return sum_in_longs(job.stencil, Cells::ones(width, height), job.divisor, call);
}

Fit fit_wide_vectors(const BoxSum& job, const Call& call) {
  return lanes_for(job).are_wide() ? fit_wide_vector_sums(job.stencil, call) : Fit::unable;
}

bool wide_vectors(const BoxSum& job, Call& call) {
  const auto [width, height] = job.stencil.window;
  return sum_in_wide_vectors(job.stencil, Cells::ones(width), Cells::ones(height), job.divisor, call);
}

Fit fit_whole(const BoxSum& job, const Call& call) {
  return doubles_hold(job) ? fit_whole_sums(job.stencil, call) : Fit::unable;
}

bool whole(const BoxSum& job, Call& call) {
  const auto [width, height] = job.stencil.window;
  const double greatest = is_float(job.stencil.src.type) ? 0 : greatest_sum(job);
  return sum_whole_images({job.stencil, Cells::ones(width), Cells::ones(height), job.divisor, greatest}, call);
}

PresentSum present_sum(const OfPresent<BoxSum>& job) {
  const auto [width, height] = job.stencil.window;
  return {job.stencil,        job.absence,         job.gain,
          Cells::ones(width), Cells::ones(height), job.gain.exact ? 1 : job.float_scale()};
}

}  // namespace
}  // namespace gpu

template <>
Methods<BoxSum> cuda_methods() {
  using namespace gpu;
  static constexpr Method<BoxSum> methods[] = {
      line_method<box_on_line, BoxSum>,
      {"quads", fit_vectors<QuadStrips>, box_in_vectors<QuadStrips>},
      {"whole", fit_whole, whole},
      planar_method<BoxSum>,
      mosaic_method<steps_for, BoxSum>,
      {"vectors", fit_vectors<VectorStrips>, box_in_vectors<VectorStrips>},
      {"wide_vectors", fit_wide_vectors, wide_vectors},
      {"strips", fit_strips, box_in_strips},
      {"small_image", fit_small_image, box_small_image},
      {"toeplitz", fit_toeplitz, toeplitz},
      {"fused", fit_fused, box_fused},
      {"running", fit_running, box_running},
      {"two_pass", fit_two_pass, box_in_two_passes},
      {"long", fit_long, in_longs},
      {"halves", fit_halves, halves},
      {"general", nullptr, box_general},
  };
  return methods;
}

template <>
Methods<OfPresent<BoxSum>> cuda_methods() {
  using namespace gpu;
  using Job = OfPresent<BoxSum>;
  static constexpr Method<Job> methods[] = {
      present_quads_method<present_sum, Job>,
      present_vectors_method<present_sum, Job>,
      present_toeplitz_method<present_sum, Job>,
      {"present", nullptr, box_of_present},
  };
  return methods;
}

}  // namespace tamis::detail
