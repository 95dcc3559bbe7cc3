#include "core/steps/ordinals.hpp"
#include "cuda/bit_plane.cuh"
#include "cuda/early_start.cuh"
#include "cuda/pixel_forest.cuh"

namespace tamis::detail::gpu {
namespace {

constexpr int side = PixelForest::tile_height;
constexpr std::uint32_t no_member = PixelForest::no_member;
constexpr int most_pixels_for_a_multiprocessor = 6'000;

struct Values {
  [[nodiscard]] __device__ std::uint64_t at(int x, int y) const {
    std::uint64_t bits = 0;
    plane.with_column(x, [&](auto sample) { bits = sample(y); });
    return ordinals(bits);
  }

  bool must_be_equal;
  BitPlane plane;
  Ordinals<> ordinals;
};

/// A thread for each pixel of a tile's top row and left column, and each of its three neighbours across that seam.
__global__ void join_seams(const __grid_constant__ PixelForest pixels, const __grid_constant__ Values values) {
  const bool is_top = threadIdx.z == 0;
  const int along = static_cast<int>(threadIdx.x);
  const int aside = static_cast<int>(threadIdx.y) - 1;
  const int x = pixels.left() + (is_top ? along : 0);
  const int y = PixelForest::top() + (is_top ? 0 : along);
  const int other_x = x + (is_top ? aside : -1);
  const int other_y = y + (is_top ? -1 : aside);
  const auto exists = [&](unsigned column, unsigned row) { return column < pixels.width && row < pixels.height; };
  const bool is_a_pair = (aside == 0 || pixels.diagonal) && (!is_top || along < pixels.tile_width) && exists(x, y) &&
                         exists(other_x, other_y);
  const Forest forest = pixels.forest();
  wait_and_make_way();

  std::uint32_t a = no_member;
  std::uint32_t b = no_member;
  if (is_a_pair) {
    a = forest.parent[pixels.node(x, y)];
    b = forest.parent[pixels.node(other_x, other_y)];
    if (values.must_be_equal && values.at(x, y) != values.at(other_x, other_y)) a = no_member;
  }
  // Neighbouring contacts often join the same two trees.
  const bool is_new = (int{__shfl_up_sync(whole_warp, a, 1) != a} | int{__shfl_up_sync(whole_warp, b, 1) != b}) != 0;
  if (a == no_member || b == no_member || (along > 0 && !is_new)) return;
  // Both were roots a moment ago, so to look for theirs first would mostly waste two trips to memory.
  for (int step = 0; step < 2 && a != b; ++step) step_to_unite(forest.parent, a, b);
  if (a != b) forest.unite(a, b);
}

__global__ void paint_pixels(const __grid_constant__ PixelForest pixels, const __grid_constant__ BitPlane dst,
                             bool has_a_colour, std::uint64_t colour) {
  const int x = static_cast<int>(blockIdx.x * blockDim.x + threadIdx.x);
  const int y = static_cast<int>(blockIdx.y * blockDim.y + threadIdx.y);
  const Forest forest = pixels.forest();
  wait_for_stream();
  if (x >= pixels.width || y >= pixels.height) return;
  std::uint32_t root = forest.parent[pixels.node(x, y)];
  if (root != no_member && root != 0) root = forest.root(root);
  dst.with_column(x, [&](auto sample) {
    sample(y) = has_a_colour ? (root == 0 ? colour : 0) : root == no_member ? ~std::uint64_t{0} : root - 1;
  });
}

}  // namespace

Fit PixelForest::fit(Size size, std::int64_t batch, const Call& call) {
  const std::int64_t covered = round_up(size.width, side) * round_up(size.height, side) * batch;
  return fit_if(covered > 0 && covered <= 1 << 21,
                covered <= most_pixels_for_a_multiprocessor * call.card().multiprocessors);
}

PixelForest::PixelForest(const View& dst, int tile_width, bool diagonal, Call& call)
    : parents(call.scratch<std::uint32_t>((dst.size.area() + 1) * dst.batch)),
      width(static_cast<int>(dst.size.width)),
      height(static_cast<int>(dst.size.height)),
      tile_width(tile_width),
      diagonal(diagonal) {}

Grid PixelForest::tiles(const View& dst) const {
  return {dim3(ceil_div(width, tile_width), ceil_div(height, side), dst.batch), {32, warps}, 0, true};
}

void PixelForest::finish(const Call& call, const View& dst, std::optional<std::uint64_t> colour,
                         const ConstView& values) const {
  launch(call, join_seams, {tiles(dst).blocks, {32, 3, 2}, 0, true}, *this,
         Values{!values.empty(), BitPlane(values), Ordinals(values.type)});
  launch(call, paint_pixels, {dim3(ceil_div(width, 32), ceil_div(height, 16), dst.batch), {32, 16}, 0, true}, *this,
         BitPlane(dst), colour.has_value(), colour.value_or(0));
}

}  // namespace tamis::detail::gpu
