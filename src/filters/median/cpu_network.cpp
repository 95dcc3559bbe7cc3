// Small windows by selection networks. A square's median shares its sorting down a column of outputs (network.hpp);
// any other rank or mask sorts each window.
#include <algorithm>

#include "cpu/buffer.hpp"
#include "cpu/simd.hpp"
#include "filters/median/cpu.hpp"
#include "filters/median/cpu_bands.hpp"
#include "filters/median/cpu_network_kernels.hpp"

namespace tamis::detail::cpu {
namespace {

constexpr int max_side = 25;
constexpr int max_sorted = 128;

Tiling tiling_for(const Ranking& job, double steps) {
  const Type type = job.stencil.src.type;
  return ring_tiling(job.stencil, 3 * job.stencil.window.height + 4, type, (steps + 8) * size_of(type) / 32);
}

bool is_square_median(const Ranking& job) {
  return job.is_plain_median() && job.stencil.window.width == job.stencil.window.height && job.count > 1;
}

class Plan {
 public:
  explicit Plan(const Ranking& job);

  [[nodiscard]] Tiling tiling() const;
  void run(const Tile& tile) const;

 private:
  const Ranking& job_;
  Type lanes_;
  Unrolled unrolled_ = nullptr;
  const Program* program_ = nullptr;
  std::vector<Point> inputs_;  // For each of the program's loads.
  int height_ = unrolled_height;
};

Plan::Plan(const Ranking& job) : job_(job), lanes_(lanes_for(job.stencil.src.type)) {
  const Size window = job.stencil.window;
  const bool square = is_square_median(job);
  if (square) unrolled_ = unrolled_median(lanes_, static_cast<int>(window.width));
  if (unrolled_ != nullptr) return;
  program_ = square ? &median_program(static_cast<int>(window.width))
                    : &sorter_program(job.count, job.statistic.ranks(job.count));
  const std::vector<Point> cells = set_cells(job);
  for (const Program::Load& load : program_->loads) inputs_.push_back(square ? Point{load.x, load.y} : cells[load.x]);
  height_ = static_cast<int>(program_->outputs.size());
}

Tiling Plan::tiling() const {
  const double steps = program_ != nullptr ? 2.0 * std::ssize(program_->exchanges) / height_ : job_.count;
  Tiling tiling = tiling_for(job_, steps);
  tiling.row_multiple = height_;
  return tiling;
}

void Plan::run(const Tile& tile) const {
  const std::int64_t pixel = job_.stencil.src.pixel_bytes();
  if (unrolled_ != nullptr) {
    return select_in_bands(job_, tile, height_,
                           [&](const std::byte* const* rows, std::byte* const* out, std::int64_t bytes) {
                             unrolled_(rows, pixel, out, bytes);
                           });
  }
  const Rows slots(1, std::int64_t{program_->slots} * Program::slot_bytes);
  std::vector<const std::byte*> in(inputs_.size());
  select_in_bands(job_, tile, height_, [&](const std::byte* const* rows, std::byte* const* out, std::int64_t bytes) {
    std::ranges::transform(inputs_, in.begin(), [&](Point input) { return rows[input.y] + input.x * pixel; });
    interpreter(lanes_)(*program_, in.data(), slots[0], out, bytes);
  });
}

}  // namespace

Fit network_fit(const Ranking& job, const Call& call) {
  const Type type = job.stencil.src.type;
  if (!has_simd() || !lanes_take(type)) return Fit::unable;
  // Where the bits method catches up, on a Zen 3. It runs twice for the mean of two ranks.
  const std::int64_t side = job.stencil.window.width;
  const Ranks wanted = job.statistic.ranks(job.count);
  const bool twice = wanted.low != wanted.high;
  if (is_square_median(job))
    return fit_if(side <= max_side && tiling_for(job, 0).fits(call), side <= (twice || size_of(type) == 4 ? 16 : 7));
  return fit_if(job.count <= max_sorted && tiling_for(job, 0).fits(call), job.count <= (twice ? 36 : 16));
}

void network(const Ranking& job, Call& call) {
  const Plan plan(job);
  for_each_tile(call, job.stencil, plan.tiling(), [&](const Tile& tile) { plan.run(tile); });
}

}  // namespace tamis::detail::cpu
