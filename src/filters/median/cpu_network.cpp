// Small windows by selection networks. A square's median shares its sorting down a column of outputs (network.hpp);
// any other rank or mask sorts each window. f32 goes through as integers of the same order.
#include <algorithm>

#include "cpu/convert.hpp"
#include "cpu/reduce.hpp"
#include "cpu/simd.hpp"
#include "cpu/sink.hpp"
#include "filters/median/cpu.hpp"
#include "filters/median/cpu_network_kernels.hpp"

namespace tamis::detail::cpu {
namespace {

constexpr std::int32_t nan_key = INT32_MAX;
constexpr int max_side = 25;
constexpr int max_sorted = 128;

Tiling tiling_for(const Ranking& job, double steps) {
  const Type type = job.stencil.src.type;
  return ring_tiling(job.stencil, 3 * job.stencil.window.height + 4, type, (steps + 8) * size_of(type) / 32);
}

bool is_square_median(const Ranking& job) {
  const Ranks ranks = job.statistic.ranks(job.count);
  return !job.mask && job.stencil.window.width == job.stencil.window.height && job.count > 1 &&
         ranks.low == (job.count - 1) / 2 && ranks.high == job.count / 2;
}

class Plan {
 public:
  explicit Plan(const Ranking& job);

  [[nodiscard]] Tiling tiling() const;
  void run(const Tile& tile) const;

 private:
  void mark_nans(const std::byte* const* rows, std::byte* results, const Rows& spare, std::int64_t count) const;

  const Ranking& job_;
  bool floats_;
  Type lanes_;
  std::int64_t pixel_;
  std::vector<Point> cells_;
  Unrolled unrolled_ = nullptr;
  const Program* program_ = nullptr;
  std::vector<Point> inputs_;  // For each of the program's loads.
  int height_ = unrolled_height;
};

Plan::Plan(const Ranking& job)
    : job_(job),
      floats_(job.stencil.src.type == Type::f32),
      lanes_(floats_ ? Type::i32 : job.stencil.src.type),
      pixel_(job.stencil.src.pixel_bytes()) {
  const Size window = job.stencil.window;
  for (int y = 0; y < window.height; ++y) {
    for (int x = 0; x < window.width; ++x) {
      if (job.mask.is_set(x, y)) cells_.push_back({x, y});
    }
  }
  const bool square = is_square_median(job);
  if (square) unrolled_ = unrolled_median(lanes_, static_cast<int>(window.width));
  if (unrolled_ != nullptr) return;
  program_ = square ? &median_program(static_cast<int>(window.width))
                    : &sorter_program(job.count, job.statistic.ranks(job.count));
  for (const Program::Load& load : program_->loads) inputs_.push_back(square ? Point{load.x, load.y} : cells_[load.x]);
  height_ = static_cast<int>(program_->outputs.size());
}

Tiling Plan::tiling() const {
  const double steps = program_ != nullptr ? 2.0 * std::ssize(program_->exchanges) / height_ : job_.count;
  Tiling tiling = tiling_for(job_, steps);
  tiling.row_multiple = height_;
  return tiling;
}

void Plan::mark_nans(const std::byte* const* rows, std::byte* results, const Rows& spare, std::int64_t count) const {
  std::vector<const std::byte*> taps(cells_.size());
  std::ranges::transform(cells_, taps.begin(), [&](Point cell) { return rows[cell.y] + cell.x * pixel_; });
  reducer(Operation::maximum, Type::i32)(taps, spare[0], count * 4);
  auto* keys = reinterpret_cast<std::int32_t*>(results);
  std::transform(keys, keys + count, spare.as<std::int32_t>(), keys,
                 [](std::int32_t key, std::int32_t greatest) { return greatest == nan_key ? nan_key : key; });
}

void Plan::run(const Tile& tile) const {
  const Source source(job_.stencil, tile);
  const Sink sink(job_.stencil, tile);
  const Ranks ranks = job_.statistic.ranks(job_.count);
  const std::int64_t kept = job_.stencil.window.height + height_ - 1;
  const int rows_per_output = unrolled_ != nullptr ? 1 : 2;
  const Rows ring(kept, source.bytes());
  const Rows results(height_ * rows_per_output, sink.bytes());
  const Rows spare(
      1, std::max(sink.bytes(), program_ != nullptr ? std::int64_t{program_->slots} * Program::slot_bytes : 0));
  std::vector<const std::byte*> rows(kept);
  std::vector<const std::byte*> in(inputs_.size());
  std::vector<std::byte*> out(height_ * rows_per_output);
  for (std::size_t r = 0; r < out.size(); ++r) out[r] = results[r];

  std::int64_t last_nan = -1;  // The latest row that may hold one.
  for (std::int64_t y = 0, loaded = 0; y < tile.height; y += height_) {
    for (; loaded < y + kept; ++loaded) {
      std::byte* row = ring.cyclic(loaded);
      source.read(loaded, row);
      if (floats_ && to_ordered(row, row, source.samples(), nan_key)) last_nan = loaded;
    }
    for (std::int64_t j = 0; j < kept; ++j) rows[j] = ring.cyclic(y + j);
    if (unrolled_ != nullptr) {
      unrolled_(rows.data(), pixel_, out.data(), sink.bytes());
    } else {
      std::ranges::transform(inputs_, in.begin(), [&](Point input) { return rows[input.y] + input.x * pixel_; });
      interpreter(lanes_)(*program_, in.data(), spare[0], out.data(), sink.bytes());
    }

    for (int r = 0; r < height_ && y + r < tile.height; ++r) {
      std::byte* low = out[r * rows_per_output];
      if (last_nan >= y + r) mark_nans(&rows[r], low, spare, sink.samples());
      if (floats_) from_ordered(low, sink.samples());
      if (ranks.low != ranks.high) {
        std::byte* high = out[2 * r + 1];
        if (floats_) from_ordered(high, sink.samples());
        dispatch_among<std::uint8_t, std::uint16_t, std::int16_t, std::int32_t, float>(source.type(), [&]<class T>() {
          take_means(reinterpret_cast<T*>(low), reinterpret_cast<const T*>(high), sink.samples(), job_.rounding);
        });
      }
      sink.write(y + r, low);
    }
  }
}

}  // namespace

Fit network_fit(const Ranking& job, const Call& call) {
  const Type type = job.stencil.src.type;
  if (!has_simd() || !(is_tuned(type) || type == Type::i32)) return Fit::unable;
  // A network's cost grows with the window and the sample's size, and the other methods' hardly does.
  const std::int64_t side = job.stencil.window.width;
  if (is_square_median(job))
    return fit_if(side <= max_side && tiling_for(job, 0).fits(call), side <= (size_of(type) == 2 ? 17 : 15));
  const int most_cells = type == Type::u8 && !job.mask ? 64 : 256 / size_of(type);
  return fit_if(job.count <= max_sorted && tiling_for(job, 0).fits(call), job.count <= most_cells);
}

void network(const Ranking& job, Call& call) {
  const Plan plan(job);
  for_each_tile(call, job.stencil, plan.tiling(), [&](const Tile& tile) { plan.run(tile); });
}

}  // namespace tamis::detail::cpu
