#include "cpu/fold.hpp"

#include <algorithm>
#include <bit>
#include <utility>

#include "core/chain.hpp"
#include "cpu/buffer.hpp"
#include "cpu/parallel.hpp"
#include "cpu/simd.hpp"
#include "cpu/strips.hpp"
#include "cpu/transpose.hpp"
#include "cpu/tuning.hpp"

namespace tamis::detail::cpu {
namespace {

using namespace tuning;

bool is_a_lane(std::int64_t bytes) { return bytes <= 8 && std::has_single_bit(static_cast<std::uint64_t>(bytes)); }

/// How many parts of a pixel are transposed apart. The order of the folded channels does not matter, so a pixel that is
/// no lane of a vector can go sample by sample.
int parts_of_a_pixel(const Stencil& stencil) {
  const ConstView& src = stencil.src;
  return stencil.depth == nullptr && stencil.channels == src.channels && !is_a_lane(src.pixel_bytes()) ? src.channels
                                                                                                       : 1;
}

std::int64_t group_size(const Stencil& stencil) {
  const ConstView& src = stencil.src;
  const double padded = static_cast<double>(src.size.width + stencil.window.width) *
                        static_cast<double>(src.size.height + stencil.window.height) * src.pixel_bytes();
  return std::min(images_to_fold(stencil, most_folded_bytes / padded), src.batch);
}

/// The rows of an image's dst whose windows lie between src's top and bottom, in equal bands.
struct Bands {
  /// They start on multiples of the window's height, as the tiles of a float box must.
  Bands(const Stencil& stencil, RowScale rows)
      : scale(rows),
        top(scale.dst * round_up(std::max<std::int64_t>(-stencil.origin.y, 0), stencil.window.height)),
        height(scale.dst * stencil.window.height *
               std::max<std::int64_t>(ceil_div(least_folded_band, stencil.window.height), 8)) {
    const std::int64_t starts = stencil.src.size.height - (stencil.origin.y + stencil.window.height - 1);
    const std::int64_t end = std::min(starts / scale.src * scale.dst, stencil.dst.size.height);
    count = std::max<std::int64_t>(end - top, 0) / height;
  }

  /// Those of one image, as a batch. The images of a source overlap.
  [[nodiscard]] JobImages of(JobImages images, std::int64_t item) const {
    const auto cut = [&](auto& view, std::int64_t first, std::int64_t rows, std::int64_t step) {
      view = view.item(item).crop({0, first, view.size.width, rows}).batched(count, step * view.row_stride);
    };
    const std::int64_t first = scale.in_src(top) + std::exchange(images.stencil.origin.y, 0);
    images.for_each_source([&](ConstView& image, double /*border_value*/) {
      cut(image, first, scale.in_src(height - 1) + images.stencil.window.height, scale.in_src(height));
    });
    images.for_each_like_dst([&](auto& view) { cut(view, top, height, height); });
    return images;
  }

  RowScale scale;
  std::int64_t top;
  std::int64_t height;
  std::int64_t count;
};

std::int64_t band_group_size(const Stencil& stencil, RowScale scale) {
  const Bands bands(stencil, scale);
  return bands.count > 0 ? group_size(bands.of({stencil, {stencil.dst}}, 0).stencil) : 0;
}

bool transposes_in_registers(const Stencil& stencil) {
  return is_a_lane(stencil.src.pixel_bytes() / parts_of_a_pixel(stencil)) && stencil.channels == stencil.src.channels;
}

/// The less there is to start for each row, and the more to move, the shorter the rows must be.
bool repays_folding(const Stencil& stencil, RowScale scale) {
  const std::int64_t samples = stencil.src.size.width * stencil.src.channels;
  if (scale.dst > 1) return samples <= most_samples_to_fold_and_enlarge;
  if (std::max(stencil.window.width, stencil.window.height) <= 5) return samples <= most_samples_to_fold_for_strips;
  return stencil.src.size.width <= most_width_to_fold;
}

/// So few images that they fill no side of a transposition's squares move one sample at a time.
bool repays_group(const Stencil& stencil, std::int64_t images) {
  const bool fills_squares = images * stencil.src.pixel_bytes() / parts_of_a_pixel(stencil) >= transposed_square_bytes;
  return images >= least_folded_group && (fills_squares || stencil.src.size.width <= most_width_to_fold_a_few);
}

/// Room for a group of a batch's images, as the channels of one.
class Folded {
 public:
  Folded(const ConstView& batch, std::int64_t group, int parts)
      : batch_(batch), parts_(parts), memory_(1, group * batch.size.area() * batch.pixel_bytes()) {}

  [[nodiscard]] const ConstView& batch() const { return batch_; }

  /// For a group of `count`.
  [[nodiscard]] View view(std::int64_t count) const {
    return packed_like({nullptr, batch_.type, batch_.size, static_cast<int>(count * batch_.channels)}, memory_[0]);
  }

  [[nodiscard]] View gather(std::int64_t first, std::int64_t count) const {
    const View folded = view(count);
    prefetch(first, count);
    for_each_run([&](std::int64_t y, std::int64_t pixels) {
      transpose({batch_.row(y, first), batch_.batch_stride, folded.row(y), folded.pixel_bytes() / parts_, count,
                 pixels * parts_, batch_.pixel_bytes() / parts_});
    });
    return folded;
  }

  /// To the first `channels` of `batch`, which is the one that this was made for.
  void scatter(const View& batch, std::int64_t first, std::int64_t count, int channels) const {
    const View folded = view(count);
    prefetch(first, count);
    for_each_run([&](std::int64_t y, std::int64_t pixels) {
      transpose({folded.row(y), folded.pixel_bytes() / parts_, batch.row(y, first), batch.batch_stride, pixels * parts_,
                 count, batch.pixel_bytes() / parts_, channels / parts_ * size_of(batch.type)});
    });
  }

 private:
  /// Rows without padding make one run of pixels.
  template <class Visit>
  void for_each_run(Visit visit) const {
    if (batch_.row_stride == batch_.row_bytes()) return visit(0, batch_.size.area());
    for (std::int64_t y = 0; y < batch_.size.height; ++y) visit(y, batch_.size.width);
  }

  /// In the order of memory, which a transposition does not keep.
  void prefetch(std::int64_t first, std::int64_t count) const {
    for (std::int64_t item = first; item < first + count; ++item) {
      for_each_run([&](std::int64_t y, std::int64_t pixels) {
        for (std::int64_t at = 0; at < pixels * batch_.pixel_bytes(); at += cache_line)
          prefetch_line(batch_.row(y, item) + at);
      });
    }
  }

  ConstView batch_;
  int parts_;  // Of a pixel.
  Rows memory_;
};

void fold_batch(const JobImages& images, const Call& call, const RunPart& run_part) {
  const Stencil& stencil = images.stencil;
  const std::int64_t batch = stencil.dst.batch;
  const std::int64_t group = group_size(stencil);
  const double cycles = affordable_cycles(call, static_cast<double>(output_count(stencil)) * stencil.window.width,
                                          bytes_to_fold(images, 1) * static_cast<double>(group));
  const std::int64_t share = group * std::clamp<std::int64_t>(batch / group / (4 * threads_for(call, cycles)), 1,
                                                              16);  // These reuse their memory.
  const Execution execution{.threads = group == batch ? call.execution().threads : 1,
                            .watcher = call.execution().watcher};

  parallel_for(call, ceil_div(batch, share), cycles, [&](std::int64_t index) {
    Call own(call.function(), execution);
    JobImages part = images;
    std::vector<Folded> rooms;
    part.for_each([&](const ConstView& image) { rooms.emplace_back(image, group, parts_of_a_pixel(stencil)); });
    for (std::int64_t first = index * share; first < std::min((index + 1) * share, batch); first += group) {
      const std::int64_t count = std::min(group, batch - first);
      if (first > 0 && count < group && !repays_group(stencil, count))
        return run_part(images.within({{0, 0, stencil.dst.size.width, stencil.dst.size.height}, first, count}), own);
      auto room = rooms.cbegin();
      part.for_each_source([&](ConstView& image, double /*border_value*/) { image = room++->gather(first, count); });
      part.for_each_input([&](ConstView& image) {
        image = is_same_view(room->batch(), stencil.src) ? part.stencil.src : room->gather(first, count);
        ++room;
      });
      auto results = room;
      part.for_each_output([&](View& output) { output = room++->view(count); });
      part.stencil.channels = part.stencil.src.channels;
      run_part(part, own);
      for (const View& output : images.outputs) {
        if (!output.empty()) results++->scatter(output, first, count, stencil.channels);
      }
    }
  });
}

void fold_bands(const JobImages& images, Call& call, const RunPart& run_part, RowScale scale) {
  const Bands bands(images.stencil, scale);
  const View& dst = images.stencil.dst;
  const auto [width, height] = dst.size;
  for (std::int64_t item = 0; item < dst.batch; ++item) fold_batch(bands.of(images, item), call, run_part);
  const std::int64_t bottom = bands.top + bands.count * bands.height;
  for (const Rect rest : {Rect{0, 0, width, bands.top}, Rect{0, bottom, width, height - bottom}}) {
    if (rest.height == 0) continue;
    JobImages part = images.within({rest, 0, dst.batch});
    part.stencil.origin.y = images.stencil.origin.y + scale.in_src(rest.y);
    run_part(part, call);
  }
}

}  // namespace

std::int64_t images_to_fold(const Stencil& stencil, double affordable, std::int64_t least) {
  const ConstView& src = stencil.src;
  const std::int64_t wanted = std::max(
      {least, ceil_div(folded_row_bytes, src.row_bytes()), least_folded_bytes / (src.row_bytes() * src.size.height)});
  const std::int64_t most = std::min(static_cast<std::int64_t>(affordable), round_up(wanted, 16));
  // A folded pixel of an odd number of cache lines keeps a transposition from crowding into a few of the cache's sets.
  const std::int64_t line = std::max<std::int64_t>(cache_line * parts_of_a_pixel(stencil) / src.pixel_bytes(), 1);
  return most < line ? most : ((most / line - 1) | 1) * line;
}

double bytes_to_fold(const JobImages& images, int copies) {
  const Stencil& stencil = images.stencil;
  const std::int64_t row = (stencil.src.size.width + stencil.window.width) * stencil.src.channels * sizeof(double);
  double bytes = static_cast<double>(row) * static_cast<double>(stencil.window.height + 8);
  JobImages(images).for_each([&](const ConstView& image) {
    bytes += static_cast<double>(copies * image.row_bytes()) * static_cast<double>(image.size.height);
  });
  return bytes;
}

Fit fit_folded(const Stencil& stencil, RowScale scale) {
  const ConstView& src = stencil.src;
  const bool narrow =
      src.row_bytes() <= (stencil.depth == nullptr ? most_image_row_bytes_to_fold : most_row_bytes_to_fold) &&
      (transposes_in_registers(stencil) || src.size.width <= most_pixels_to_fold) &&
      (stencil.depth != nullptr || repays_folding(stencil, scale));
  // All of src is gathered, however small a region of it is filtered.
  const bool preferred = narrow && 2 * scale.src * scale.src * stencil.dst.size.area() >= src.size.area();
  if (!worth_a_look(preferred) || !has_simd()) return Fit::unable;
  if (stencil.depth != nullptr) return fit_folded_slices(stencil, preferred);
  const std::int64_t group = std::max(group_size(stencil), band_group_size(stencil, scale));
  return fit_if(group >= 2, preferred && repays_group(stencil, group));
}

bool strips_beat_folding(const Stencil& stencil) {
  const View& dst = stencil.dst;
  const bool is_wide = transposes_in_registers(stencil)
                           ? dst.size.width >= least_width_to_beat_a_quick_fold &&
                                 dst.size.width * dst.channels >= least_samples_to_beat_a_quick_fold &&
                                 dst.row_bytes() >= cache_line
                           : dst.size.width >= least_width_to_beat_a_slow_fold;
  return is_wide && stencil.depth == nullptr && strips_go_side_by_side(dst);
}

void fold(const JobImages& images, Call& call, const RunPart& run_part, RowScale scale) {
  if (images.stencil.depth != nullptr) return fold_slices(images, call, run_part);
  if (band_group_size(images.stencil, scale) > group_size(images.stencil))
    return fold_bands(images, call, run_part, scale);
  fold_batch(images, call, run_part);
}

}  // namespace tamis::detail::cpu
