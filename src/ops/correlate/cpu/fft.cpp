// Large kernels by overlap-save, for a caller who allows an error relative to the image's largest sample. Two blocks,
// one above the other, go through each transform as its real and imaginary parts. A transform would spread a NaN or an
// Inf over both, so those blocks are left to a direct method.
#include <algorithm>
#include <bit>
#include <mutex>

#include "core/chain.hpp"
#include "cpu/convert.hpp"
#include "cpu/copy.hpp"
#include "cpu/quotient.hpp"
#include "cpu/tuning.hpp"
#include "ops/correlate/cpu/fourier.hpp"
#include "ops/correlate/cpu/methods.hpp"
#include "ops/correlate/cpu/tuning.hpp"

namespace tamis::detail::cpu {
namespace {

/// The least tolerances that f32 and f64 lanes keep.
constexpr double least_for_floats = 1e-5;
constexpr double least_for_doubles = 1e-13;

/// If a block's largest sample and the kernel's gain are within this factor of 1, no number in a transform overflows,
/// and none that matters falls below the normal range.
template <class T>
constexpr T widest_factor = std::is_same_v<T, float> ? 0x1p40 : 0x1p400;

template <class T>
bool is_moderate(double magnitude) {
  return magnitude >= 1 / widest_factor<T> && magnitude <= widest_factor<T>;
}

double gain_of(const Correlation& job) {
  const auto total = [](const Cells& weights) {
    double sum = weights ? 0 : 1;
    if (weights) weights.for_each_number([&](double weight) { sum += std::abs(weight); });
    return sum;
  };
  return total(job.weights) * total(job.along_y) / std::abs(static_cast<double>(job.divisor));
}

std::optional<Type> lanes_for(const Correlation& job) {
  if (job.tolerance < least_for_doubles) return {};
  const double gain = gain_of(job);
  const auto floats_serve = [](Type type) { return fits_f32(type) || type == Type::f64; };
  const bool floats = job.tolerance >= least_for_floats && floats_serve(job.stencil.src.type) &&
                      floats_serve(job.stencil.result) && is_moderate<float>(gain);
  return floats ? Type::f32 : is_moderate<double>(gain) ? std::optional(Type::f64) : std::nullopt;
}

struct Plan {
  Type lanes;
  Size block;
  Size step;           ///< The outputs of one block.
  std::int64_t bytes;  ///< For each thread.
  double taps;         ///< A direct method would take as long with this many.
};

/// The sides worth trying for `outputs` along an axis: 4, 5 and 6 times a power of two.
std::vector<std::int64_t> sides_for(std::int64_t window, std::int64_t outputs) {
  std::vector<std::int64_t> sides;
  const std::int64_t enough = std::min(window - 1 + outputs, std::max<std::int64_t>(8 * window, 256));
  for (std::int64_t side = 4; sides.empty() || sides.back() < enough;) {
    if (side >= window && side % ComplexPlane::side_multiple == 0) sides.push_back(side);
    const auto power = static_cast<std::int64_t>(std::bit_floor(static_cast<std::uint64_t>(side)));
    side += power / (2 * side == 3 * power ? 2 : 4);
  }
  return sides;
}

/// The quickest that fits the scratch bound, or that has to exceed it. It does not depend on the threads, since the
/// results' bits depend on it.
std::optional<Plan> plan_for(const Correlation& job, const Call& call) {
  const std::optional<Type> lanes = lanes_for(job);
  if (!lanes) return {};
  const Size window = job.stencil.window;
  const View& dst = job.stencil.dst;
  const std::vector<std::int64_t> heights = sides_for(window.height, ceil_div(dst.size.height, 2));
  std::optional<Plan> best;
  for (const std::int64_t width : sides_for(window.width, dst.size.width)) {
    for (const std::int64_t height : heights) {
      const Size step{width - window.width + 1, height - window.height + 1};
      const std::int64_t plane_bytes = 2 * width * height * size_of(*lanes);
      const std::int64_t bytes = plane_bytes * (1 + dst.channels);
      const bool is_small_for_window = width <= 2 * window.width && height <= 2 * window.height;
      const auto room = static_cast<std::int64_t>(call.scratch_left());
      if (bytes + plane_bytes > std::max(room, is_small_for_window ? tuning::most_bytes_for_a_lone_thread : 0)) break;
      const double planes = static_cast<double>(ceil_div(dst.size.width, step.width)) *
                            ceil_div(dst.size.height, 2 * step.height) * job.stencil.channels * dst.batch;
      const double taps =
          (planes + 1) * correlate_tuning::fft_taps({width, height}, plane_bytes) / output_count(job.stencil);
      if (!best || taps < best->taps) best = {*lanes, {width, height}, step, bytes, taps};
    }
  }
  return best;
}

/// With the divisor, and the factor that the transforms leave, taken in.
template <class T>
ComplexPlane plane_of_weights(const Correlation& job, const Plan& plan) {
  ComplexPlane plane(plan.lanes, plan.block);
  const double divisor = static_cast<double>(job.divisor) * plan.block.area();
  for (int y = 0; y < job.stencil.window.height; ++y) {
    for (int x = 0; x < job.stencil.window.width; ++x) {
      const double weight = job.separable() ? job.weights.number(x) * job.along_y.number(y) : job.weights.number(x, y);
      plane.rows.as<T>(y)[x] = static_cast<T>(weight / divisor);
    }
  }
  return plane;
}

template <class T>
void copy_strided(const T* in, std::int64_t in_step, T* out, std::int64_t out_step, std::int64_t count) {
  if (in_step == 1 && out_step == 1)
    return copy_bytes(reinterpret_cast<const std::byte*>(in), reinterpret_cast<std::byte*>(out), count * sizeof(T));
  for (std::int64_t i = 0; i < count; ++i) out[i * out_step] = in[i * in_step];
}

/// One thread's way through the pairs of blocks in a tile.
template <class T>
class Blocks {
 public:
  Blocks(const Stencil& stencil, const Plan& plan, const CircularCorrelation& correlate, const ThreadTile& tile)
      : stencil_(stencil),
        plan_(plan),
        correlate_(correlate),
        reader_(stencil, tile),
        writer_(stencil, tile),
        rows_(plan.step.height + plan.block.height, reader_.samples() * sizeof(T)),
        plane_(plan.lanes, plan.block) {}

  /// Writes `height` of the tile's rows from `top`, or returns false if their samples do not suit a transform.
  bool run(std::int64_t top, std::int64_t height) {
    const std::int64_t padded = height + stencil_.window.height - 1;
    for (std::int64_t j = 0; j < padded; ++j) read_as(plan_.lanes, reader_, top + j, rows_[j]);
    if (is_float(reader_.type())) {
      const double largest = largest_magnitude(padded);
      if (largest == 0 ? !were_zeros(top, padded) : !is_moderate<T>(largest)) return false;
    }
    for (int channel = 0; channel < stencil_.channels; ++channel) {
      take(channel, padded);
      correlate_(plane_);
      give_back(channel, height);
    }
    const Division division{plan_.lanes, stencil_.result, 1, stencil_.rounding};
    for (std::int64_t y = 0; y < height; ++y) division.write(rows_[y], writer_, top + y);
    return true;
  }

 private:
  /// NaN if there is one. Magnitudes are in the order of their bits.
  [[nodiscard]] T largest_magnitude(std::int64_t height) const {
    using Bits = std::make_signed_t<Key<T>>;
    Bits largest = 0;
    for (std::int64_t j = 0, count = reader_.samples(); j < height; ++j) {
      const T* row = rows_.as<T>(j);
      for (std::int64_t i = 0; i < count; ++i) largest = std::max(largest, bits_as<Bits>(std::abs(row[i])));
    }
    return bits_as<T>(largest);
  }

  /// For rows whose lanes are all 0, as those of doubles may be that are too small for floats.
  [[nodiscard]] bool were_zeros(std::int64_t top, std::int64_t height) const {
    for (std::int64_t j = 0; j < height && size_of(reader_.type()) > size_of(plan_.lanes); ++j) {
      const auto* row = reinterpret_cast<const double*>(reader_.row(top + j));
      if (std::count(row, row + reader_.samples(), 0.0) != reader_.samples()) return false;
    }
    return true;
  }

  /// From the first `height` rows into the plane, with zeros around them.
  void take(int channel, std::int64_t height) {
    const int channels = stencil_.src.channels;
    for (std::int64_t y = 0; y < 2 * plan_.block.height; ++y) {
      const std::int64_t j = y < plan_.block.height ? y : y - plan_.block.height + plan_.step.height;
      const std::int64_t width = j < height ? reader_.samples() / channels : 0;
      T* row = plane_.rows.as<T>(y);
      copy_strided(rows_.as<T>(j) + channel, channels, row, 1, width);
      std::fill(row + width, row + plan_.block.width, 0);
    }
  }

  /// The results take the place of the channel's samples.
  void give_back(int channel, std::int64_t height) {
    const int channels = stencil_.src.channels;
    for (std::int64_t j = 0; j < height; ++j) {
      const std::int64_t y = j < plan_.step.height ? j : j - plan_.step.height + plan_.block.height;
      copy_strided(plane_.rows.as<T>(y), 1, rows_.as<T>(j) + channel, channels, writer_.samples() / channels);
    }
  }

  const Stencil& stencil_;
  const Plan& plan_;
  const CircularCorrelation& correlate_;
  RowReader reader_;
  RowWriter writer_;
  Rows rows_;
  ComplexPlane plane_;
};

/// Returns the parts of dst that it has left unwritten.
template <class T>
std::vector<Band> run_blocks(const Correlation& job, const Plan& plan, const Call& call) {
  const CircularCorrelation correlate = circular_correlation(plane_of_weights<T>(job, plan));
  const std::int64_t pair_height = 2 * plan.step.height;
  std::vector<Band> left;
  std::mutex mutex;
  for_each_tile(call, job.stencil, {plan.step.width, plan.taps / 12, plan.bytes, pair_height},
                [&](const ThreadTile& tile) {
                  Blocks<T> blocks(job.stencil, plan, correlate, tile);
                  for (std::int64_t y = 0; y < tile.height; y += pair_height) {
                    const std::int64_t height = std::min(pair_height, tile.height - y);
                    if (blocks.run(y, height)) continue;
                    const std::scoped_lock lock(mutex);
                    left.push_back({{tile.x, tile.y + y, tile.width, height}, tile.item, 1});
                  }
                });
  return left;
}

}  // namespace

std::optional<double> taps_as_slow_as_fft(const Correlation& job, const Call& call) {
  const std::optional<Plan> plan = plan_for(job, call);
  return plan ? std::optional(plan->taps) : std::nullopt;
}

bool correlate_by_fft(const Correlation& job, Call& call) {
  const Plan plan = *plan_for(job, call);
  const std::vector<Band> left = (plan.lanes == Type::f32 ? run_blocks<float> : run_blocks<double>)(job, plan, call);
  Correlation rest = job;
  // Doubles that are too large or too small for floats may yet suit a transform of their own kind.
  rest.tolerance = plan.lanes == Type::f32 && job.stencil.src.type == Type::f64 ? least_for_doubles : 0;
  std::int64_t pixels = 0;
  for (const Band& band : left) pixels += band.part.size().area();
  if (rest.tolerance != 0 && 2 * pixels * job.stencil.channels > output_count(job.stencil)) {
    run(rest, call);
    return true;
  }
  for (const Band& band : left) {
    rest.stencil = band.of(job.stencil);
    run(rest, call);
  }
  return true;
}

}  // namespace tamis::detail::cpu
