// Each thread sums runs of windows down one column, straight from the image into shared memory. The threads then sum
// along the rows, and finish blocks of outputs. Limited by instructions.
#include "core/chain.hpp"
#include "core/steps/ordinals.hpp"
#include "cuda/float_tile.cuh"
#include "cuda/lone_sample.cuh"
#include "ops/moments/cuda/methods.hpp"
#include "ops/moments/cuda/runs.cuh"
#include "ops/moments/tuning.hpp"

namespace tamis::detail::gpu {
namespace {

/// One channel of one column of the endless image that a border makes, from `top` down.
class Column {
 public:
  __device__ Column(const ConstView& image, const Place& top, Border border, double border_value)
      : image_(image), top_(top.y), border_(border), border_value_(border_value) {
    const std::int64_t x = map_index(top.x, image.size.width, border);
    const std::int64_t sample = x * image.channels + min(top.channel, image.channels - 1);
    samples_ = x < 0 ? nullptr : row_of<const std::byte>(image, 0, top.item) + sample * bytes_of(image.type);
  }

  [[nodiscard]] __device__ bool is_in_image(int rows) const {
    return samples_ != nullptr && top_ >= 0 && top_ + rows <= image_.size.height;
  }

  /// Asks for the first `rows` at once. Calls would otherwise wait for memory one after the other.
  __device__ void prefetch(int rows) const {
    const std::int64_t end = min(top_ + rows, image_.size.height);
    for (std::int64_t y = max(top_, std::int64_t{0}); y < end && samples_ != nullptr; ++y)
      asm volatile("prefetch.global.L1 [%0];" ::"l"(samples_ + y * image_.row_stride));
  }

  /// What gives the samples from `row` on, in turn. Unless `T` is void, it is their type and they are in the image.
  template <class T, class Sum>
  [[nodiscard]] __device__ auto reader(int row) const {
    if constexpr (std::is_void_v<T>) {
      return [*this, y = top_ + row]() mutable {
        return static_cast<Sum>(any_sample(image_, samples_, y++, border_, border_value_));
      };
    } else {
      return [stride = image_.row_stride, sample = samples_ + (top_ + row) * image_.row_stride]() mutable {
        const Sum value = load_converted<Sum>(reinterpret_cast<const T*>(sample));
        sample += stride;
        return value;
      };
    }
  }

 private:
  static __device__ __noinline__ double any_sample(const ConstView& image, const std::byte* column, std::int64_t y,
                                                   Border border, double border_value) {
    y = border_index(y, image.size.height, border);
    return column == nullptr || y < 0 ? border_value : load_number(image.type, column + y * image.row_stride);
  }

  const ConstView& image_;
  const std::byte* samples_;  // In the first row. Null beyond a constant border.
  std::int64_t top_;
  Border border_;
  double border_value_;
};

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
    const Column first(stencil_.src, top, stencil_.border, outside(stencil_.border_value));
    const Column second =
        Formula::inputs == 2 ? Column(other, top, stencil_.border, outside(job_.second_border_value)) : first;
    const int height = rows + static_cast<int>(stencil_.window.height) - 1;
    const auto sums_as = [&]<class A, class B>(A, B) {
      if (read_as(stencil_.src.type) != type_of<A> || read_as(other.type) != type_of<B>) return false;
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
    const auto block_in = [&](const auto& image) {
      const std::int64_t sample = (outputs_.x + x) * image.channels + min(outputs_.channel, image.channels - 1);
      const BlockPlace<share, 4> place{sample,
                                       outputs_.y + y,
                                       outputs_.item,
                                       image.channels,
                                       Point{0, 1},
                                       outputs_.rows - y,
                                       min(outputs_.columns - x, 4)};
      return place.in(image);
    };
    Sum centres[4 * share] = {};
    if constexpr (Formula::has_centre) block_in(job_.centres).load(centres);
    if constexpr (Formula::has_centre && Formula::skips_absent) {
#pragma unroll 1
      for (const Holes& holes : job_.holes) {
        if (!holes.is_missing) continue;
        Sum samples[4 * share] = {};
        block_in(holes.image).load(samples);
#pragma unroll
        for (int n = 0; n < 4 * share; ++n)
          centres[n] = holes.is_missing.of_number(samples[n]) ? absent<Sum> : centres[n];
      }
    }
    const auto count = static_cast<Sum>(static_cast<int>(stencil_.window.area()));
    Sum results[Formula::outputs][4 * share];
#pragma unroll
    for (int j = 0; j < share; ++j) {
      Four<Sum> sums[terms];
#pragma unroll
      for (int k = 0; k < terms; ++k) sums[k] = four_at(k, x, y + j);
#pragma unroll
      for (int i = 0; i < 4; ++i) {
        Terms own;
#pragma unroll
        for (int k = 0; k < terms; ++k) own[k] = sums[k].values[i];
        const auto finished = in_channel(formula, outputs_.channel).finish(own, count, centres[4 * j + i]);
        results[0][4 * j + i] = finished.front();
        results[Formula::outputs - 1][4 * j + i] = finished.back();
      }
    }
    if constexpr (Formula::skips_absent) {
      const double out = number_of(stencil_.dst.type, job_.out_bits);
#pragma unroll
      for (Sum& result : results[0]) result = result == absent<Sum> ? out : result;
    }
    block_in(stencil_.dst).store(results[0], stencil_.rounding);
    if constexpr (Formula::outputs == 2) block_in(job_.second_dst).store(results[1], stencil_.rounding);
  }

 private:
  static __device__ int thread() { return static_cast<int>(threadIdx.x); }
  static __device__ Type read_as(Type type) { return type == Type::boolean ? Type::u8 : type; }
  static __device__ Sum* row_of_sums(int term, int y, int pitch) {
    return shared_at<Sum>(0) + (term * rows + y) * pitch;
  }
  static __device__ Four<Sum>& four_at(int term, int x, int y) {
    return *reinterpret_cast<Four<Sum>*>(row_of_sums(term, y, window_pitch) + x);
  }

  template <class Term>
  static __device__ Term marked(Term sample, const MissingTest& is_missing) {
    if constexpr (Formula::skips_absent) return is_missing.of_number(sample) ? absent<Term> : sample;
    return sample;
  }
  /// What an input has beyond the image.
  [[nodiscard]] __device__ double outside(double border_value) const {
    return Formula::skips_absent && stencil_.border == Border::ignore ? absent<double> : border_value;
  }

  template <class A, class B>
  __device__ void sum_down(const Column& first, const Column& second) const {
    // Floats are taken only where the sums are exact, so a long run may convert its sums instead of its samples.
    using Term = std::conditional_t<std::is_integral_v<A> && std::is_same_v<Terms, std::array<float, 1>>, int, Sum>;
#pragma unroll 1
    for (int y = 0; y < outputs_.rows; y += run) {
      const auto next = [&job = job_, a = first.reader<A, Term>(y), b = second.reader<B, Term>(y)]() mutable {
        return Formula::terms_of(marked(a(), job.src_is_missing),
                                 Formula::inputs == 2 ? marked(b(), job.second_is_missing) : Term{});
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

template <class Sum, class Formula, int Run = run_for<Formula>>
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

/// Whether the kernel, which sees only doubles, can tell the missing samples and write a missing output.
bool doubles_suffice(const Moments& job) {
  const Type dst = job.stencil.dst.type;
  const auto can_tell = [&](const Holes& holes) { return double_identifies(holes.image.type, holes.is_missing.value); };
  return double_identifies(job.stencil.src.type, job.src_is_missing.value) &&
         double_identifies(job.second.type, job.second_is_missing.value) && std::ranges::all_of(job.holes, can_tell) &&
         double_identifies(dst, number_of(dst, job.out_bits));
}

}  // namespace

Fit fit_fused(const Moments& job, const Call& /*call*/) {
  if (job.skips_absent() && !doubles_suffice(job)) return fit_if(false);
  const Size window = job.stencil.window;
  return fit_if(window.width <= most_fused_window.width && window.height <= most_fused_window.height);
}

bool moments_fused(const Moments& job, Call& call) {
  using formulas::AboveMean;
  const auto [width, height] = job.stencil.window;
  const auto* threshold = std::get_if<AboveMean>(&job.formula);
  if (threshold != nullptr && job.computes_in_floats() && std::min(width, height) >= least_side_for_long_run)
    return start<float, AboveMean, 2 * run_for<AboveMean>>(job, *threshold, call);
  const auto run = [&]<class Formula>(const Formula& formula) {
    if constexpr (!Formula::skips_absent) {
      if (job.computes_in_floats()) return start<float>(job, formula, call);
    }
    return start<double>(job, formula, call);
  };
  return std::visit(run, job.formula);
}

}  // namespace tamis::detail::gpu
