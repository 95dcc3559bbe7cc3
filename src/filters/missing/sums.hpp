// Weighted sums where samples may be missing. Without any, each function here just runs the plain job.
#pragma once

#include <ranges>

#include "filters/missing/holes.hpp"
#include "filters/volume/cuboid.hpp"
#include "ops/box/op.hpp"
#include "ops/correlate/volume.hpp"

namespace tamis::detail {

/// For weights of one sign, the sum over the samples present x total weight / weight present. For others, an output is
/// missing if any sample in its window is.
void run_on_present(const BoxSum& job, StencilCall& call);
void run_on_present(const Correlation& job, StencilCall& call);
void run_on_present(const CuboidSum& job, VolumeStencilCall& call);
void run_on_present(const OnVolumes<Correlation>& job, VolumeStencilCall& call);
void run_on_present(const SeparableCorrelation& job, VolumeStencilCall& call);

/// An output of a filter that has several, and what it gets where it is missing.
struct Spoilt {
  volume::View view;
  std::uint64_t bits;
};

/// Marks each of the `outputs` where the window holds a missing sample. One with fewer channels than src takes all that
/// are `compared` into account.
void spoil(const VolumeStencil& stencil, std::span<const Spoilt> outputs, int compared, const Absence& absence,
           Call& call, const Gain* unless_rescaled = nullptr);
/// The same for dst alone. It has nothing to do if a NaN that spreads by itself has done it.
void spoil(const VolumeStencil& stencil, const Absence& absence, Call& call);

/// For a filter that means nothing without its whole window, which is `stencil`'s: runs `work`, and spoils dst.
template <class AnyStencil, class AnyCall, class Work>
void run_on_whole_windows(const AnyStencil& stencil, AnyCall& call, Work work) {
  if (!call.absence()) return work();
  const VolumeStencil on_volumes = as_volume(stencil);
  keeping_missing(call, on_volumes, [&] {
    work();
    spoil(on_volumes, call.absence(), call);
  });
}

/// The same for a gradient, whose `views` are empty unless they are asked for.
template <class AnyStencil, class AnyCall, class AnyView, class Work>
void run_on_whole_windows(const AnyStencil& stencil, const std::array<AnyView, 4>& views, int compared,
                          const Missing& missing, AnyCall& call, Work work) {
  const Absence& absence = call.absence();
  if (!absence || stencil.empty()) return work();
  const VolumeStencil on_volumes = as_volume(stencil);
  std::vector<Spoilt> outputs;
  for (const volume::View output : views | std::views::transform([](const auto& view) { return as_volume(view); })) {
    if (output.empty()) continue;
    const Type src = on_volumes.src.front.type;
    outputs.push_back({output, checked_absence(call, missing, Border::ignore, 0, src, output.front.type).out_bits});
  }
  // The window is centred, so it holds the output's own sample.
  const auto all = [&] {
    work();
    spoil(on_volumes, outputs, compared, absence, call);
  };
  call.rehearse(all);
  all();
}

}  // namespace tamis::detail
