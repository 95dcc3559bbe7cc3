// `folded` for a window that spans slices. A run of slices, with its border along z, becomes the channels of one image.
// The window's slice k is then that image moved by k slices, so the last few channels of each pixel are thrown away.
#include <algorithm>

#include "core/chain.hpp"
#include "core/depth.hpp"
#include "cpu/buffer.hpp"
#include "cpu/copy.hpp"
#include "cpu/fold.hpp"
#include "cpu/parallel.hpp"
#include "cpu/transpose.hpp"
#include "cpu/tuning.hpp"

namespace tamis::detail::cpu {
namespace {

/// The slices that a job's windows cover, one volume after another. The window of an output starts at its own place.
struct Places {
  explicit Places(const Stencil& stencil)
      : depth(*stencil.depth),
        spare(depth.window - 1),
        per_volume(depth.dst_slices + spare),
        count(stencil.dst.batch / depth.dst_slices * per_volume),
        at_once(std::min(
            images_to_fold(stencil, tuning::most_folded_volume_bytes / bytes_to_fold({stencil, {stencil.dst}}, 2),
                           4 * spare),
            count)) {}

  /// How many times `at_once` places are taken. They overlap by the spare ones.
  [[nodiscard]] std::int64_t groups() const { return ceil_div(count - spare, at_once - spare); }

  /// The image of dst at a place; -1 between two volumes.
  [[nodiscard]] std::int64_t item_at(std::int64_t place) const {
    const std::int64_t slice = place % per_volume;
    return slice < depth.dst_slices ? place / per_volume * depth.dst_slices + slice : -1;
  }

  /// The first row of src at a place; null if the border has none.
  [[nodiscard]] const std::byte* source_at(std::int64_t place, const Stencil& stencil) const {
    return Depth::Slices(depth, stencil, place / per_volume * depth.dst_slices)[static_cast<int>(place % per_volume)];
  }

  const Depth& depth;
  std::int64_t spare;
  std::int64_t per_volume;
  std::int64_t count;
  std::int64_t at_once;
};

/// Room for some slices of an image, end to end and as the channels of one.
class Slab {
 public:
  Slab(const ConstView& image, std::int64_t most)
      : image_(image),
        bytes_(image.size.area() * image.pixel_bytes()),
        memory_(2, most * (bytes_ + image.pixel_bytes())) {}

  [[nodiscard]] View view(std::int64_t count) const {
    return packed_like({nullptr, image_.type, image_.size, static_cast<int>(count * image_.channels)}, memory_[1]);
  }

  /// `slice_at(i)` is the first row of each, or null for one whose samples are all `value`.
  template <class SliceAt>
  [[nodiscard]] View gather(std::int64_t count, double value, SliceAt slice_at) const {
    for (std::int64_t i = 0; i < count; ++i) {
      std::byte* out = memory_[0] + i * bytes_;
      if (const std::byte* slice = slice_at(i)) {
        for_each_run([&](std::ptrdiff_t at, std::int64_t packed, std::int64_t bytes) {
          copy_bytes(slice + at, out + packed, bytes);
        });
        continue;
      }
      dispatch(image_.type,
               [&]<class T>() { std::fill_n(reinterpret_cast<T*>(out), bytes_ / sizeof(T), to_sample<T>(value)); });
    }
    transpose({memory_[0], bytes_, memory_[1], count * pixel(), count, image_.size.area(), pixel()});
    return view(count);
  }

  /// To the first `channels` of each slice for which `slice_at` is not null.
  template <class SliceAt>
  void scatter(std::int64_t count, int channels, SliceAt slice_at) const {
    transpose({memory_[1], count * pixel(), memory_[0], bytes_, image_.size.area(), count, pixel()});
    for (std::int64_t i = 0; i < count; ++i) {
      std::byte* slice = slice_at(i);
      if (slice == nullptr) continue;
      for_each_run([&](std::ptrdiff_t at, std::int64_t packed, std::int64_t bytes) {
        const std::byte* in = memory_[0] + i * bytes_ + packed;
        if (channels == image_.channels) return copy_bytes(in, slice + at, bytes);
        copy_leading(in, slice + at, bytes / pixel(), pixel(), std::int64_t{channels} * size_of(image_.type));
      });
    }
  }

 private:
  [[nodiscard]] std::int64_t pixel() const { return image_.pixel_bytes(); }

  /// With a run's place in a slice, its place without padding, and its length.
  template <class Visit>
  void for_each_run(Visit visit) const {
    if (image_.row_stride == image_.row_bytes()) return visit(0, 0, bytes_);
    for (std::int64_t y = 0; y < image_.size.height; ++y)
      visit(y * image_.row_stride, y * image_.row_bytes(), image_.row_bytes());
  }

  ConstView image_;
  std::int64_t bytes_;
  Rows memory_;
};

/// Filters the outputs whose windows lie within `count` places from `first` on. `slabs` has one for each image.
void fold_places(const JobImages& images, std::int64_t first, std::int64_t count, std::span<const Slab> slabs,
                 Call& call, const RunPart& run_part) {
  const Stencil& stencil = images.stencil;
  const Places places(stencil);
  const auto slices_of = [&](const auto& image) {
    return [&](std::int64_t i) {
      const std::int64_t item = i < count - places.spare ? places.item_at(first + i) : -1;
      return item < 0 ? nullptr : image.row(0, item);
    };
  };
  const Depth depth{.window = places.depth.window,
                    .border_y = places.depth.border_y,
                    .border_z = places.depth.border_z,
                    .src_slices = places.depth.window,
                    .src_slice_stride = stencil.src.pixel_bytes()};
  JobImages part = images;
  auto slab = slabs.begin();
  part.stencil.src =
      slab++->gather(count, stencil.border_value, [&](std::int64_t i) { return places.source_at(first + i, stencil); });
  part.for_each_input([&](ConstView& image) { image = slab++->gather(count, 0, slices_of(image)); });
  auto results = slab;
  part.for_each_output([&](View& output) { output = slab++->view(count); });
  part.stencil.channels = part.stencil.src.channels;
  part.stencil.depth = &depth;
  run_part(part, call);
  for (const View& output : images.outputs) {
    if (!output.empty()) results++->scatter(count, stencil.channels, slices_of(output));
  }
}

}  // namespace

Fit fit_folded_slices(const Stencil& stencil, bool is_narrow) {
  const Places places(stencil);
  const std::int64_t used = places.at_once - places.spare;
  if (used < 1 || places.depth.border_z == Border::ignore) return Fit::unable;
  // Both costs are relative to that of long rows. Pixels of less than a cache line are slow to transpose.
  const double waste = static_cast<double>(places.count + (places.groups() - 1) * places.spare) / stencil.dst.batch;
  const double folded_cost = waste * (places.at_once * stencil.src.pixel_bytes() < cache_line ? 1.5 : 1.1);
  const double plain_cost = 1 + tuning::row_start_in_bytes / stencil.src.row_bytes();
  return fit_if(true, is_narrow && used >= tuning::least_folded_group && folded_cost < plain_cost);
}

void fold_slices(const JobImages& images, Call& call, const RunPart& run_part) {
  const Places places(images.stencil);
  const std::int64_t step = places.at_once - places.spare;
  const std::int64_t groups = places.groups();
  const double cycles =
      affordable_cycles(call, static_cast<double>(output_count(images.stencil)) * images.stencil.window.height,
                        bytes_to_fold(images, 2) * static_cast<double>(places.at_once));
  const int threads = threads_for(call, cycles);
  const std::int64_t share = std::clamp<std::int64_t>(groups / (4 * threads - 3), 1, 16);  // These reuse their memory.
  const Execution execution{.threads = static_cast<int>(std::max<std::int64_t>(threads / groups, 1)),
                            .watcher = call.execution().watcher};
  parallel_for(call, ceil_div(groups, share), cycles, [&](std::int64_t index) {
    Call own(call.function(), execution);
    std::vector<Slab> slabs;
    JobImages(images).for_each([&](const ConstView& image) { slabs.emplace_back(image, places.at_once); });
    for (std::int64_t group = index * share; group < std::min((index + 1) * share, groups); ++group)
      fold_places(images, group * step, std::min(places.at_once, places.count - group * step), slabs, own, run_part);
  });
}

}  // namespace tamis::detail::cpu
