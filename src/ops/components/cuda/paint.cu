// From runs back to samples. A thread writes one vector of them. Limited by memory.
#include "cuda/lanes.cuh"
#include "ops/components/cuda/stages.cuh"

namespace tamis::detail::gpu {
namespace {

template <class Word>
struct alignas(16) Vector {
  static constexpr int length = 16 / sizeof(Word);

  /// Both move `count` samples.
  __device__ void load(const Word* from, int count) {
    if (is_whole(from, count)) return static_cast<void>(*this = bits_as<Vector>(*reinterpret_cast<const uint4*>(from)));
#pragma unroll
    for (int k = 0; k < length; ++k) samples[k] = k < count ? from[k] : 0;
  }
  __device__ void store(Word* to, int count) const {
    if (is_whole(to, count)) return static_cast<void>(*reinterpret_cast<uint4*>(to) = bits_as<uint4>(*this));
#pragma unroll
    for (int k = 0; k < length; ++k) {
      if (k < count) to[k] = samples[k];
    }
  }
  static __device__ bool is_whole(const Word* place, int count) {
    return count == length && reinterpret_cast<std::uintptr_t>(place) % 16 == 0;
  }

  Word samples[length];
};

/// Calls `paint(first pixel, count)` for each vector's worth of pixels.
template <class Word, class Paint>
void for_each_vector(Processor& processor, const Lattice& pixels, Paint paint) {
  processor.each(pixels.blocks(Vector<Word>::length), [=, width = pixels.width] __device__(Voxel p, std::int64_t) {
    p.x *= Vector<Word>::length;
    paint(p, static_cast<int>(min(width - p.x, std::int64_t{Vector<Word>::length})));
  });
}

/// A bit for each run that is a root, and how many come before each 32.
struct Roots {
  [[nodiscard]] __device__ std::uint32_t up_to(std::uint32_t run) const {
    return earlier[run / 32] + __popc(bits[run / 32] << (31 - run % 32));
  }
  [[nodiscard]] __device__ std::uint32_t before_item(const Runs& runs, std::int64_t item) const {
    return item == 0 ? 0 : up_to(runs.before[item * runs.words.per_item()]);
  }

  std::uint32_t* bits;
  std::uint32_t* earlier;
};

__global__ void find_roots(const std::uint32_t* parent, const std::uint32_t* last, Roots roots, std::int64_t groups) {
  const std::int64_t end = *last + std::int64_t{1};
#pragma unroll 4
  for (std::int64_t run = first_index(); run < round_up(end, 32); run += index_step()) {
    const unsigned bits = __ballot_sync(whole_warp, run > 0 && run < end && __ldg(parent + run) == run);
    if (run % 32 == 0) roots.bits[run / 32] = bits, roots.earlier[run / 32] = __popc(bits);
  }
  for (std::int64_t group = ceil_div(end, 32) + first_index(); group < groups; group += index_step())
    roots.earlier[group] = 0;
}

/// The pixels from `p` on: `label_of(its run's tag)` for a member, and otherwise `rest`.
template <class Word, class LabelOf>
__device__ Vector<Word> labels_at(const Runs& runs, Voxel p, const std::uint32_t* tags, Word rest, LabelOf label_of) {
  const std::int64_t word = runs.word_of(p);
  const int bit = static_cast<int>(p.x & 63);
  const auto set = static_cast<std::uint32_t>(runs.set[word] >> bit);
  const auto starts = static_cast<std::uint32_t>(runs.starts[word] >> bit);
  const std::uint32_t* tag = tags + runs.run_at(word, bit);
  Vector<Word> labels;
#pragma unroll
  for (int k = 0; k < labels.length; ++k) {
    if (k > 0) tag += starts >> k & 1;
    labels.samples[k] = (set >> k & 1) != 0 ? label_of(__ldg(tag)) : rest;
  }
  return labels;
}

template <class Word>
struct PaintFromTable {
  __device__ void operator()(Voxel p, int count) const {
    const auto label_of = [&](std::uint32_t parent) { return __ldg(table + parent); };
    labels_at<Word>(runs, p, runs.parent, std::numeric_limits<Word>::max(), label_of)
        .store(pixel_at<Word>(dst, p), count);
  }

  Runs runs;
  const std::uint32_t* table;
  volume::View dst;
};

template <class Word>
struct PaintLabels {
  __device__ void operator()(Voxel p, int count) const {
    const std::uint32_t earlier = roots.before_item(runs, p.item);
    const auto label_of = [&](std::uint32_t tag) { return min(tag - earlier, most); };
    labels_at<Word>(runs, p, tags, 0, label_of).store(pixel_at<Word>(dst, p), count);
  }

  Runs runs;
  Roots roots;
  const std::uint32_t* tags;  ///< Each run's label, counted through the whole batch.
  volume::View dst;
  std::uint32_t most;
};

template <class Word>
struct PaintChosen {
  __device__ void operator()(Voxel p, int count) const {
    const auto chosen = static_cast<std::uint32_t>(plane[runs.word_of(p)] >> (p.x & 63));
    const Word* in = choice.backdrop.depth > 0 ? pixel_at<Word>(choice.backdrop, p) : nullptr;
    Word* out = pixel_at<Word>(choice.dst, p);
    if (const int channels = choice.dst.front.channels; channels > 1) {
      for (std::int64_t k = 0, i = 0; k < count; ++k) {
        for (int c = 0; c < channels; ++c, ++i) out[i] = chosen >> k & 1 ? choice.colour[min(c, 3)] : in[i];
      }
      return;
    }
    Vector<Word> vector{};
    if (in != nullptr) vector.load(in, count);
#pragma unroll
    for (int k = 0; k < vector.length; ++k) {
      if ((chosen >> k & 1) != 0) vector.samples[k] = choice.colour[0];
    }
    vector.store(out, count);
  }

  Runs runs;
  const std::uint64_t* plane;
  Choice choice;
};

}  // namespace

void write_labels(Processor& processor, const Runs& runs, const Labels& goal) {
  Call& call = processor.call;
  const std::int64_t groups = ceil_div(runs.room, 32);
  const Roots roots{call.scratch<std::uint32_t>(groups), call.scratch<std::uint32_t>(groups)};
  auto* tags = call.scratch<std::uint32_t>(runs.room);
  const std::int64_t threads = std::min(runs.room, std::int64_t{2048} * call.card().multiprocessors);
  launch(call, find_roots, grid_over(call, threads), runs.parent, runs.last(), roots, groups);
  processor.sum_before(roots.earlier, groups);
  processor.each_up_to(runs.last(),
                       [=] __device__(std::int64_t run) { tags[run] = roots.up_to(runs.forest().root(run)); });
  processor.each(goal.count.empty() ? 0 : runs.words.items, [=] __device__(std::int64_t item) {
    Cell{goal.count, {.item = item}}.set_whole(roots.before_item(runs, item + 1) - roots.before_item(runs, item));
  });
  dispatch_size(goal.labels.front.type, [&]<class Word>() {
    for_each_vector<Word>(processor, runs.pixels, PaintLabels<Word>{runs, roots, tags, goal.labels, goal.most()});
  });
}

void look_up(Processor& processor, const Runs& runs, const std::uint32_t* table, const volume::View& dst) {
  dispatch_size(dst.front.type, [&]<class Word>() {
    for_each_vector<Word>(processor, runs.pixels, PaintFromTable<Word>{runs, table, dst});
  });
}

void paint(Processor& processor, const Runs& runs, const std::uint64_t* plane, const Choice& choice) {
  dispatch_size(choice.dst.front.type, [&]<class Word>() {
    for_each_vector<Word>(processor, runs.pixels, PaintChosen<Word>{runs, plane, choice});
  });
}

}  // namespace tamis::detail::gpu
