// The CPU's one method of counting: parts of rows, on every thread. Limited by memory.
#include <atomic>
#include <numeric>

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
  Counters(const RangeCount& job, std::atomic<std::int64_t>* totals)
      : in_range_(job.range),
        channels_(job.src.channels),
        totals_(totals),
        turn_(std::min<std::int64_t>(ceil_div(2048 / sizeof(T), channels_), job.src.size.area()) * channels_),
        counts_(1, turn_ * sizeof(Count)) {}

  void add(const T* samples, std::int64_t count) {
    for (std::int64_t first = 0; first < count; first += turn_) {
      add_turn(in_range_, samples + first, counts_.as<Count>(), std::min(count - first, turn_));
      if (++turns_ == std::numeric_limits<Count>::max()) hand_in();
    }
  }

  void hand_in() {
    Count* counts = counts_.as<Count>();
    if (channels_ == 1) {
      *totals_ += std::accumulate(counts, counts + turn_, Total{0});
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

 private:
  using Count = Unsigned<sizeof(T)>;
  using Total = std::common_type_t<Count, std::uint32_t>;  // It holds a part's pixels.

  static void add_turn(RangeTest<T> in_range, const T* samples, Count* __restrict counts, std::int64_t count) {
#pragma GCC unroll 4
    for (std::int64_t i = 0; i < count; ++i) counts[i] += in_range(samples[i]) ? 1 : 0;
  }

  RangeTest<T> in_range_;
  int channels_;
  std::atomic<std::int64_t>* totals_;
  std::int64_t turn_;
  Rows counts_;
  Count turns_ = 0;
};

bool count(const RangeCount& job, Call& call) {
  const ConstView& src = job.src;
  const std::int64_t pixels_in_a_part = ceil_div(1 << 20, src.channels);
  const Size part{std::clamp<std::int64_t>(src.size.width, 1, pixels_in_a_part),
                  ceil_div(pixels_in_a_part, std::max<std::int64_t>(src.size.width, 1))};
  const Lattice parts = Lattice{src.size.width, src.size.height, 1, src.batch}.blocks(part.width, part.height);
  std::vector<std::atomic<std::int64_t>> totals(src.batch * src.channels);

  parallel_for(call, parts.count(), sample_bytes(src) / 8.0, [&](std::int64_t index) {
    const Voxel p = parts.voxel(index);
    const std::int64_t left = p.x * part.width;
    const std::int64_t samples = std::min(part.width, src.size.width - left) * src.channels;
    dispatch(with_bool_as_u8(src.type), [&]<class T>() {
      Counters<T> counters(job, &totals[p.item * src.channels]);
      at_full_width([&] {
        for (std::int64_t y = p.y * part.height; y < std::min((p.y + 1) * part.height, src.size.height); ++y)
          counters.add(src.row<T>(y, p.item) + left * src.channels, samples);
        counters.hand_in();
      });
    });
  });
  for (std::int64_t i = 0; i < std::ssize(totals); ++i) {
    std::byte* address = job.counts.row(0, i / src.channels) + i % src.channels * size_of(job.counts.type);
    store_quotient(job.counts.type, address, totals[i].load(), 1, Rounding::toward_zero);
  }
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
