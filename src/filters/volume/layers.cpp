#include "filters/volume/layers.hpp"

#include <algorithm>
#include <vector>

#include "core/volume/chain.hpp"
#include "ops/extrema/stack.hpp"

namespace tamis::detail {
namespace {

/// Of the mask's cuboid. From here on, layers win on an H200.
constexpr std::int64_t least_cells = 2'000;
constexpr std::int64_t least_unseen_cells = 12'000;     ///< The same for a mask on the GPU, on an H100.
constexpr std::int64_t least_cells_on_a_cpu = 150'000;  ///< On a Zen 5.
/// An estimate of the set cells that a layer must stand for, to repay its passes.
constexpr std::int64_t least_cells_in_a_layer = 100;

using Slice = std::vector<std::uint8_t>;

struct Layer {
  volume::Cuboid bounds;  ///< In the mask.
  Cells cells;            ///< Absent if they fill the bounds.
};

bool holds(const Slice& outer, const Slice& inner) { return std::ranges::equal(outer, inner, std::greater_equal{}); }

/// Those of slice `k` that lie within `bounds` along x and y.
Cells cells_within(const Cells& mask, volume::Size window, const volume::Cuboid& bounds, std::int64_t k) {
  Cells cells = mask.columns(static_cast<int>(bounds.x), static_cast<int>(bounds.width));
  cells.data += (bounds.y * window.depth + k) * mask.y_step;
  cells.height = static_cast<int>(bounds.height);
  cells.y_step *= window.depth;
  return cells;
}

/// Slice `k` of the mask, which is not empty, for the slices from `first` to before `end`.
Layer layer_of(const Cells& mask, volume::Size window, int k, int first, int end) {
  Point low{window.width, window.height};
  Point high;
  std::int64_t count = 0;
  for (std::int64_t y = 0; y < window.height; ++y) {
    for (int x = 0; x < window.width; ++x) {
      if (!mask.is_set(x, static_cast<int>(y * window.depth + k))) continue;
      low = {std::min<std::int64_t>(low.x, x), std::min(low.y, y)};
      high = {std::max<std::int64_t>(high.x, x), y};
      ++count;
    }
  }
  const volume::Cuboid bounds{low.x, low.y, first, high.x + 1 - low.x, high.y + 1 - low.y, end - first};
  return {bounds, count == bounds.width * bounds.height ? Cells{} : cells_within(mask, window, bounds, k)};
}

std::vector<Slice> slices_of(const Cells& mask, std::int64_t depth) {
  std::vector<Slice> slices(depth);
  for (int row = 0; row < mask.height; ++row) {
    for (int x = 0; x < mask.width; ++x) slices[row % depth].push_back(mask.is_set(x, row) ? 1 : 0);
  }
  return slices;
}

/// None if they stand for too few cells to repay their passes.
std::vector<Layer> layers_of(const Cells& mask, volume::Size window) {
  const auto depth = static_cast<int>(window.depth);
  const std::vector<Slice> slices = slices_of(mask, depth);
  std::int64_t cells = 0;
  for (const Slice& slice : slices) cells += std::ranges::count(slice, 1);
  std::vector<Layer> layers;
  std::vector<bool> is_done(depth);
  for (int k = 0; k < depth; ++k) {
    if (is_done[k] || std::ranges::count(slices[k], 1) == 0) continue;
    int first = k;
    int end = k;
    while (first > 0 && holds(slices[first - 1], slices[k])) --first;
    for (; end < depth && holds(slices[end], slices[k]); ++end) is_done[end] = is_done[end] || slices[end] == slices[k];
    layers.push_back(layer_of(mask, window, k, first, end));
  }
  if (cells < least_cells_in_a_layer * std::ssize(layers) && forced_method().empty()) layers.clear();
  return layers;
}

/// For a mask that the host cannot see.
std::vector<Layer> layer_for_each_slice(const Cells& mask, volume::Size window) {
  std::vector<Layer> layers;
  for (std::int64_t k = 0; k < window.depth; ++k) {
    const volume::Cuboid bounds{0, 0, k, window.width, window.height, 1};
    layers.push_back({bounds, cells_within(mask, window, bounds, k)});
  }
  return layers;
}

void run_layer(CuboidExtremum whole, const Layer& layer, Call& call) {
  VolumeStencil& stencil = whole.stencil;
  const volume::Cuboid& bounds = layer.bounds;
  stencil.window = bounds.size();
  stencil.origin = {stencil.origin.x + bounds.x, stencil.origin.y + bounds.y, stencil.origin.z + bounds.z};
  whole.job.mask = {};
  Extremum in_slices = whole.job;
  in_slices.mask = layer.cells;
  const auto run_slices = [&](const VolumeStencil& slices) { run(CuboidExtremum{{slices, in_slices}}, call); };
  if (stencil.stays_in_slices()) return run_slices(stencil);
  in_two_passes(
      call, stencil, {volume::Axis::z, stencil.src.front.type, stencil.border_value},
      [&](const Stencil& lines) { run(whole.on(lines), call); }, run_slices);
}

bool run_layers(const CuboidExtremum& whole, Call& call) {
  const Cells& mask = whole.job.mask;
  const std::vector<Layer> layers = (mask.on_gpu ? layer_for_each_slice : layers_of)(mask, whole.stencil.window);
  const auto count = static_cast<int>(layers.size());
  if (count == 0) return false;
  // Each slice of the scratch has the results of all layers, one below the other.
  const auto size_for = [&](volume::Cuboid part) { return volume::Size{part.width, count * part.height, part.depth}; };
  for_each_band(call, whole.stencil, {{whole.stencil.src.front.type, size_for}}, [&](const VolumeBand& band, auto all) {
    const auto [width, height, depth] = band.part.size();
    const auto results_of = [&](int layer) { return all[0].crop({0, layer * height, 0, width, height, depth}); };
    for (int i = 0; i < count; ++i) {
      CuboidExtremum part = band.of(whole);
      part.stencil.write_to(results_of(i));
      run_layer(part, layers[i], call);
    }
    VolumeStencil last = band.of(whole.stencil);
    last.src = results_of(0);
    last.window = {1, 1, 1};
    last.origin = {};
    for_each_batch(last, call, [&](const Stencil& batch) {
      run_through_stack(whole.on(batch), count, height * batch.src.row_stride, call);
    });
  });
  return true;
}

Fit fit_layers(const CuboidExtremum& whole, const Call& call) {
  const Extremum& job = whole.job;
  const volume::Size window = whole.stencil.window;
  const std::int64_t least = !call.on_gpu() ? least_cells_on_a_cpu : job.mask.on_gpu ? least_unseen_cells : least_cells;
  return fit_if(job.mask && !job.heights && window.depth > 1 && !whole.stencil.empty(),
                window.count() >= least && forced_method().empty());
}

}  // namespace

bool run_in_layers(const CuboidExtremum& whole, Call& call) {
  static constexpr Method<CuboidExtremum> methods[] = {{"layers", fit_layers, run_layers}};
  return run_best<CuboidExtremum>(methods, whole, call);
}

}  // namespace tamis::detail
