// The CPU's one method of counting: parts of rows, or a few small images, on every thread. Limited by memory.
#include <numeric>
#include <span>
#include <vector>

#include "cpu/buffer.hpp"
#include "cpu/processor.hpp"
#include "cpu/range.hpp"
#include "ops/count/op.hpp"

namespace tamis::detail {
namespace cpu {
namespace {

/// The counts for each place in a turn of whole pixels. They are as narrow as the samples, so that they vectorise
/// alike, and are emptied before they overflow.
template <class T>
class Counters {
 public:
  explicit Counters(const RangeCount& job)
      : in_range_(job.range),
        channels_(job.src.channels),
        turn_(pixels_in_a_turn(job.src) * channels_),
        counts_(1, turn_ * sizeof(Count)),
        totals_(channels_) {}

  void add(const T* samples, std::int64_t count) {
    for (std::int64_t first = 0; first < count; first += turn_) {
      add_turn(in_range_, samples + first, counts_.as<Count>(), std::min(count - first, turn_));
      if (++turns_ == std::numeric_limits<Count>::max()) drain();
    }
  }

  /// Calls `take(channel, count)` for what has been added since the last time.
  template <class Take>
  void hand_in(Take take) {
    drain();
    for (int channel = 0; channel < channels_; ++channel) take(channel, std::exchange(totals_[channel], 0));
  }

 private:
  using Count = Unsigned<sizeof(T)>;
  using Total = std::common_type_t<Count, std::uint32_t>;  // It holds a part's pixels.

  /// A turn takes long to drain, so even a small image has several.
  static std::int64_t pixels_in_a_turn(const ConstView& src) {
    const std::int64_t wanted = round_up(src.size.area() / 16 + 1, cache_line);
    return std::min({wanted, src.size.area(), ceil_div(2048, src.pixel_bytes())});
  }

  void drain() {
    Count* counts = counts_.as<Count>();
    if (channels_ == 1) {
      totals_[0] += std::accumulate(counts, counts + turn_, Total{0});
    } else {
      for (int channel = 0; channel < channels_; ++channel) {
        Total total = 0;
        for (std::int64_t i = channel; i < turn_; i += channels_) total += counts[i];
        totals_[channel] += total;
      }
    }
    std::fill_n(counts, turn_, 0);
    turns_ = 0;
  }

  static void add_turn(RangeTest<T> in_range, const T* samples, Count* __restrict counts, std::int64_t count) {
#pragma GCC unroll 4
    for (std::int64_t i = 0; i < count; ++i) counts[i] += in_range(samples[i]) ? 1 : 0;
  }

  RangeTest<T> in_range_;
  int channels_;
  std::int64_t turn_;
  Rows counts_;
  Count turns_ = 0;
  std::vector<Total> totals_;
};

bool count(const RangeCount& job, Call& call) {
  const ConstView& src = job.src;
  const std::int64_t pixels_in_a_part = ceil_div(1 << 20, src.channels);
  const Size part{std::clamp<std::int64_t>(src.size.width, 1, pixels_in_a_part),
                  ceil_div(pixels_in_a_part, std::max<std::int64_t>(src.size.width, 1))};
  const std::int64_t images_in_a_part = ceil_div(pixels_in_a_part, std::max<std::int64_t>(4 * src.size.area(), 1));
  const Lattice parts = Lattice{src.size.width, src.size.height, 1, ceil_div(src.batch, images_in_a_part)}.blocks(
      part.width, part.height);
  const bool shares_images = parts.per_item() > 1;
  std::vector<std::int64_t> totals(src.batch * src.channels);

  parallel_for(call, parts.count(), sample_bytes(src) / 8.0 + 100.0 * src.batch, [&](std::int64_t index) {
    const Voxel p = parts.voxel(index);
    const std::int64_t left = p.x * part.width;
    const std::int64_t samples = std::min(part.width, src.size.width - left) * src.channels;
    const std::int64_t first = p.item * images_in_a_part;
    dispatch(with_bool_as_u8(src.type), [&]<class T>() {
      Counters<T> counters(job);
      at_full_width([&] {
        for (std::int64_t item = first; item < std::min(first + images_in_a_part, src.batch); ++item) {
          for (std::int64_t y = p.y * part.height; y < std::min((p.y + 1) * part.height, src.size.height); ++y)
            counters.add(src.row<T>(y, item) + left * src.channels, samples);
          counters.hand_in([&](int channel, std::int64_t count) {
            std::int64_t& total = totals[item * src.channels + channel];
            if (shares_images)
              atomic::add(total, count);
            else
              total = count;
          });
        }
      });
    });
  });
  dispatch_among<std::int32_t, std::int64_t>(job.counts.type, [&]<class Whole>() {
    const std::int64_t* total = totals.data();
    for (std::int64_t item = 0; item < src.batch; ++item) {
      for (Whole& count : std::span(job.counts.row<Whole>(0, item), src.channels))
        count = static_cast<Whole>(std::min<std::int64_t>(*total++, std::numeric_limits<Whole>::max()));
    }
  });
  return true;
}

}  // namespace
}  // namespace cpu

template <>
Methods<RangeCount> cpu_methods() {
  static constexpr Method<RangeCount> methods[] = {{"general", nullptr, cpu::count}};
  return methods;
}

}  // namespace tamis::detail
