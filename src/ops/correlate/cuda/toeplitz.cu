// Separable kernels on bytes as whole numbers, for the tensor cores of cuda/toeplitz.cu: small ones exactly, and blurs
// in fixed point if that stays within the 1/32 that float weights may add.
#include "cuda/toeplitz.hpp"

#include "cuda/centres.hpp"
#include "cuda/early_start.cuh"
#include "ops/correlate/cuda/methods.hpp"
#include "ops/correlate/cuda/sum_lanes.hpp"

namespace tamis::detail::gpu {
namespace {

std::optional<WholeFactor> exact_factor(const Cells& factor, int most_in_all) {
  WholeFactor whole;
  for (int k = 0; k < factor.width; ++k) {
    const int weight = factor.at<std::int32_t>(k);
    if (weight < 0 || weight > std::min(most_in_all, 255)) return {};
    most_in_all -= weight;
    whole.taps[k] = static_cast<std::uint16_t>(weight);
  }
  return whole;
}

/// A factor over its sum. Its running sums are rounded, so the taps add up exactly, and a flat image stays flat.
struct Rounded {
  Rounded() = default;
  TAMIS_HD Rounded(const double* weights, int count) {
    double least = 0;
    double largest = 0;
    for (int k = 0; k < count; ++k)
      total += weights[k], least = fmin(least, weights[k]), largest = fmax(largest, weights[k]);
    if (least < 0 || !(total > 0x1p-60 && total < 0x1p60)) return;
    double unit = 0x1p16 / total;
    while (2 * largest * unit < UINT16_MAX) unit *= 2, ++whole.shift;
    double so_far = 0;
    double errors = 0;
    for (int k = 0; k < count; ++k) {
      const double exact = weights[k] * unit;
      const double tap = rint(so_far + exact) - rint(so_far);
      so_far += exact;
      whole.taps[k] = static_cast<std::uint16_t>(static_cast<int>(tap));
      errors += tap > UINT16_MAX ? HUGE_VAL : fabs(tap - exact);
    }
    error = errors / (unit * total) * 255 / 2;
  }

  WholeFactor whole;
  double total = 0;
  double error = HUGE_VAL;  ///< The most that it can move a result.
};

/// Whether they make a blur that is exact enough, even when its error is multiplied by `amount`.
TAMIS_HD bool will_do(const Rounded& x, const Rounded& y, double divisor, double amount) {
  const double of_the_gain = 255 * fabs(x.total * y.total / divisor - 1);
  return (x.error + y.error + toeplitz_rounding_error + of_the_gain) * amount <= 1.0 / 32 && of_the_gain <= 1.0 / 32;
}

Rounded rounded_on_host(const Cells& factor) {
  double weights[most_toeplitz_blur_taps];
  for (int k = 0; k < factor.width; ++k) weights[k] = factor.number(k);
  return {weights, factor.width};
}

/// A thread for each of the matrices' places.
__global__ void round_on_gpu(Cells along_x, Cells along_y, double divisor, double amount, ToeplitzMatrices<>* matrices,
                             int* verdict) {
  __shared__ double weights[2][most_toeplitz_taps];
  alignas(Rounded) __shared__ std::byte storage[2 * sizeof(Rounded)];
  auto* factors = reinterpret_cast<Rounded*>(storage);
  const int thread = static_cast<int>(threadIdx.x);
  wait_and_make_way();
  if (thread < along_x.width) weights[0][thread] = along_x.number(thread);
  if (thread < along_y.width) weights[1][thread] = along_y.number(thread);
  __syncthreads();
  if (thread < 2) new (factors + thread) Rounded(weights[thread], thread == 0 ? along_x.width : along_y.width);
  __syncthreads();
  matrices->fill(thread, factors[0].whole, factors[1].whole);
  if (thread != 0) return;
  matrices->shift_x = factors[0].whole.shift;
  matrices->shift_y = factors[1].whole.shift;
  *verdict = will_do(factors[0], factors[1], divisor, amount);
}

/// Factors that will not do go to the separable method.
bool blur_behind_a_gate(const Correlation& job, Type lane, std::optional<Point> centre, double amount, Call& call) {
  const std::optional<SeparablePlan> otherwise = plan_separable(job, call, job.stencil.src.channels == 1);
  if (!otherwise) return false;
  auto* matrices = call.scratch<ToeplitzMatrices<>>(1);
  int* verdict = call.scratch<int>(1);
  launch(call, round_on_gpu, {1, ToeplitzMatrices<>::places, 0, true}, job.weights, job.along_y,
         static_cast<double>(job.divisor), amount, matrices, verdict);
  if (!blur_by_toeplitz(job.stencil, lane, {.on_gpu = matrices, .gate = {verdict, true}}, centre, call)) return false;
  run_separable(*otherwise, job, call, {verdict, false});
  return true;
}

}  // namespace

bool correlate_by_toeplitz(const Correlation& job, Call& call) {
  const Stencil& stencil = job.stencil;
  if (job.exact()) {
    const std::optional<WholeFactor> x = exact_factor(job.weights, 257);
    const std::optional<WholeFactor> y = exact_factor(job.along_y, INT32_MAX);
    return x && y && job.divisor > 0 && sum_by_toeplitz(stencil, sum_lanes(job), *x, *y, job.divisor, call);
  }
  const Epilogue& epilogue = stencil.epilogue;
  const bool sharpens = epilogue.kind == Epilogue::Kind::sharpen && epilogue.term == 0 && stencil.result == Type::f32;
  const std::optional<Point> centre = sharpens && is_middle_of_windows(epilogue.other, stencil)
                                          ? std::optional<Point>({stencil.window.width / 2, stencil.window.height / 2})
                                          : std::nullopt;
  const Lanes lanes = sum_lanes(job);
  const bool in_bytes = centre ? stencil.src.type == Type::u8 && stencil.dst.type == Type::u8
                               : stencil.has_plain_store() && lanes.in == Type::u8 && !is_float(lanes.out);
  if (!in_bytes) return false;
  const Type lane = centre ? Type::u8 : lanes.out;
  const double amount = centre ? std::abs(epilogue.factor) : 1;
  if (job.has_gpu_weights()) return blur_behind_a_gate(job, lane, centre, amount, call);
  const Rounded x = rounded_on_host(job.weights);
  const Rounded y = rounded_on_host(job.along_y);
  return will_do(x, y, static_cast<double>(job.divisor), amount) &&
         blur_by_toeplitz(stencil, lane, {x.whole, y.whole}, centre, call);
}

}  // namespace tamis::detail::gpu
