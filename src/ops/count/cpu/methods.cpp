// The CPU's one method of counting: bands of rows, on every thread.
#include <atomic>

#include "cpu/parallel.hpp"
#include "cpu/range.hpp"
#include "ops/count/op.hpp"

namespace tamis::detail {
namespace {

bool count(const RangeCount& job, Call& call) {
  const ConstView& src = job.src;
  const std::int64_t rows_per_band = ceil_div(1 << 18, std::max<std::int64_t>(src.size.width * src.channels, 1));
  const std::int64_t bands = src.empty() ? 0 : ceil_div(src.size.height, rows_per_band);
  std::vector<std::atomic<std::int64_t>> totals(src.batch * src.channels);

  cpu::parallel_for(call, src.batch * bands, 2.0 * sample_bytes(src), [&](std::int64_t index) {
    const std::int64_t item = index / bands;
    const std::int64_t top = index % bands * rows_per_band;
    for (int channel = 0; channel < src.channels; ++channel) {
      totals[item * src.channels + channel] += dispatch(src.type, [&]<class T>() {
        const cpu::RangeTest<T> in_range(job.range);
        std::int64_t found = 0;
        for (std::int64_t y = top; y < std::min(top + rows_per_band, src.size.height); ++y) {
          const T* samples = src.row<T>(y, item) + channel;
          for (std::int64_t x = 0; x < src.size.width; ++x) found += int{in_range(samples[x * src.channels])};
        }
        return found;
      });
    }
  });
  for (std::int64_t i = 0; i < std::ssize(totals); ++i) {
    std::byte* address = job.counts.row(0, i / src.channels) + i % src.channels * size_of(job.counts.type);
    store_quotient(job.counts.type, address, totals[i].load(), 1, Rounding::toward_zero);
  }
  return true;
}

}  // namespace

template <>
Methods<RangeCount> cpu_methods() {
  static constexpr Method<RangeCount> methods[] = {{"general", nullptr, count}};
  return methods;
}

}  // namespace tamis::detail
