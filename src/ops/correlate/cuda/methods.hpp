// The GPU's methods for correlation. Each is a `Method::run`, and methods.cpp chooses among them.
#pragma once

#include "cuda/tiling.hpp"
#include "ops/correlate/volume.hpp"

namespace tamis::detail::gpu {

/// The most threads in a block of a kernel that needs 80 registers for each.
inline constexpr int roomy_threads = 384;

// Those that take a gate can also be queued as one of several candidates, for weights that only the GPU can see.
template <class Frame>
bool correlate_in_vectors(const Correlation& job, Call& call);
bool correlate_small_image(const Correlation& job, Call& call);
bool correlate_by_toeplitz(const Correlation& job, Call& call);
bool correlate_in_ring(const Correlation& job, Call& call);
bool correlate_along_all_axes(const SeparableCorrelation& job, Call& call);
bool correlate_unrolled(const Correlation& job, Call& call);
/// False if float weights would send a job on to another method. Those on the GPU are taken to add up to 1.
bool tensor_sums_fit(const Correlation& job, const Call& call);
bool correlate_on_tensor_cores(const Correlation& job, Call& call, Gate gate);
bool correlate_split_floats(const Correlation& job, Call& call, Gate gate);
bool correlate_separably(const Correlation& job, Call& call);
bool correlate_directly(const Correlation& job, Call& call, Gate gate);
bool correlate_in_pieces(const Correlation& job, Call& call, Gate gate);
bool correlate_in_two_passes(const Correlation& job, Call& call);
bool correlate_present(const OfPresent<Correlation>& job, Call& call);
bool correlate_present_on_tensor_cores(const OfPresent<Correlation>& job, Call& call);

bool correlate_generally(const Correlation& job, Call& call, Gate gate);

template <bool Separable, bool Wide>
void start_strips(const Correlation& job, const Call& call);

/// Whether `correlate_split_floats` stays within the error of (taps + 2) x 2^-24 that float sums may have.
bool split_floats_keep_the_bound(Size window);

/// Queues `otherwise` for weights that have no factors, and a separable filter for those that do.
bool correlate_factored(const Correlation& job, Call& call, void (*otherwise)(const Correlation&, Call&, Gate));

/// For the methods that hand a job on, and cannot decline by then: `pieces`, `direct`, or else `general`.
void correlate_tap_by_tap(const Correlation& job, Call& call, Gate gate);

/// Calls `method(job)`, which is right only for weights whose `magnitude_of` is below `limit`, if there is one. The
/// caller has seen to that for host weights. If those on the GPU turn out larger, and `gate` is open, the general
/// method writes dst again.
void correlate_below(std::optional<double> limit, const Correlation& job, Call& call, Gate gate,
                     const std::function<void(const Correlation&)>& method);

/// A separable filter in one launch, planned ahead for a method that must queue other work first.
struct SeparablePlan {
  Tiling tiling;
  Planes between;
};
std::optional<SeparablePlan> plan_separable(const Correlation& job, const Call& call, bool rarely_run = false);
void run_separable(SeparablePlan plan, const Correlation& job, Call& call, Gate gate = {});

/// How the method `fft` cuts up one channel of one image.
struct FftBlocks {
  Size size;
  Size outputs;  ///< Those of a block whose windows do not wrap around it.
  std::int64_t across;
  std::int64_t pairs;
};
/// Empty if the window is too large, for a block or for the scratch bound.
std::optional<FftBlocks> plan_fft(const Stencil& stencil, const Call& call);
bool correlate_by_fft(const Correlation& job, Call& call);

/// `job` itself, or if its kernel is one column the same as two factors, which runs faster.
Correlation as_separable(Correlation job);

}  // namespace tamis::detail::gpu
