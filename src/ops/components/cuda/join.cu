// Joins runs in two kernels. A block first solves a tile in a forest of its own in shared memory, with a thread for
// each word, and gives each run its root there as its parent. Only the seams between tiles then meet in the whole
// forest.
#include <bit>

#include "cuda/block.cuh"
#include "ops/components/cuda/stages.cuh"

namespace tamis::detail::gpu {
namespace {

constexpr int tile_words = 256;  ///< Or half as many by value, where a word may have twice the runs.

/// The bits of a word that one of the 2^`split` threads which share it takes.
__device__ std::uint64_t part_of_word(unsigned thread, int split) {
  const int bits = 64 >> split;
  return ~std::uint64_t{0} >> (64 - bits) << (bits * thread % 64);
}

/// Its slices are counted through the whole batch, so that small images share a tile.
struct WordTiles {
  explicit WordTiles(const Contacts& contacts) {
    const Lattice& words = contacts.runs.words;
    const auto fitting = [](std::int64_t side, int most) {
      return static_cast<int>(std::bit_ceil(static_cast<unsigned>(std::min<std::int64_t>(side, most))));
    };
    const int runs_in_a_word = contacts.values.view.depth > 0 ? 64 : 32;
    const int in_all = tile_words * 32 / runs_in_a_word;
    const int all_rows = fitting(words.height, in_all) * fitting(words.depth * words.items, in_all);
    width = fitting(words.width, std::max(words.depth > 1 ? 2 : 4, in_all / all_rows));
    height = fitting(words.height, in_all / width / fitting(words.depth, 8));
    depth = in_all / width / height;
    nodes_in_a_row = width * runs_in_a_word + 1;
    all = Lattice{words.width, words.height, words.depth * words.items, 1}.blocks(width, height, depth);
  }

  /// Whether a word and one in an earlier row are in the same tile.
  [[nodiscard]] __device__ bool hold_both(std::int64_t y, std::int64_t slice, Contacts::Row row) const {
    return static_cast<unsigned>((y & (height - 1)) + row.dy) < static_cast<unsigned>(height) &&
           (slice & (depth - 1)) + row.dz >= 0;
  }

  /// A run that comes into a tile from the left has its parent from another, so its root in this one waits here.
  [[nodiscard]] __device__ std::uint32_t& link(std::int64_t row, std::int64_t column) const {
    return links[row * (all.width - 1) + column - 1];
  }

  int width;  ///< In words. All three are powers of two.
  int height;
  int depth;
  int nodes_in_a_row;  ///< The first stands for the last run that starts before the tile.
  Lattice all;
  std::uint32_t* links = nullptr;
};

/// Crowded words take long, so if they are `Shared`, 2^`split` threads take a part of each.
template <bool Shared>
__global__ __launch_bounds__(Shared ? 1024
                                    : tile_words) void join_within_tiles(const __grid_constant__ Contacts contacts,
                                                                         const __grid_constant__ WordTiles tiles,
                                                                         const __grid_constant__ Places places,
                                                                         int split) {
  auto* first_runs = shared_at<std::uint32_t>(0);  // For each row of the tile, the run of its first node.
  auto* node_counts = first_runs + tile_words;
  const Runs& runs = contacts.runs;
  const Forest forest{node_counts + tile_words};
  if (!Shared) split = 0;
  const int thread = static_cast<int>(threadIdx.x) >> split;
  const unsigned along_row = threadIdx.x & ((tiles.width << split) - 1);
  const int row = small_quotient(thread, tiles.width);
  const bool leads = along_row == 0;
  const auto node_of = [&](int in_row, std::uint32_t run) {
    return in_row * tiles.nodes_in_a_row + (run - first_runs[in_row]);
  };
  const auto run_of = [&](std::uint32_t node) {
    const int in_row = small_quotient(static_cast<int>(node), tiles.nodes_in_a_row);
    return first_runs[in_row] + (node - in_row * tiles.nodes_in_a_row);
  };
  // A row's own threads take turns along it, so that their writes fall together.
  const auto for_each_node = [&](auto visit) {
#pragma unroll 1
    for (unsigned i = along_row; i < node_counts[row]; i += tiles.width << split)
      visit(row * tiles.nodes_in_a_row + i, i);
  };
  if (first_index() == 0) runs.parent[0] = 0;

  for (std::int64_t index = blockIdx.x; index < places.count(); index += gridDim.x) {
    const Voxel tile = places.voxel(index);
    const std::int64_t x = tile.x * tiles.width + (thread & (tiles.width - 1));
    const std::int64_t y = tile.y * tiles.height + (row & (tiles.height - 1));
    const std::int64_t slice = tile.z * tiles.depth + small_quotient(row, tiles.height);
    const bool exists = x < runs.words.width && y < runs.words.height && slice < runs.words.depth * runs.words.items;
    const std::int64_t word = (slice * runs.words.height + y) * runs.words.width + x;
    if (leads) {
      first_runs[row] = exists ? runs.before[word] : 0;
      node_counts[row] =
          exists ? runs.before[word + min(runs.words.width - x, std::int64_t{tiles.width})] - first_runs[row] + 1 : 0;
    }
    __syncthreads();
    for_each_node([&](std::uint32_t node, unsigned) { forest.parent[node] = node; });
    __syncthreads();

    const auto item = static_cast<std::uint32_t>(slice) / static_cast<std::uint32_t>(runs.words.depth);
    const auto for_each_contact = [&](auto visit) {
      const auto visit_nodes = [&](Contacts::Row other, std::uint32_t a, std::uint32_t b) {
        visit(node_of(row, a), node_of(row + other.dy + other.dz * tiles.height, b));
      };
      const auto is_here = [&](Contacts::Row other) { return tiles.hold_both(y, slice, other); };
      if (exists)
        contacts({x, y, slice - item * runs.words.depth, item}, word, visit_nodes, is_here,
                 part_of_word(threadIdx.x, split));
      __syncthreads();
    };
    // Each run hangs under the first that it touches, with no search. Once flat, those trees have settled most
    // contacts.
    for_each_contact([&](std::uint32_t a, std::uint32_t b) { atomic::lower(forest.parent[a], b); });
    for_each_node([&](std::uint32_t node, unsigned) { atomic::lower(forest.parent[node], forest.root(node)); });
    __syncthreads();
    for_each_contact([&](std::uint32_t a, std::uint32_t b) {
      if (atomic::glance(forest.parent[a]) != atomic::glance(forest.parent[b])) forest.unite(a, b);
    });

    for_each_node([&](std::uint32_t node, unsigned i) {
      const std::uint32_t root = run_of(forest.root(node));
      if (i > 0)
        runs.parent[first_runs[row] + i] = root;
      else if (tile.x > 0)
        tiles.link(slice * runs.words.height + y, tile.x) = root;
    });
    __syncthreads();
  }
}

/// A step on words, each of which 2^`split` threads share.
struct JoinSeams {
  __device__ void operator()(Voxel at, std::int64_t index) const {
    const Runs& runs = contacts.runs;
    const std::int64_t word = index >> split;
    const int piece = at.x & ((1 << split) - 1);
    at.x >>= split;
    const std::int64_t slice = at.item * runs.words.depth + at.z;
    if (piece == 0 && at.x > 0 && (at.x & (tiles.width - 1)) == 0) {
      const std::uint32_t root = tiles.link(slice * runs.words.height + at.y, at.x >> (__ffs(tiles.width) - 1));
      if (root != runs.before[word]) runs.forest().unite(root, runs.before[word]);
    }
    // Neighbouring contacts often join the same two trees.
    std::uint32_t last[2] = {};
    const auto unite = [&](Contacts::Row, std::uint32_t a, std::uint32_t b) {
      a = atomic::glance(runs.parent[a]), b = atomic::glance(runs.parent[b]);
      if (a != last[0] || b != last[1]) runs.forest().unite(last[0] = a, last[1] = b);
    };
    const auto is_beyond = [&](Contacts::Row other) { return !tiles.hold_both(at.y, slice, other); };
    contacts(at, word, unite, is_beyond, part_of_word(piece, split));
  }

  Contacts contacts;
  WordTiles tiles;
  int split;
};

/// A step on each 16 pixels, which fills in `Contacts::equal`.
template <class Word>
struct CompareRows {
  __device__ void operator()(Voxel p, std::int64_t piece) const {
    p.x *= 16;
    const auto count = static_cast<int>(min(src.front.size.width - p.x, std::int64_t{16}));
    unsigned bits[3] = {};
    if (p.y > 0 && count > 0) {
      const Word* own = pixel_at<Word>(src, p);
      const Word* above = pixel_at<Word>(src, p.moved(0, -1));
      Word left[2] = {ordinals(own[p.x > 0 ? -1 : 0]), ordinals(above[p.x > 0 ? -1 : 0])};
#pragma unroll
      for (int k = 0; k < 16; ++k) {
        const Word here[2] = {ordinals(own[k < count ? k : 0]), ordinals(above[k < count ? k : 0])};
        bits[0] |= here[0] == here[1] ? 1U << k : 0;
        bits[1] |= left[0] == here[1] ? 1U << k : 0;
        bits[2] |= here[0] == left[1] ? 1U << k : 0;
        left[0] = here[0], left[1] = here[1];
      }
    }
#pragma unroll
    for (int i = 0; i < 3; ++i) reinterpret_cast<std::uint16_t*>(equal + piece / 4 * 3 + i)[piece % 4] = bits[i];
  }

  volume::ConstView src;
  Ordinals<Word> ordinals;
  std::uint64_t* equal;
};

/// A photograph has a run at nearly every pixel, and few of those that touch are equal.
const std::uint64_t* compare_rows(Processor& processor, const Contacts& contacts) {
  const volume::ConstView& src = contacts.values.view;
  Lattice pieces = contacts.runs.words;
  auto* equal = processor.call.scratch<std::uint64_t>(3 * pieces.count());
  pieces.width *= 4;
  dispatch_size(src.front.type, [&]<class Word>() {
    processor.each(pieces, CompareRows<Word>{src, Ordinals<Word>(src.front.type), equal});
  });
  return equal;
}

}  // namespace

void join_in_tiles(Processor& processor, const Contacts& given) {
  Call& call = processor.call;
  const Call::ScratchScope scope(call);
  Contacts contacts = given;
  const Lattice& words = contacts.runs.words;
  const bool by_value = contacts.values.view.depth > 0;
  if (by_value && words.depth == 1) contacts.equal = compare_rows(processor, contacts);
  WordTiles tiles(contacts);
  tiles.links = call.scratch<std::uint32_t>(words.height * words.depth * words.items *
                                            std::max<std::int64_t>(tiles.all.width - 1, 0));
  // A few tiles leave the card idle, and their time is that of the most crowded word.
  const bool few = tiles.all.count() <= 2 * call.card().multiprocessors;
  const int sharing = few ? (by_value ? 3 : 2) : by_value ? 1 : 0;
  const int threads = tiles.width * tiles.height * tiles.depth << sharing;
  Grid grid = grid_over(call, threads * tiles.all.count(), threads);
  grid.shared_bytes =
      static_cast<int>((2 * tile_words + tiles.height * tiles.depth * tiles.nodes_in_a_row) * sizeof(std::uint32_t));
  launch(call, sharing > 0 ? join_within_tiles<true> : join_within_tiles<false>, grid, contacts, tiles,
         Places(tiles.all), sharing);
  // An image has too few seams to keep the card busy with a thread for each word.
  const int split = few ? 4 : words.depth > 1 ? 0 : 2;
  Lattice pieces = words;
  pieces.width <<= split;
  processor.each(pieces, JoinSeams{contacts, tiles, split});
}

}  // namespace tamis::detail::gpu
