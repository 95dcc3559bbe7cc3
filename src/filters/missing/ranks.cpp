// The holes are filled with the greatest value, so the samples present are each window's least. A sum of the presence
// says how many those are.
#include "filters/missing/ranks.hpp"

#include "core/steps/ordinals.hpp"
#include "filters/missing/rim.hpp"
#include "filters/volume/cuboid.hpp"
#include "ops/correlate/op.hpp"
#include "ops/pointwise/op.hpp"
#include "ops/rank/line.hpp"

namespace tamis::detail {
namespace {

/// A mask's cells as weights of 0 and 1, wherever it is.
class MaskWeights {
 public:
  MaskWeights(const Cells& mask, Call& call) {
    if (!mask) return;
    if (!mask.on_gpu) {
      for (int i = 0; i < mask.count(); ++i) on_host_.push_back(mask.is_set(i % mask.width, i / mask.width) ? 1 : 0);
      cells = Cells::dense(on_host_.data(), Type::i32, mask.width, mask.height);
      return;
    }
    const bool is_turned = mask.x_step != 1;
    const Cells stored = is_turned ? mask.transposed() : mask;
    const ConstView src{stored.data, Type::u8, {stored.width, stored.height}, 1, stored.y_step, 1, 0, call.device()};
    const View dst = call.scratch_like({nullptr, Type::i32, src.size, 1, 0, 1, 0, call.device()});
    run_aside(Selection{{.src = src, .dst = dst, .channels = 1}, {0, 0}, {.sample = 0}, {.sample = 1}}, call);
    cells = Cells::dense(dst.data, Type::i32, stored.width, stored.height, true);
    if (is_turned) cells = cells.transposed();
    total = call.scratch<Gain>(1);
    run_aside(Weighing{{cells}, 1, false, total}, call);
  }

  Cells cells;
  Gain* total = nullptr;  ///< For a mask on the GPU.

 private:
  std::vector<std::int32_t> on_host_;
};

void count_present(const VolumeStencil& stencil, const Cells& weights, Call& call) {
  if (!weights) return run(CuboidSum{stencil, 1}, call);
  // Counts are whole, so an FFT may be nearly half a step out. The GPU's tensor cores are quick enough without.
  const double tolerance = call.on_gpu() ? 0 : 0.4 / weights.count();
  VolumeStencil rounded = stencil;
  rounded.rounding = Rounding::nearest_even;
  run_in_one_pass(OnVolumes<Correlation>{rounded, {{}, weights, {}, 1, tolerance}}, call);
}

void rank_among_counts(const OnVolumes<Ranking>& whole, const Absence& absence, Call& call) {
  if (!has_work(whole.stencil, call)) return;
  const Type type = whole.stencil.src.front.type;
  const auto [kind, argument] = whole.job.statistic;
  const Call::ScratchScope scope(call);
  const MaskWeights weights(whole.job.mask, call);
  for_each_split(whole.stencil, {{type}, {Type::i32}, limits_of(type).high}, absence, call, [&](const Split& band) {
    VolumeStencil values = band.on_values();
    const VolumeStencil counting = band.on_presence();
    const volume::View& counts = counting.dst;
    count_present(counting, weights.cells, call);
    if (kind != Statistic::Kind::median) {
      const bool is_percent = kind == Statistic::Kind::percentile;
      run_aside(RankCounting{all_slices(counts), argument, is_percent, whole.job.count, weights.total}, call);
    }
    // As an epilogue's other image, the counts are cut into the same batches as dst.
    values.epilogue.other = counts.front;
    values.other_slice_stride = counts.slice_stride;
    for_each_batch(values, call, [&](const Stencil& batch) {
      Ranking job = whole.on(batch);
      job.counts = std::exchange(job.stencil.epilogue.other, {});
      run_with_counts(job, call);
    });
    mark(band.stencil, absence.out_bits, counts, is_zero, call);
  });
}

void rank_in_steps(const OnVolumes<Ranking>& whole, const Absence& absence, Call& call) {
  const auto plain = [&](const VolumeStencil& part) { run_in_one_pass(OnVolumes<Ranking>{part, whole.job}, call); };
  const auto chain = [&](const VolumeStencil& part) { rank_among_counts({part, whole.job}, absence, call); };
  if (whole.job.mask.on_gpu || !run_with_rim(whole.stencil, absence, call, plain, chain)) chain(whole.stencil);
}

void rank_images(const Ranking& job, const Absence& absence, Call& call) {
  const auto rank = [&](const Ranking& part, Call& own) {
    if (!absence.is_missing.of_bits(absence.out_bits) || !run_at_once(OfPresent<Ranking>{part, absence}, own))
      rank_in_steps({as_volume(part.stencil), part}, absence, own);
  };
  // Merging a window's rows would change another rank's share of the cells.
  const Ranking shaped = job.statistic.kind == Statistic::Kind::median ? with_line_as_row(job) : job;
  in_a_good_shape(shaped, 100 + 10 * std::min(job.most_cells(), 90), absence, call, rank);
}

void rank_volumes(const OnVolumes<Ranking>& whole, Absence absence, Call& call) {
  if (whole.stencil.empty() || !whole.stencil.is_flat()) return rank_in_steps(whole, absence, call);
  const Border border = *whole.stencil.border_in_slices();
  absence.border_is_missing &= border == Border::ignore || border == Border::constant;  // It may be another axis's.
  for_each_batch(whole.stencil, call, [&](const Stencil& batch) { rank_images(whole.on(batch), absence, call); });
}

}  // namespace

void run_on_present(const Ranking& job, StencilCall& call) {
  if (!call.absence()) return run(job, call);
  keeping_missing(call, as_volume(job.stencil), [&] { rank_images(job, call.absence(), call); });
}

void run_on_present(const OnVolumes<Ranking>& given, VolumeStencilCall& call) {
  const OnVolumes<Ranking> job{flat_if_possible(given.stencil), given.job};
  if (!call.absence()) return run_in_one_pass(job, call);
  keeping_missing(call, given.stencil, [&] { rank_volumes(job, call.absence(), call); });
}

}  // namespace tamis::detail
