#include "ops/volume_distance/cpu/kinds.hpp"

#include "cpu/buffer.hpp"
#include "cpu/parallel.hpp"
#include "cpu/range.hpp"

namespace tamis::detail::cpu {
namespace {

template <class T>
const T* row_of(const volume::ConstView& src, std::int64_t item, std::int64_t y, std::int64_t z) {
  return reinterpret_cast<const T*>(src.front.row(y, item) + z * src.slice_stride);
}

/// Rows that are a slice apart are too short for the processor's own prefetcher.
void prefetch(const void* row, std::int64_t bytes) {
  for (std::int64_t at = 0; at < std::min<std::int64_t>(bytes, 1024); at += cache_line)
    __builtin_prefetch(static_cast<const std::byte*>(row) + at);
}

/// Sets `bit` in each mark whose two samples differ in kind.
template <class T>
void mark_changes(const VolumeDistanceMap& job, const T* a, const T* b, std::int64_t count, std::uint8_t bit,
                  std::uint8_t* __restrict marks) {
  const RangeTest<T> is_site(job.sites);
  const auto mark = [=](auto by_value) {
    for (std::int64_t x = 0; x < count; ++x) marks[x] |= differ_in_kind(a[x], b[x], is_site, by_value) ? bit : 0;
  };
  job.by_value ? mark(std::true_type{}) : mark(std::false_type{});
}

}  // namespace

Runs find_runs(const VolumeDistanceMap& job, Call& call) {
  const Runs runs(job.src, call);
  const volume::Size size = job.src.size();
  constexpr std::int64_t strip = 1024;
  const std::int64_t strips = ceil_div(size.width, strip);
  const std::int64_t batch = job.src.front.batch;
  parallel_for(call, batch * size.height * strips, static_cast<double>(batch * size.count()), [&](std::int64_t index) {
    const std::int64_t x = index % strips * strip;
    const std::int64_t y = index / strips % size.height;
    const std::int64_t item = index / strips / size.height;
    const std::int64_t count = std::min(strip, size.width - x);
    for (std::int64_t band = 0; band < runs.bands(); ++band) {
      std::uint8_t bytes[Runs::band_depth / 8][strip];  // A vector holds four times as many of these as of words.
      for (auto& row : bytes) std::fill_n(row, count, 0);
      dispatch(with_bool_as_u8(job.src.front.type), [&]<class T>() {
        for (int k = band == 0 ? 1 : 0; k < Runs::band_depth && band * Runs::band_depth + k < size.depth; ++k) {
          const std::int64_t z = band * Runs::band_depth + k;
          const T* row = row_of<T>(job.src, item, y, z) + x;
          if (z + 2 < size.depth) prefetch(row_of<T>(job.src, item, y, z + 2) + x, count * sizeof(T));
          mark_changes(job, row, row_of<T>(job.src, item, y, z - 1) + x, count, 1 << k % 8, bytes[k / 8]);
        }
      });
      std::int32_t* bits = runs.row(item, band, y).bits + x;
      for (std::int64_t i = 0; i < count; ++i) bits[i] = bytes[0][i] | bytes[1][i] << 8 | bytes[2][i] << 16;
    }
    runs.link(item, y, x, x + count);
  });
  return runs;
}

void flag_row(const VolumeDistanceMap& job, std::int64_t item, std::int64_t y, std::int64_t z, std::uint8_t* flags) {
  const std::int64_t width = job.src.size().width;
  dispatch(with_bool_as_u8(job.src.front.type), [&]<class T>() {
    const T* row = row_of<T>(job.src, item, y, z);
    std::transform(row, row + width, flags,
                   [is_site = RangeTest<T>(job.sites)](T sample) { return is_site(sample) ? site_flag : 0; });
    if (!job.has_kinds()) return;
    mark_changes(job, row + 1, row, width - 1, new_kind_along_x, flags + 1);
    if (y > 0) mark_changes(job, row, row_of<T>(job.src, item, y - 1, z), width, new_kind_along_y, flags);
  });
}

}  // namespace tamis::detail::cpu
