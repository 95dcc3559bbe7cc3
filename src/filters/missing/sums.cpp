#include "filters/missing/sums.hpp"

#include "filters/missing/rim.hpp"
#include "filters/volume/separable.hpp"
#include "ops/box/line.hpp"
#include "ops/correlate/line.hpp"

namespace tamis::detail {
namespace {

/// What the chain needs to know of a job's weights.
struct Weights {
  std::array<Cells, 3> factors;  ///< None for a box.
  std::int64_t divisor;
  bool exact;
  double total = 1;
  double magnitude = 1;  ///< The sum of theirs.
  double least = 1;      ///< The least that is not 0.
  bool one_sign = true;
  bool on_gpu = false;  ///< Then the four before are not known.

  static Weights of_box(const VolumeStencil& stencil, std::int64_t divisor) {
    const auto cells = static_cast<double>(stencil.window.count());
    return {{}, divisor, !is_float(stencil.src.front.type), cells, cells};
  }

  static Weights of(const std::array<Cells, 3>& factors, std::int64_t divisor, bool exact) {
    Weights weights{factors, divisor, exact};
    for (const Cells& factor : factors) {
      weights.on_gpu |= factor.on_gpu;
      if (!factor || factor.on_gpu) continue;
      double positive = 0;
      double negative = 0;
      double least = HUGE_VAL;
      factor.for_each_number([&](double weight) {
        (weight < 0 ? negative : positive) += weight;
        if (weight != 0) least = std::min(least, std::abs(weight));
      });
      weights.least *= least;
      weights.total *= positive + negative;
      weights.magnitude *= positive - negative;
      weights.one_sign &= positive == 0 || negative == 0;
    }
    return weights;
  }

  /// For an image: a box counts, and a full kernel, which is one factor, does not.
  [[nodiscard]] bool are_host_factors() const { return !on_gpu && (!factors[0] || factors[1]); }

  [[nodiscard]] Gain gain() const { return Gain::of(total, one_sign || on_gpu, static_cast<double>(divisor), exact); }

  [[nodiscard]] Type type_for_sums(const VolumeStencil& stencil) const {
    const Type src = stencil.src.front.type;
    // A window may have only that weight present, which must then be well inside a float's normal range.
    if (!exact && least < 0x1p-100 * std::abs(static_cast<double>(divisor))) return Type::f64;
    if (!exact) return unrounded_sum_type(src, stencil.dst.front.type);
    const auto [low, high] = limits_of(src);
    return !on_gpu && std::max(-low, high) * magnitude < 0x1p31 ? Type::i32 : Type::f64;
  }
};

/// Whether the plain filter marks the windows that have a missing sample, as it does with NaN.
bool spreads_by_itself(const VolumeStencil& stencil, const Absence& absence) {
  const bool border_spreads = !absence.border_is_missing || std::isnan(stencil.border_value);
  return absence.is_missing && std::isnan(absence.is_missing.value) && std::isnan(absence.out) && border_spreads;
}

/// Runs the job on another stencil, and with another divisor.
using PlainSum = std::function<void(const VolumeStencil&, std::int64_t divisor)>;

void rescale(const VolumeStencil& stencil, const Weights& weights, const Gain* gain_on_gpu, const PlainSum& sum,
             const Absence& absence, Call& call) {
  const Type type = weights.type_for_sums(stencil);
  const std::int64_t divisor = weights.exact ? 1 : weights.divisor;
  for_each_split(stencil, {{stencil.src.front.type}, {type, type}}, absence, call, [&](const Split& band) {
    VolumeStencil sums = band.on_values();
    sums.write_to(band.outputs[0]);
    sum(sums, divisor);
    const VolumeStencil present = band.on_presence();
    sum(present, divisor);
    for_each_stack({band.stencil.dst}, [&](auto images_of) {
      run_aside(Rescaling{images_of(sums.dst), images_of(present.dst), images_of(band.stencil.dst), stencil.channels,
                          stencil.rounding, absence.out_bits, weights.gain(), gain_on_gpu},
                call);
    });
  });
}

void check_signs(const Weights& weights, const Absence& absence, const Call& call) {
  if (weights.one_sign || absence.has_value) return;
  call.refuse(ErrorCode::bad_value,
              "border is ignore, but the weights have both signs; give missing to have the "
              "outputs near the edge marked, or another border");
}

/// `at_once()` may do it all instead, if the weights are on the host.
void sum_present(const VolumeStencil& stencil, const Weights& weights, const Absence& absence, Call& call,
                 const PlainSum& sum, const std::function<bool()>& at_once) {
  if (!weights.one_sign) {
    VolumeStencil plain = stencil;
    plain.border = with_constant_for_ignore(stencil.border);
    if (!weights.on_gpu && !spreads_by_itself(plain, absence) && at_once()) return;
    sum(plain, weights.divisor);
    return spoil(plain, absence, call);
  }
  if (!weights.on_gpu) {
    const auto plain = [&](const VolumeStencil& part) { sum(part, weights.divisor); };
    const auto chain = [&](const VolumeStencil& part) { rescale(part, weights, nullptr, sum, absence, call); };
    if (!(weights.total != 0 && run_with_rim(stencil, absence, call, plain, chain)) && !at_once()) chain(stencil);
    return;
  }
  if (!has_work(stencil, call)) return;
  const Call::ScratchScope scope(call);
  Gain* gain = call.scratch<Gain>(1);
  run_aside(Weighing{weights.factors, weights.divisor, weights.exact, gain}, call);
  rescale(stencil, weights, gain, sum, absence, call);
  spoil(stencil, std::array{Spoilt{stencil.dst, absence.out_bits}}, 0, absence, call, gain);
}

void sum_volumes(const VolumeStencil& stencil, const Weights& weights, VolumeStencilCall& call, const PlainSum& sum) {
  check_signs(weights, call.absence(), call);
  keeping_missing(call, stencil,
                  [&] { sum_present(stencil, weights, call.absence(), call, sum, [] { return false; }); });
}

/// For boxes, of images or volumes.
PlainSum sums_of(const auto& /*box*/, Call& call) {
  return [&](const VolumeStencil& stencil, std::int64_t divisor) { run(CuboidSum{stencil, divisor}, call); };
}

/// An FFT would spread a sentinel, and leave no weight exactly 0.
PlainSum sums_of(const Correlation& job, Call& call) {
  return [&](const VolumeStencil& stencil, std::int64_t divisor) {
    run_in_one_pass(OnVolumes<Correlation>{stencil, {{}, job.weights, job.along_y, divisor}}, call);
  };
}

Weights weights_of(const BoxSum& job) { return Weights::of_box(as_volume(job.stencil), job.divisor); }
Weights weights_of(const Correlation& job) { return Weights::of({job.weights, job.along_y}, job.divisor, job.exact()); }

bool sum_at_once(const OfPresent<Correlation>& job, Call& call) { return run_at_once(job, call); }

/// A GPU has no method for a box whose sums need doubles, but takes a small one as two factors.
bool sum_at_once(const OfPresent<BoxSum>& job, Call& call) {
  if (run_at_once(job, call)) return true;
  if (!call.on_gpu() || fits_f32(job.stencil.src.type)) return false;
  const double scale = job.float_scale();
  const auto [width, height] = job.stencil.window;
  const Correlation factors{job.stencil, Cells::ones(width),
                            job.gain.exact ? Cells::ones(height) : Cells::repeating(scale, height), job.divisor};
  return run_at_once(OfPresent<Correlation>{factors, job.absence, job.gain}, call);
}

template <class Job>
void sum_images(const Job& given, std::int64_t steps, StencilCall& call) {
  const Job job = with_line_as_row(given);
  const Weights weights = weights_of(job);
  const Absence& absence = call.absence();
  check_signs(weights, absence, call);
  const auto sum = [&](const Job& part, Call& own) {
    sum_present(as_volume(part.stencil), weights, absence, own, sums_of(part, own),
                [&] { return sum_at_once(OfPresent<Job>{part, absence, weights.gain()}, own); });
  };
  keeping_missing(call, as_volume(given.stencil),
                  [&] { in_a_good_shape(job, steps, absence, call, sum, weights.are_host_factors()); });
}

}  // namespace

void run_on_present(const BoxSum& job, StencilCall& call) {
  if (!call.absence()) return run(job, call);
  sum_images(job, 100, call);
}

void run_on_present(const Correlation& job, StencilCall& call) {
  if (!call.absence()) return run(job, call);
  sum_images(job, 80 + 2 * job.weight_count(), call);
}

void run_on_present(const CuboidSum& job, VolumeStencilCall& call) {
  if (!call.absence()) return run(job, call);
  sum_volumes(job.stencil, Weights::of_box(job.stencil, job.divisor), call, sums_of(job, call));
}

void run_on_present(const OnVolumes<Correlation>& whole, VolumeStencilCall& call) {
  if (!call.absence()) return run(whole, call);
  const Correlation job = whole.on({.src = whole.stencil.src.front});
  sum_volumes(whole.stencil, Weights::of({job.weights}, job.divisor, job.exact()), call, sums_of(job, call));
}

void run_on_present(const SeparableCorrelation& job, VolumeStencilCall& call) {
  if (!call.absence()) return run(job, call);
  const auto sum = [&](const VolumeStencil& stencil, std::int64_t divisor) {
    run(SeparableCorrelation{stencil, job.factors, divisor}, call);
  };
  const auto [x, y, z] = job.factors;
  sum_volumes(job.stencil, Weights::of({x, y, z}, job.divisor, job.exact()), call, sum);
}

void spoil(const VolumeStencil& stencil, std::span<const Spoilt> outputs, int compared, const Absence& absence,
           Call& call, const Gain* unless_rescaled) {
  for_each_split(stencil, {.outputs = {Type::u8}}, absence, call, [&](const Split& band) {
    const VolumeStencil whole_windows = band.on_presence();
    run(CuboidExtremum{{whole_windows, {.maximum = false}}}, call);
    for (const auto& [view, bits] : outputs) {
      VolumeStencil output = band.stencil;
      output.dst = band.part.of(view);
      for (int channel = 0; channel < std::max(compared, 1); ++channel) {
        volume::ConstView flags = whole_windows.dst;
        flags.front.data = advanced(static_cast<const std::byte*>(flags.front.data), channel);
        mark(output, bits, flags, is_zero, call, unless_rescaled);
      }
    }
  });
}

void spoil(const VolumeStencil& stencil, const Absence& absence, Call& call) {
  if (!spreads_by_itself(stencil, absence))
    spoil(stencil, std::array{Spoilt{stencil.dst, absence.out_bits}}, 0, absence, call);
}

}  // namespace tamis::detail
