// Small windows by selection networks. A square's median shares its sorting down a column of outputs (network.hpp);
// any other rank or mask sorts each window, in registers if it has few cells.
#include <algorithm>

#include "cpu/buffer.hpp"
#include "ops/rank/cpu/bands.hpp"
#include "ops/rank/cpu/methods.hpp"
#include "ops/rank/cpu/network_kernels.hpp"

namespace tamis::detail::cpu {
namespace {

class Plan {
 public:
  explicit Plan(const Ranking& job);

  [[nodiscard]] ThreadTiling tiling() const;
  void run(const ThreadTile& tile) const;

 private:
  void run_padded(const ThreadTile& tile) const;

  const Ranking& job_;
  Type lanes_;
  Unrolled unrolled_ = nullptr;
  MiddleKernel middle_;
  const Program* program_ = nullptr;
  std::vector<Point> inputs_;  // For each of the program's loads.
  int height_ = unrolled_height;
};

Plan::Plan(const Ranking& job) : job_(job), lanes_(key_type(job.stencil.src.type)) {
  const Size window = job.stencil.window;
  const bool square = job.is_square_median();
  if (square) unrolled_ = unrolled_median(lanes_, static_cast<int>(window.width));
  if (unrolled_ != nullptr) return;
  middle_ = middle_kernel(lanes_, job.count, job.statistic.ranks(job.count));
  if (middle_.inputs > 0) return;
  program_ = square ? &median_program(static_cast<int>(window.width))
                    : &sorter_program(job.count, job.statistic.ranks(job.count));
  const std::vector<Point> cells = set_cells(job);
  for (const Program::Load& load : program_->loads) inputs_.push_back(square ? Point{load.x, load.y} : cells[load.x]);
  height_ = static_cast<int>(program_->outputs.size());
}

ThreadTiling Plan::tiling() const {
  const double steps = program_ != nullptr ? 2.0 * std::ssize(program_->exchanges) / height_ : job_.count;
  ThreadTiling tiling = ring_tiling(job_.stencil, 3 * job_.stencil.window.height + 4, size_of(lanes_),
                                    (steps + 8) * size_of(lanes_) / 32);
  tiling.row_multiple = height_;
  return tiling;
}

/// Rows of the least and the greatest key move the rank to the middle.
void Plan::run_padded(const ThreadTile& tile) const {
  const std::int64_t pixel = job_.stencil.src.pixel_bytes();
  const Rows extremes = extreme_keys(lanes_, tile.width * job_.stencil.src.channels);
  std::vector<const std::byte*> in(middle_.inputs, extremes[1]);
  std::fill_n(in.begin() + job_.count, middle_.inputs / 2 - job_.statistic.ranks(job_.count).low, extremes[0]);
  const std::vector<Point> cells = set_cells(job_);
  const bool takes_a_mean = job_.takes_a_mean();
  const std::int64_t step = row_step(job_.stencil);
  select_in_bands(job_, tile, height_,
                  [&](std::int64_t, const std::byte* const* rows, std::byte* const* out, std::int64_t bytes) {
                    for (int r = 0; r < height_; ++r) {
                      point_at_cells(cells, rows + r * step, pixel, in);
                      middle_.run(in.data(), out[r], takes_a_mean ? out[height_ + r] : nullptr, bytes);
                    }
                  });
}

void Plan::run(const ThreadTile& tile) const {
  if (middle_.inputs > 0) return run_padded(tile);
  const std::int64_t pixel = job_.stencil.src.pixel_bytes();
  if (unrolled_ != nullptr) {
    return select_in_bands(job_, tile, height_,
                           [&](std::int64_t, const std::byte* const* rows, std::byte* const* out, std::int64_t bytes) {
                             unrolled_(rows, pixel, out, bytes);
                           });
  }
  const Rows slots(1, std::int64_t{program_->slots} * Program::slot_bytes);
  std::vector<const std::byte*> in(inputs_.size());
  select_in_bands(job_, tile, height_,
                  [&](std::int64_t, const std::byte* const* rows, std::byte* const* out, std::int64_t bytes) {
                    point_at_cells(inputs_, rows, pixel, in);
                    interpreter(lanes_)(*program_, in.data(), slots[0], out, bytes);
                  });
}

}  // namespace

bool rank_by_network(const Ranking& job, Call& call) {
  const Plan plan(job);
  return for_each_tile_if_room(call, job.stencil, plan.tiling(), [&](const ThreadTile& tile) { plan.run(tile); });
}

}  // namespace tamis::detail::cpu
