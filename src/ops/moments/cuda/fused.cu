// Each thread sums runs of windows down one column, straight from the image into shared memory. The threads then sum
// along the rows, and finish blocks of outputs. Limited by instructions.
#include "core/chain.hpp"
#include "ops/moments/cuda/images.cuh"
#include "ops/moments/cuda/methods.hpp"
#include "ops/moments/cuda/runs.cuh"
#include "ops/moments/tuning.hpp"

namespace tamis::detail::gpu {
namespace {

/// A block's outputs: a few rows, and as many columns as leave a thread for each column under their windows.
template <class Formula, class Sum, int Run>
class Ribbon {
 public:
  static constexpr int run = Run;
  static constexpr int terms = Formula::terms;
  static constexpr int rows = std::max(run, terms * sizeof(Sum) > 12 ? 8 : 16);
  /// The columns' sums have an odd pitch, so that neighbouring rows use different banks. The windows' are in vectors.
  static constexpr int column_pitch = moment_columns + 1;
  static constexpr int window_pitch = moment_columns + 16 / sizeof(Sum);
  static constexpr int shared_bytes = terms * rows * window_pitch * sizeof(Sum);
  static constexpr int resident_blocks = terms * sizeof(Sum) > 16                               ? 2
                                         : sizeof(Sum) == 8 || Formula::inputs == 2 || run > 16 ? 3
                                                                                                : 4;
  using Terms = std::array<Sum, terms>;

  static constexpr int width_for(Size window) {
    return (moment_columns + 1 - static_cast<int>(window.width)) / 16 * 16;
  }

  /// The grid's x counts channels and then ribbons, and its z images.
  explicit __device__ Ribbon(const MomentImages& job) : job_(job), stencil_(job.stencil) {
    const int width = width_for(stencil_.window);
    const unsigned across = stencil_.channels == 1 ? blockIdx.x : blockIdx.x / stencil_.channels;
    outputs_ = {std::int64_t{across} * width, std::int64_t{blockIdx.y} * rows, blockIdx.z};
    outputs_.columns = min(width, static_cast<int>(stencil_.dst.size.width - outputs_.x));
    outputs_.rows = min(rows, static_cast<int>(stencil_.dst.size.height - outputs_.y));
    outputs_.channel = static_cast<int>(blockIdx.x - across * stencil_.channels);
  }

  /// The usual types have loops of their own. The others, and the image's top and bottom, are read by calls.
  __device__ void sum_columns() const {
    if (thread() >= outputs_.columns + stencil_.window.width - 1) return;
    const Place top{outputs_.x + thread() + stencil_.origin.x, outputs_.y + stencil_.origin.y, outputs_.item,
                    outputs_.channel};
    const ConstView& other = Formula::inputs == 2 ? job_.second : stencil_.src;
    const auto columns = columns_at<Formula>(job_, top);
    const Column& first = columns.front();
    const Column& second = columns.back();
    const int height = rows + static_cast<int>(stencil_.window.height) - 1;
    const auto sums_as = [&]<class A, class B>(A, B) {
      if (with_bool_as_u8(stencil_.src.type) != type_of<A> || with_bool_as_u8(other.type) != type_of<B>) return false;
      sum_down<A, B>(first, second);
      return true;
    };
    const auto sums_as_any = [&]<class... T>(T... each) {
      if constexpr (std::is_base_of_v<formulas::LineFit, Formula> && std::is_same_v<Sum, double>) {
        if (sums_as(float{}, std::uint8_t{})) return true;  // A photograph guides floats.
      }
      return (sums_as(each, each) || ...);
    };
    if (first.is_in_image(height) && second.is_in_image(height) &&
        std::apply(sums_as_any, UsualSamples<Formula, Sum>{}))
      return;
    first.prefetch(height);
    if (Formula::inputs == 2) second.prefetch(height);
    sum_down<void, void>(first, second);
  }

  /// In place. A thread takes as many outputs of one row as there are rows.
  __device__ void sum_rows() const {
    const int y = thread() % rows;
    const int x = thread() - y;
    const bool has_outputs = x < outputs_.columns && y < outputs_.rows;
    Terms sums[rows];
#pragma unroll
    for (int n = 0; n < rows && has_outputs; n += run) {
      const auto next = [y, column = x + n]() mutable {
        Terms own;
#pragma unroll
        for (int k = 0; k < terms; ++k) own[k] = row_of_sums(k, y, column_pitch)[column];
        ++column;
        return own;
      };
      sum_run<run>(static_cast<int>(stencil_.window.width), next, sums + n);
    }
    __syncthreads();
#pragma unroll
    for (int i = 0; i < terms * rows / 4 && has_outputs; ++i) {
      const int k = i % terms;
      const int n = i / terms * 4;
      four_at(k, x + n, y) = {{sums[n][k], sums[n + 1][k], sums[n + 2][k], sums[n + 3][k]}};
    }
  }

  /// A thread takes four columns of a quarter of the rows.
  __device__ void finish(const Formula& formula) const {
    constexpr int share = rows / 4;
    const int x = thread() % (moment_columns / 4) * 4;
    const int y = thread() / (moment_columns / 4) * share;
    if (x >= outputs_.columns || y >= outputs_.rows) return;
    const Place first{outputs_.x + x, outputs_.y + y, outputs_.item, outputs_.channel};
    finish_moments<share, Sum>(job_, formula, first, outputs_.rows - y, min(outputs_.columns - x, 4),
                               [&](int k, int j) { return four_at(k, x, y + j); });
  }

 private:
  static __device__ int thread() { return static_cast<int>(threadIdx.x); }
  static __device__ Sum* row_of_sums(int term, int y, int pitch) {
    return shared_at<Sum>(0) + (term * rows + y) * pitch;
  }
  static __device__ Four<Sum>& four_at(int term, int x, int y) {
    return *reinterpret_cast<Four<Sum>*>(row_of_sums(term, y, window_pitch) + x);
  }

  template <class A, class B>
  __device__ void sum_down(const Column& first, const Column& second) const {
    // Floats are taken only where the sums are exact, so a long run may convert its sums instead of its samples.
    using Term = std::conditional_t<std::is_integral_v<A> && std::is_same_v<Terms, std::array<float, 1>>, int, Sum>;
#pragma unroll 1
    for (int y = 0; y < outputs_.rows; y += run) {
      const auto next = [&job = job_, a = first.reader<A, Term>(y), b = second.reader<B, Term>(y)]() mutable {
        return terms_of<Formula>(job, a(), Formula::inputs == 2 ? b() : Term{});
      };
      std::array<Term, terms> sums[run];
      sum_run<run>(static_cast<int>(stencil_.window.height), next, sums);
#pragma unroll
      for (int i = 0; i < run * terms; ++i)
        row_of_sums(i % terms, y + i / terms, column_pitch)[thread()] = static_cast<Sum>(sums[i / terms][i % terms]);
    }
  }

  const MomentImages& job_;
  const Stencil& stencil_;
  Patch outputs_;
};

template <class Formula, class Sum, int Run>
__global__ __launch_bounds__(moment_columns, (Ribbon<Formula, Sum, Run>::resident_blocks)) void moments_of_ribbon(
    const __grid_constant__ MomentImages job, const __grid_constant__ Formula formula) {
  const Ribbon<Formula, Sum, Run> ribbon(job);
  ribbon.sum_columns();
  __syncthreads();
  ribbon.sum_rows();
  __syncthreads();
  ribbon.finish(formula);
}

template <class Sum, class Formula, int Run>
bool start(const Moments& job, const Formula& formula, const Call& call) {
  using Shape = Ribbon<Formula, Sum, Run>;
  constexpr std::int64_t most = 65'535;
  const View& dst = job.stencil.dst;
  const std::int64_t across = ceil_div(dst.size.width, Shape::width_for(job.stencil.window)) * job.stencil.channels;
  if (Shape::shared_bytes > call.card().shared_bytes || across > INT32_MAX) return false;
  for (std::int64_t item = 0; item < dst.batch; item += most) {
    for (std::int64_t y = 0; y < dst.size.height; y += most * Shape::rows) {
      const Rect part{0, y, dst.size.width, std::min(most * Shape::rows, dst.size.height - y)};
      const Band band{part, item, std::min(most, dst.batch - item)};
      const Grid grid{dim3(across, ceil_div(part.height, Shape::rows), band.items), moment_columns,
                      Shape::shared_bytes};
      launch(call, moments_of_ribbon<Formula, Sum, Run>, grid, job.in(band), formula);
    }
  }
  return true;
}

}  // namespace

bool moments_fused(const Moments& job, Call& call) {
  const std::int64_t side = std::min(job.stencil.window.width, job.stencil.window.height);
  const auto sum_as = [&]<class Sum, class Formula>(const Formula& formula) {
    constexpr int usual = run_for<Formula>;
    if constexpr (std::is_same_v<Formula, formulas::AboveMean>) {
      if (side < usual - 1) return start<Sum, Formula, usual / 2>(job, formula, call);
      if constexpr (std::is_same_v<Sum, float>) {
        if (side >= 2 * usual - 1) return start<Sum, Formula, 2 * usual>(job, formula, call);
      }
    }
    return start<Sum, Formula, usual>(job, formula, call);
  };
  const auto run = [&]<class Formula>(const Formula& formula) {
    if constexpr (!Formula::skips_absent) {
      if (job.computes_in_floats()) return sum_as.template operator()<float>(formula);
    }
    return sum_as.template operator()<double>(formula);
  };
  return std::visit(run, job.formula);
}

}  // namespace tamis::detail::gpu
