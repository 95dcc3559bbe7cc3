// First pixels and marked areas in a small image; see cuda/pixel_forest.cuh.
#include "cuda/bit_plane.cuh"
#include "cuda/early_start.cuh"
#include "cuda/pixel_forest.cuh"
#include "ops/components/cuda/stages.cuh"

namespace tamis::detail::gpu {
namespace {

constexpr int rows = PixelForest::warp_rows;

/// The pixels whose ordinals are in an interval, or those that are not. `Word` holds a sample.
template <class Word>
class Test {
 public:
  explicit Test(const Members& members)
      : src_(members.src.front),
        ordinals_(members.src.front.type),
        interval_(interval_of(members.src.front.type, members.range)),
        outside_(members.outside) {}

  /// The ordinals down a column, from row `top` on. The image's edge stands in for what is beyond.
  template <int Count>
  __device__ void load(const PixelForest& pixels, int x, int top, Word (&column)[Count]) const {
    src_.with_column(min(x, pixels.width - 1), [&](auto sample) {
#pragma unroll
      for (int k = 0; k < Count; ++k) column[k] = sample(min(max(top + k, 0), pixels.height - 1));
    });
#pragma unroll
    for (Word& word : column) word = ordinals_(word);
  }

  /// A bit for each of the warp's lanes.
  [[nodiscard]] __device__ std::uint32_t passing(Word ordinal) const {
    return __ballot_sync(whole_warp, interval_.contains(ordinal) != outside_);
  }

 private:
  BitPlane src_;
  Ordinals<Word> ordinals_;
  Interval interval_;
  bool outside_;
};

template <class Word>
__global__ __launch_bounds__(32 * PixelForest::warps) void solve_tiles(const __grid_constant__ PixelForest pixels,
                                                                       const __grid_constant__ Test<Word> members,
                                                                       const __grid_constant__ Test<Word> marks,
                                                                       bool has_marks, bool by_value) {
  __shared__ TileRow tile[PixelForest::tile_height];
  __shared__ uint4 alike[PixelForest::tile_height];
  const int x = pixels.left() + static_cast<int>(threadIdx.x);
  const int first = static_cast<int>(threadIdx.y) * rows;
  const int y = PixelForest::top() + first;
  const std::uint32_t inside = __ballot_sync(whole_warp, x < pixels.width);
  wait_and_make_way();

  Word values[1 + rows];
  Word others[rows] = {};
  members.load(pixels, x, y - 1, values);
  if (has_marks) marks.load(pixels, x, y, others);
#pragma unroll
  for (int k = 0; k < rows; ++k) {
    const TileRow row{members.passing(values[k + 1]) & (y + k < pixels.height ? inside : 0),
                      has_marks ? marks.passing(others[k]) : 0};
    if (threadIdx.x == 0) tile[first + k] = row;
  }
#pragma unroll
  for (int k = 0; k < rows && by_value; ++k) {
    const auto equal_to = [&](Word other) { return __ballot_sync(whole_warp, other == values[k + 1]); };
    const uint4 row{equal_to(__shfl_up_sync(whole_warp, values[k + 1], 1)),
                    equal_to(__shfl_up_sync(whole_warp, values[k], 1)), equal_to(values[k]),
                    equal_to(__shfl_down_sync(whole_warp, values[k], 1))};
    if (threadIdx.x == 0) alike[first + k] = row;
  }
  __syncthreads();
  solve_tile(pixels, tile[threadIdx.x], by_value ? bits_as<Alike>(alike[threadIdx.x]) : Alike{});
}

template <class Word>
void start(const Components& job, const Choice* choice, Call& call) {
  const View& dst = choice != nullptr ? choice->dst.front : std::get<FirstPixels>(job.goal).dst.front;
  const PixelForest pixels(dst, 32, job.connectivity > 1, call);
  const Test<Word> members(job.members);
  launch(call, solve_tiles<Word>, pixels.tiles(dst), pixels, members,
         choice != nullptr ? Test<Word>(choice->marks) : members, choice != nullptr, job.by_value);
  pixels.finish(call, dst, choice != nullptr ? std::optional(choice->colour[0]) : std::nullopt,
                job.by_value ? job.members.src.front : ConstView{});
}

bool is_plain(const Members& members) { return members.src.front.channels == 1 && !members.channel_ranges; }

}  // namespace

Fit fit_pixels(const Components& job, const Call& call) {
  const auto* choice = std::get_if<Choice>(&job.goal);
  const bool keeps_marked = choice != nullptr && choice->areas == Choice::Areas::touched && is_plain(choice->marks) &&
                            !choice->with_the_rest && choice->backdrop.depth == 0 && choice->dst.front.channels == 1;
  const Lattice& pixels = job.pixels;
  if (!(keeps_marked || std::holds_alternative<FirstPixels>(job.goal)) || !is_plain(job.members) || pixels.depth != 1)
    return Fit::unable;
  return PixelForest::fit({pixels.width, pixels.height}, pixels.items, call);
}

bool join_pixels(const Components& job, Call& call) {
  const auto* choice = std::get_if<Choice>(&job.goal);
  const auto is_wide = [](const Members& members) { return size_of(members.src.front.type) == 8; };
  const bool wide = is_wide(job.members) || (choice != nullptr && is_wide(choice->marks));
  (wide ? start<std::uint64_t> : start<std::uint32_t>)(job, choice, call);
  return true;
}

}  // namespace tamis::detail::gpu
