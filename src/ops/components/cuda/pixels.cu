// Small images, whose time is their launches. So here the union-find's nodes are pixels, which need no packing or
// numbering, and three kernels do: one solves each tile in shared memory, one joins their seams, and one writes dst.
#include "cuda/early_start.cuh"
#include "cuda/lanes.cuh"
#include "ops/components/cuda/stages.cuh"

namespace tamis::detail::gpu {
namespace {

constexpr int side = 32;
constexpr int warps = 16;
constexpr int most_pixels_for_a_multiprocessor = 6'000;
constexpr std::uint32_t no_member = ~0U;

/// The pixels of a view whose ordinals are in an interval, or those that are not.
struct Test {
  explicit Test(const Members& members)
      : src(members.src),
        ordinals(src.front.type),
        interval(interval_of(src.front.type, members.range)),
        outside(members.outside) {}

  [[nodiscard]] __device__ std::uint64_t ordinal_at(Voxel p) const { return ordinals(bits_at(src, p)); }
  [[nodiscard]] __device__ bool passes(std::uint64_t ordinal) const { return interval.contains(ordinal) != outside; }

  volume::ConstView src;
  Ordinals<> ordinals;
  Interval interval;
  bool outside;
};

/// Each image has a forest of its own. A pixel's node is its index plus 1, and node 0 marks the areas joined to it.
struct Pixels {
  [[nodiscard]] __device__ Forest forest() const { return {parents + blockIdx.z * (width * height + 1)}; }
  [[nodiscard]] __device__ std::uint32_t node(int x, int y) const { return y * width + x + 1; }

  Test members;
  int width;
  int height;
  bool diagonal;
  bool by_value;
  std::uint32_t* parents;
};

/// A warp has a row, so a pixel's parent starts as the first of its run.
__global__ __launch_bounds__(side* warps) void solve_tiles(const __grid_constant__ Pixels pixels,
                                                           const __grid_constant__ Test marks, bool has_marks) {
  constexpr int rows = side / warps;
  __shared__ std::uint32_t parents[side * side + 1];
  __shared__ std::uint64_t values[side][side];
  __shared__ std::uint32_t members[side];
  const Forest forest{parents};
  const int x = static_cast<int>(threadIdx.x);
  const int left = static_cast<int>(blockIdx.x) * side;
  const int top = static_cast<int>(blockIdx.y) * side;
  const auto y_of = [](int k) { return static_cast<int>(threadIdx.y) * rows + k; };
  const auto exists = [&](int y) { return left + x < pixels.width && top + y < pixels.height; };
  wait_and_make_way();

  std::uint64_t own[rows];
  bool marked[rows];
  bool starts_a_run[rows];
#pragma unroll
  for (int k = 0; k < rows; ++k) {
    const Voxel p{min(left + x, pixels.width - 1), min(top + y_of(k), pixels.height - 1), 0, blockIdx.z};
    own[k] = pixels.members.ordinal_at(p);
    marked[k] = has_marks && marks.passes(marks.ordinal_at(p));
  }
#pragma unroll
  for (int k = 0; k < rows; ++k) {
    const int y = y_of(k);
    const std::uint32_t row = __ballot_sync(whole_warp, exists(y) && pixels.members.passes(own[k]));
    if (!pixels.by_value) own[k] = 0;
    const std::uint32_t joined = row << 1 & __ballot_sync(whole_warp, __shfl_up_sync(whole_warp, own[k], 1) == own[k]);
    starts_a_run[k] = (joined >> x & 1) == 0;
    parents[y * side + x + 1] = y * side + 32 - __clz(static_cast<int>(~joined << (31 - x) >> (31 - x)));
    values[y][x] = own[k];
    if (x == 0) members[y] = row;
  }
  if (x == 0 && threadIdx.y == 0) parents[0] = 0;
  __syncthreads();

#pragma unroll
  for (int k = 0; k < rows; ++k) {
    const int y = y_of(k);
    const std::uint32_t node = y * side + x + 1;
    if ((members[y] >> x & 1) == 0) continue;
    const auto joins = [&](int dx) {
      return y > 0 && x + dx >= 0 && x + dx < side && (members[y - 1] >> (x + dx) & 1) != 0 &&
             values[y - 1][x + dx] == own[k];
    };
    // Of a stretch where two runs touch, the first pixel joins them.
    const bool above = joins(0);
    if (above ? starts_a_run[k] || !joins(-1) : pixels.diagonal && starts_a_run[k] && joins(-1))
      forest.unite(node, node - side - (above ? 0 : 1));
    if (!above && pixels.diagonal && joins(1)) forest.unite(node, node - side + 1);
    if (marked[k]) forest.unite(0, node);
  }
  __syncthreads();

  std::uint32_t* all = pixels.forest().parent;
#pragma unroll
  for (int k = 0; k < rows; ++k) {
    const int y = y_of(k);
    if (!exists(y)) continue;
    const int root = static_cast<int>(forest.root(y * side + x + 1)) - 1;
    all[pixels.node(left + x, top + y)] = (members[y] >> x & 1) == 0 ? no_member
                                          : root < 0                 ? 0
                                                     : pixels.node(left + root % side, top + root / side);
  }
  if (left + x == 0 && top + y_of(0) == 0) all[0] = 0;
}

/// A thread for each pixel of a tile's top row and left column, and each of its three neighbours across that seam.
__global__ void join_seams(const __grid_constant__ Pixels pixels) {
  const bool is_top = threadIdx.z == 0;
  const int along = static_cast<int>(threadIdx.x);
  const int aside = static_cast<int>(threadIdx.y) - 1;
  const int x = static_cast<int>(blockIdx.x) * side + (is_top ? along : 0);
  const int y = static_cast<int>(blockIdx.y) * side + (is_top ? 0 : along);
  const int other_x = x + (is_top ? aside : -1);
  const int other_y = y + (is_top ? -1 : aside);
  const auto exists = [&](unsigned column, unsigned row) { return column < pixels.width && row < pixels.height; };
  wait_and_make_way();

  const Forest forest = pixels.forest();
  std::uint32_t a = no_member;
  std::uint32_t b = no_member;
  if ((aside == 0 || pixels.diagonal) && exists(x, y) && exists(other_x, other_y)) {
    a = forest.parent[pixels.node(x, y)];
    b = forest.parent[pixels.node(other_x, other_y)];
    const Test& members = pixels.members;
    if (pixels.by_value &&
        members.ordinal_at({x, y, 0, blockIdx.z}) != members.ordinal_at({other_x, other_y, 0, blockIdx.z}))
      a = no_member;
  }
  // Neighbouring contacts often join the same two trees.
  const bool is_new = (int{__shfl_up_sync(whole_warp, a, 1) != a} | int{__shfl_up_sync(whole_warp, b, 1) != b}) != 0;
  if (a != no_member && b != no_member && (along == 0 || is_new)) forest.unite(a, b);
}

/// What a pixel gets.
struct Paint {
  volume::View dst;
  bool first_pixels;  ///< Else `colour` if its area is marked, and 0 if not.
  std::uint64_t colour;
};

__global__ void paint_pixels(const __grid_constant__ Pixels pixels, const __grid_constant__ Paint paint) {
  const int x = static_cast<int>(blockIdx.x * blockDim.x + threadIdx.x);
  const int y = static_cast<int>(blockIdx.y * blockDim.y + threadIdx.y);
  wait_for_stream();
  if (x >= pixels.width || y >= pixels.height) return;
  const Forest forest = pixels.forest();
  std::uint32_t root = forest.parent[pixels.node(x, y)];
  if (root != no_member) root = forest.root(root);
  set_bits_at(paint.dst, {x, y, 0, blockIdx.z},
              !paint.first_pixels ? (root == 0 ? paint.colour : 0)
              : root == no_member ? ~std::uint64_t{0}
                                  : root - 1);
}

bool is_plain(const Members& members) { return members.src.front.channels == 1 && !members.channel_ranges; }

}  // namespace

Fit fit_pixels(const Components& job, const Call& call) {
  const auto* choice = std::get_if<Choice>(&job.goal);
  const bool keeps_marked = choice != nullptr && choice->areas == Choice::Areas::touched && is_plain(choice->marks) &&
                            !choice->with_the_rest && choice->backdrop.depth == 0 && choice->dst.front.channels == 1;
  const Lattice& pixels = job.pixels;
  const std::int64_t covered = pixels.blocks(side, side).count() * side * side;
  return fit_if((keeps_marked || std::holds_alternative<FirstPixels>(job.goal)) && is_plain(job.members) &&
                    pixels.depth == 1 && covered > 0 && covered <= 1 << 21,
                covered <= most_pixels_for_a_multiprocessor * call.card().multiprocessors);
}

bool join_pixels(const Components& job, Call& call) {
  const Lattice& all = job.pixels;
  const Pixels pixels{Test(job.members),
                      static_cast<int>(all.width),
                      static_cast<int>(all.height),
                      job.connectivity > 1,
                      job.by_value,
                      call.scratch<std::uint32_t>(all.count() + all.items)};
  const auto* choice = std::get_if<Choice>(&job.goal);
  const auto grid_of = [&](int rows, dim3 threads) {
    return Grid{dim3(ceil_div(all.width, side), ceil_div(all.height, rows), all.items), threads, 0, true};
  };
  launch(call, solve_tiles, grid_of(side, {side, warps}), pixels,
         choice != nullptr ? Test(choice->marks) : pixels.members, choice != nullptr);
  launch(call, join_seams, grid_of(side, {side, 3, 2}), pixels);
  launch(call, paint_pixels, grid_of(warps, {side, warps}), pixels,
         choice != nullptr ? Paint{choice->dst, false, choice->colour[0]}
                           : Paint{std::get<FirstPixels>(job.goal).dst, true, 0});
  return true;
}

}  // namespace tamis::detail::gpu
