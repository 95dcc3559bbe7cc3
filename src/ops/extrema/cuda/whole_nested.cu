// A mask that has an `Outline`, on a batch of tiny images; see cuda/whole.hpp. It is nested.cu's rule, but a warp holds
// whole images in registers, a column to a lane, so it takes no step beyond their size. Limited by shuffles.
#include <bit>

#include "cuda/tile.cuh"
#include "cuda/whole.hpp"
#include "ops/extrema/cuda/methods.hpp"

namespace tamis::detail::gpu {
namespace {

constexpr int most_side = 32;
/// A lane's registers belong to the images in runs of this many rows.
constexpr int run = 8;

/// How a warp holds its images: some side by side, and some one below the other. Keys of up to 16 bits go in pairs.
struct Sheet {
  Sheet(Size image, int sample_bytes)
      : width(static_cast<int>(image.width)),
        height(static_cast<int>(image.height)),
        across(32 / width),
        runs(static_cast<int>(std::bit_ceil<unsigned>(ceil_div(height, run)))),
        layer(across * (most_side / run / runs)),
        images(sample_bytes <= 2 ? 2 * layer : layer) {}

  int width;
  int height;
  int across;
  int runs;   ///< Those of one image.
  int layer;  ///< The images in one half of a pair.
  int images;
};

/// The part of a mask's outline that an image can hold, and what the rest of the border brings.
struct Steps {
  std::uint8_t columns[most_side + 1];
  int reach_x;  ///< Of the whole mask.
  int reach_y;
  std::uint64_t outside;  ///< A key, which counts for each window that leaves the image.
};

template <class Lane>
class Columns {
  using Word = WordOf<Lane>;
  static constexpr bool paired = sizeof(Lane) <= 2;
  static constexpr Word greatest = ~Word{0};

  template <class... Words>
  static __device__ Word least(Words... words) {
    return lane_extremum<std::conditional_t<paired, std::uint16_t, Lane>, false>(words...);
  }
  static __device__ Word in_each_half(Lane key) { return paired ? key * Word{0x1'0001} : key; }

 public:
  /// A maximum is the least of keys that `flip` complements.
  __device__ Columns(const Sheet& sheet, const Planes& planes, int first_image, int images, Lane flip)
      : sheet_(sheet),
        planes_(planes),
        lane_(static_cast<int>(threadIdx.x % 32)),
        place_(small_quotient(lane_, sheet.width)),
        x_(lane_ - place_ * sheet.width),
        first_image_(first_image),
        last_image_(images - 1),
        flip_(in_each_half(flip)) {
    for_each_row([&](int i, bool exists, int /*y*/, const Lane* low, const Lane* high) {
      columns_[i] = !exists ? greatest : (paired ? *low | Word{*high} << 16 : *low) ^ flip_;
      results_[i] = greatest;
    });
  }

  /// The results spread by one sample to either side, and the columns join them.
  __device__ void spread() {
    const int left = x_ > 0 ? lane_ - 1 : lane_;
    const int right = x_ < sheet_.width - 1 ? lane_ + 1 : lane_;
#pragma unroll
    for (int i = 0; i < most_side; ++i) {
      results_[i] =
          least(columns_[i], __shfl_sync(whole_warp, results_[i], left), __shfl_sync(whole_warp, results_[i], right));
    }
  }

  /// The columns grow by a row at each end.
  __device__ void grow() {
    const auto starts_an_image = [&](int i) { return i % run == 0 && (i / run & (sheet_.runs - 1)) == 0; };
    Word above = greatest;
#pragma unroll
    for (int i = 0; i < most_side; ++i) {
      const Word below = i + 1 == most_side || starts_an_image(i + 1) ? greatest : columns_[(i + 1) % most_side];
      above = std::exchange(columns_[i], least(starts_an_image(i) ? greatest : above, columns_[i], below));
    }
  }

  __device__ void store(const Steps& steps) const {
    const auto is_near_an_end = [](int i, int length, int reach) { return i < reach || i >= length - reach; };
    const Word outside = in_each_half(static_cast<Lane>(steps.outside));
    const int reach_y = is_near_an_end(x_, sheet_.width, steps.reach_x) ? most_side : steps.reach_y;
    __syncwarp();
    for_each_row([&](int i, bool exists, int y, Lane* low, Lane* high) {
      const Word result = least(results_[i], is_near_an_end(y, sheet_.height, reach_y) ? outside : greatest) ^ flip_;
      if (exists) *low = static_cast<Lane>(result);
      if (exists && paired) *high = static_cast<Lane>(result >> 16);
    });
  }

 private:
  /// Calls `visit(register, exists, y, sample, its partner)`.
  template <class Visit>
  __device__ void for_each_row(Visit visit) const {
#pragma unroll
    for (int first = 0; first < most_side; first += run) {
      const int top = (first / run & (sheet_.runs - 1)) * run;
      const int image = first_image_ + place_ + (first - top) / run / sheet_.runs * sheet_.across;
      const int rows = place_ < sheet_.across && image <= last_image_ ? sheet_.height - top : 0;
      const auto column_of = [&](int number) {
        return reinterpret_cast<Lane*>(my_plane(planes_) + number * planes_.pitch) + top * sheet_.width + x_;
      };
      Lane* low = column_of(image);
      Lane* high = image + sheet_.layer <= last_image_ ? column_of(image + sheet_.layer) : low;
#pragma unroll
      for (int i = 0; i < run; ++i, low += sheet_.width, high += sheet_.width)
        visit(first + i, i < rows, top + i, low, high);
    }
  }

  const Sheet& sheet_;
  const Planes& planes_;
  int lane_;
  int place_;  ///< Among the images side by side.
  int x_;
  int first_image_;
  int last_image_;
  Word flip_;
  Word columns_[most_side];
  Word results_[most_side];
};

template <class Lane>
__global__ __launch_bounds__(WholeImages::threads, sizeof(Lane) == 8 ? 1 : 2) void outline_on_whole_images(
    const __grid_constant__ Tiling tiling, const __grid_constant__ Sheet sheet, const __grid_constant__ Steps steps,
    Lane flip) {
  const Tile tile(tiling);
  tile.load_lanes<Lane>();
  for_each_task(32, ceil_div(tile.height(), sheet.images), [&](int /*lane*/, int number) {
    Columns<Lane> columns(sheet, tiling.in, number * sheet.images, tile.height(), flip);
#pragma unroll 1
    for (int reach = 1, left = steps.columns[0];; ++reach) {
#pragma unroll 1
      for (; left > steps.columns[reach]; --left) columns.spread();
      if (left == 0) break;
      columns.grow();
    }
    columns.store(steps);
  });
  Tile(tiling).store<Lane, Finish::sixteen>();
}

/// A full rectangle has an outline too.
std::vector<int> outline_for(const Extremum& job) {
  if (job.mask) return outline_of(job.mask);
  std::vector<int> columns(job.stencil.window.height / 2 + 1, static_cast<int>(job.stencil.window.width / 2 + 1));
  columns.push_back(0);
  return columns;
}

/// As the kernel sees it. Any other border brings a centred outline only samples that it has already.
std::uint64_t key_outside(const Extremum& job) {
  if (job.stencil.border != Border::constant || job.ignores_border()) return UINT64_MAX;
  return dispatch(job.stencil.src.type, [&]<class T>() -> std::uint64_t {
    const T sample = to_sample<T>(job.stencil.border_value);
    return is_nan(sample) ? 0 : job.maximum ? ~to_key(sample) : to_key(sample);
  });
}

}  // namespace

Fit fit_whole_nested(const Extremum& job, const Call& call) {
  const Stencil& stencil = job.stencil;
  const bool takes_border =
      stencil.border == Border::constant ? !job.missing || job.ignores_border() : stencil.border != Border::wrap;
  const bool able = std::max(stencil.src.size.width, stencil.src.size.height) <= most_side && !job.mask.on_gpu &&
                    !job.heights && job.is_centred() && takes_border;
  return able ? fit_whole(stencil, call, false) : Fit::unable;
}

bool extremum_of_whole_nested(const Extremum& job, Call& call) {
  const std::vector<int> columns = outline_for(job);
  if (columns.empty()) return false;
  const Sheet sheet(job.stencil.src.size, size_of(job.stencil.src.type));
  const Lanes lanes = key_lanes_for(job);
  const auto plan = plan_whole(job.stencil, lanes, call, WholeImages::threads / 32 * sheet.images);
  if (!plan) return false;

  const auto rows = static_cast<int>(std::ranges::find(columns, 0) - columns.begin());
  Steps steps{.reach_x = columns[0] - 1, .reach_y = rows - 1, .outside = key_outside(job)};
  for (int row = 0; row < std::min(rows, sheet.height); ++row)
    steps.columns[row] = static_cast<std::uint8_t>(std::min(columns[row], sheet.width));
  dispatch_size(lanes.in, [&]<class Lane>() {
    launch_tiles(call, outline_on_whole_images<Lane>, plan->tiling, sheet, steps,
                 job.maximum ? std::numeric_limits<Lane>::max() : 0);
  });
  return true;
}

}  // namespace tamis::detail::gpu
