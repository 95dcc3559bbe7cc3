#include "filters/volume/separable.hpp"

#include <vector>

#include "core/volume/chain.hpp"
#include "filters/volume/halves.hpp"

namespace tamis::detail {
namespace {

using volume::Axis;

bool changes_nothing(const Cells& factor) { return factor.width == 1 && !factor.on_gpu && factor.number(0) == 1; }

/// A first pass takes its type, and the constant that it leaves, from its weights.
void check_factor_on_gpu(const SeparableCorrelation& job, const char* argument, const Call& call) {
  if (job.exact() || job.stencil.border_value != 0) {
    call.refuse(ErrorCode::bad_value, argument, " is on the GPU; for ",
                job.exact() ? "i32 weights on integers" : "a border_value other than 0", " it must be on the host");
  }
}

double whole_gain(const SeparableCorrelation& job) {
  return whole_magnitude(job.factors.x) * whole_magnitude(job.factors.y) * whole_magnitude(job.factors.z);
}

/// None if no type holds its results.
std::optional<FirstPass> first_pass(const SeparableCorrelation& job, Axis axis, const Cells& factor) {
  if (factor.on_gpu) return FirstPass{axis, job.unrounded_type(), 0};
  double gain = 0;
  double border_value = 0;
  bool negative = false;
  factor.for_each_number([&](double weight) {
    gain += std::abs(weight);
    border_value += weight * job.stencil.border_value;
    negative = negative || weight < 0;
  });
  // A float has no room to spare for weights that the other passes, or the divisor, undo.
  const Type real = gain > 0x1p-20 && gain < 0x1p20 ? job.unrounded_type() : Type::f64;
  const std::optional<Type> type =
      job.exact() ? type_for_exact_sums(job.stencil, gain, negative, whole_gain(job), job.divisor) : real;
  if (!type) return {};
  return FirstPass{axis, *type, as_sample(*type, border_value)};
}

/// For exact sums that no type could hold between two passes: y and z become one factor, down a tall window.
void run_as_tall_window(const SeparableCorrelation& job, Call& call) {
  const auto [x, y, z] = job.factors;
  const auto refuse_because = [&](const char* reason) {
    call.refuse(ErrorCode::bad_window, "exact sums of ", job.stencil.src.front.type,
                " with these weights may need over 64 bits, so along_y and along_z ", reason);
  };
  if (std::int64_t{y.width} * z.width > max_window_area) refuse_because("may span at most 2^24 cells");
  std::vector<std::int32_t> products;
  y.for_each_number([&](double of_row) {
    z.for_each_number([&](double of_slice) {
      const double product = of_row * of_slice;
      if (product < INT32_MIN || product > INT32_MAX) refuse_because("must have products that fit 32 bits");
      products.push_back(static_cast<std::int32_t>(product));
    });
  });
  const Cells down = Cells::dense(products.data(), Type::i32, y.width * z.width, 1);
  run_in_one_pass(OnVolumes<Correlation>{job.stencil, {{}, x, down, job.divisor}}, call);
}

bool run_on_wide_integers(const SeparableCorrelation& job, Call& call) {
  const auto [x, y, z] = job.factors;
  constexpr int most_for_a_tall_window = 15;  // On a CPU.
  if (!job.exact() || (!call.on_gpu() && std::int64_t{y.width} * z.width <= most_for_a_tall_window)) return false;
  return run_by_halves(job.stencil, whole_gain(job), job.divisor, call,
                       [&](const VolumeStencil& half) { run(SeparableCorrelation{half, job.factors}, call); });
}

}  // namespace

std::optional<Type> type_for_exact_sums(const VolumeStencil& stencil, double gain, bool has_negative_weights,
                                        double whole_gain, std::int64_t divisor) {
  const auto [low, high] = limits_of(stencil.src.front.type);
  if (std::abs(stencil.border_value) * gain > 0x1p53) return {};
  const double largest = std::max(-low, high) * gain;
  if (low == 0 && !has_negative_weights && largest <= UINT16_MAX) return Type::u16;
  for (const Type type : {Type::i16, Type::i32}) {
    if (largest < limits_of(type).high) return type;
  }
  // Every method divides whole doubles below these as it does integers.
  if (std::max(-low, high) * whole_gain < 0x1p51 && divisor > 0 && divisor < std::int64_t{1} << 40) return Type::f64;
  return largest < limits_of(Type::i64).high ? std::optional(Type::i64) : std::nullopt;
}

void run(const OnVolumes<Correlation>& whole, Call& call) {
  const Correlation& job = whole.job;
  const auto sum = [&](const VolumeStencil& half) {
    run_in_one_pass(OnVolumes<Correlation>{half, {{}, job.weights}}, call);
  };
  if (!call.on_gpu() || !run_by_halves(whole.stencil, whole_magnitude(job.weights), job.divisor, call, sum))
    run_in_one_pass(whole, call);
}

void run(const SeparableCorrelation& job, Call& call) {
  if (!has_work(job.stencil, call) || run_at_once(job, call)) return;
  if (job.factors.y.on_gpu) check_factor_on_gpu(job, "along_y", call);
  if (job.factors.z.on_gpu) check_factor_on_gpu(job, "along_z", call);
  if (run_on_wide_integers(job, call)) return;
  const std::optional<Axis> axis = changes_nothing(job.factors.z) ? axis_for_first_pass(job.stencil) : Axis::z;
  if (!axis)
    return run_in_one_pass(OnVolumes<Correlation>{job.stencil, {{}, job.factors.x, job.factors.y, job.divisor}}, call);

  SeparableCorrelation rest = job;
  const Cells factor = std::exchange(axis == Axis::z ? rest.factors.z : rest.factors.y, Cells::ones(1));
  const std::optional<FirstPass> pass = first_pass(job, *axis, factor);
  if (!pass) return run_as_tall_window(job, call);
  in_two_passes(
      call, job.stencil, *pass, [&](const Stencil& lines) { run(Correlation{lines, factor.transposed()}, call); },
      [&](const VolumeStencil& others) {
        rest.stencil = others;
        run(rest, call);
      });
}

}  // namespace tamis::detail
