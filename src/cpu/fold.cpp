#include "cpu/fold.hpp"

#include <algorithm>
#include <bit>

#include "core/chain.hpp"
#include "cpu/buffer.hpp"
#include "cpu/parallel.hpp"
#include "cpu/simd.hpp"
#include "cpu/transpose.hpp"
#include "cpu/tuning.hpp"

namespace tamis::detail::cpu {
namespace {

using namespace tuning;

/// How many images of the batch to fold into one; 1 or 0 if they are too large.
std::int64_t group_size(const Stencil& stencil) {
  const ConstView& src = stencil.src;
  const double padded = static_cast<double>(src.size.width + stencil.window.width) *
                        static_cast<double>(src.size.height + stencil.window.height) * src.pixel_bytes();
  const auto affordable = static_cast<std::int64_t>(most_folded_bytes / padded);
  const std::int64_t most = std::min(affordable, round_up(ceil_div(folded_row_bytes, src.row_bytes()), 16));
  // A folded pixel of an odd number of cache lines keeps a transposition from crowding into a few of the cache's sets.
  const std::int64_t line = std::max<std::int64_t>(cache_line / src.pixel_bytes(), 1);
  return std::min(most < line ? most : ((most / line - 1) | 1) * line, src.batch);
}

/// The rows of an image's dst whose windows lie between src's top and bottom, in equal bands.
struct Bands {
  /// They start on multiples of the window's height, as the tiles of a float box must.
  explicit Bands(const Stencil& stencil)
      : top(round_up(std::max<std::int64_t>(-stencil.origin.y, 0), stencil.window.height)),
        height(stencil.window.height * std::max<std::int64_t>(ceil_div(least_folded_band, stencil.window.height), 8)) {
    const std::int64_t end = stencil.src.size.height - (stencil.origin.y + stencil.window.height - 1);
    count = std::max<std::int64_t>(std::min(end, stencil.dst.size.height) - top, 0) / height;
  }

  /// Those of one image of a view that has dst's shape, or is empty, as a batch.
  template <class Void>
  [[nodiscard]] BasicView<Void> of(const BasicView<Void>& view, std::int64_t item) const {
    return view.empty()
               ? view
               : view.item(item).crop({0, top, view.size.width, height}).batched(count, height * view.row_stride);
  }

  /// The images of its src overlap.
  [[nodiscard]] Stencil of(Stencil stencil, std::int64_t item) const {
    const Rect first{0, top + stencil.origin.y, stencil.src.size.width, height + stencil.window.height - 1};
    stencil.src = stencil.src.item(item).crop(first).batched(count, height * stencil.src.row_stride);
    stencil.dst = of(stencil.dst, item);
    stencil.epilogue.other = of(stencil.epilogue.other, item);
    stencil.origin.y = 0;
    return stencil;
  }

  std::int64_t top;
  std::int64_t height;
  std::int64_t count;
};

std::int64_t band_group_size(const Stencil& stencil) {
  const Bands bands(stencil);
  return bands.count > 0 ? group_size(bands.of(stencil, 0)) : 0;
}

/// Room for a group of a batch's images, as the channels of one.
class Folded {
 public:
  Folded(const ConstView& batch, std::int64_t group)
      : batch_(batch), memory_(batch.empty() ? 0 : 1, group * batch.size.area() * batch.pixel_bytes()) {}

  /// For a group of `count`. Empty if the batch is.
  [[nodiscard]] View view(std::int64_t count) const {
    if (batch_.empty()) return {};
    return packed_like({nullptr, batch_.type, batch_.size, static_cast<int>(count * batch_.channels)}, memory_[0]);
  }

  [[nodiscard]] View gather(std::int64_t first, std::int64_t count) const {
    const View folded = view(count);
    for_each_run([&](std::int64_t y, std::int64_t pixels) {
      transpose({batch_.row(y, first), batch_.batch_stride, folded.row(y), folded.pixel_bytes(), count, pixels,
                 batch_.pixel_bytes()});
    });
    return folded;
  }

  /// To the first `channels` of `batch`, which is the one that this was made for.
  void scatter(const View& batch, std::int64_t first, std::int64_t count, int channels) const {
    const View folded = view(count);
    for_each_run([&](std::int64_t y, std::int64_t pixels) {
      transpose({folded.row(y), folded.pixel_bytes(), batch.row(y, first), batch.batch_stride, pixels, count,
                 batch.pixel_bytes(), channels * size_of(batch.type)});
    });
  }

 private:
  /// Rows without padding make one run of pixels.
  template <class Visit>
  void for_each_run(Visit visit) const {
    if (batch_.empty()) return;
    if (batch_.row_stride == batch_.row_bytes()) return visit(0, batch_.size.area());
    for (std::int64_t y = 0; y < batch_.size.height; ++y) visit(y, batch_.size.width);
  }

  ConstView batch_;
  Rows memory_;
};

void fold_batch(const Stencil& stencil, std::span<const View> outputs, const Call& call, const RunPart& run_part) {
  const std::int64_t batch = stencil.dst.batch;
  const std::int64_t group = group_size(stencil);
  const std::int64_t share = group * std::clamp<std::int64_t>(batch / group / 32, 1, 16);  // These reuse their memory.
  const Execution execution{.threads = group == batch ? call.execution().threads : 1};
  const double cycles = static_cast<double>(output_count(stencil)) * stencil.window.width;

  parallel_for(call, ceil_div(batch, share), cycles, [&](std::int64_t index) {
    Call own(call.function(), execution);
    const Folded src(stencil.src, group);
    const Folded other(stencil.epilogue.other, group);
    std::vector<Folded> results;
    results.reserve(outputs.size());
    for (const View& output : outputs) results.emplace_back(output, group);
    std::vector<View> views(outputs.size());
    for (std::int64_t first = index * share; first < std::min((index + 1) * share, batch); first += group) {
      const std::int64_t count = std::min(group, batch - first);
      Stencil part = stencil;
      part.src = src.gather(first, count);
      part.epilogue.other = other.gather(first, count);
      part.channels = part.src.channels;
      for (std::size_t i = 0; i < outputs.size(); ++i) {
        views[i] = results[i].view(count);
        if (outputs[i].data == stencil.dst.data) part.dst = views[i];
      }
      run_part(part, views, own);
      for (std::size_t i = 0; i < outputs.size(); ++i) results[i].scatter(outputs[i], first, count, stencil.channels);
    }
  });
}

void fold_bands(const Stencil& stencil, std::span<const View> outputs, Call& call, const RunPart& run_part) {
  const Bands bands(stencil);
  const auto [width, height] = stencil.dst.size;
  std::vector<View> parts(outputs.size());
  for (std::int64_t item = 0; item < stencil.dst.batch; ++item) {
    std::ranges::transform(outputs, parts.begin(), [&](const View& output) { return bands.of(output, item); });
    fold_batch(bands.of(stencil, item), parts, call, run_part);
  }
  const std::int64_t bottom = bands.top + bands.count * bands.height;
  for (const Rect rest : {Rect{0, 0, width, bands.top}, Rect{0, bottom, width, height - bottom}}) {
    const Band band{rest, 0, stencil.dst.batch};
    std::ranges::transform(outputs, parts.begin(), [&](const View& output) { return band.of(output); });
    if (rest.height > 0) run_part(band.of(stencil), parts, call);
  }
}

}  // namespace

Fit fit_folded(const Stencil& stencil) {
  const ConstView& src = stencil.src;
  const auto pixel = static_cast<std::size_t>(src.pixel_bytes());
  const bool in_registers = std::has_single_bit(pixel) && pixel <= 8 && stencil.channels == src.channels;
  const bool narrow =
      src.row_bytes() <= most_row_bytes_to_fold && (in_registers || src.size.width <= most_pixels_to_fold);
  // All of src is gathered, however small a region of it is filtered.
  const bool preferred = narrow && 2 * stencil.dst.size.area() >= src.size.area();
  if (!worth_a_look(preferred) || !has_simd() || src.channels != stencil.dst.channels) return Fit::unable;
  const std::int64_t group = std::max(group_size(stencil), band_group_size(stencil));
  return fit_if(group >= 2, preferred && group >= least_folded_group);
}

void fold(const Stencil& stencil, std::span<const View> outputs, Call& call, const RunPart& run_part) {
  if (group_size(stencil) >= band_group_size(stencil)) return fold_batch(stencil, outputs, call, run_part);
  fold_bands(stencil, outputs, call, run_part);
}

}  // namespace tamis::detail::cpu
