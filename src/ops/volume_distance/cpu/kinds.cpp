#include "ops/volume_distance/cpu/kinds.hpp"

#include "cpu/parallel.hpp"
#include "cpu/range.hpp"

namespace tamis::detail::cpu {
namespace {

template <class T>
const T* row_of(const volume::ConstView& src, std::int64_t item, std::int64_t y, std::int64_t z) {
  return reinterpret_cast<const T*>(src.front.row(y, item) + z * src.slice_stride);
}

/// Sets `bit` in each word whose two samples differ in kind.
template <class T, class Word>
void mark_changes(const VolumeDistanceMap& job, const T* a, const T* b, std::int64_t count, Word bit,
                  Word* __restrict words) {
  const RangeTest<T> is_site(job.sites);
  const bool by_value = job.by_value;
  for (std::int64_t x = 0; x < count; ++x) words[x] |= differ_in_kind(a[x], b[x], is_site, by_value) ? bit : Word{0};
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
    for (std::int64_t band = 0; band < runs.bands(); ++band) std::fill_n(runs.row(item, band, y).bits + x, count, 0);
    dispatch(job.src.front.type, [&]<class T>() {
      for (std::int64_t z = 1; z < size.depth; ++z) {
        mark_changes(job, row_of<T>(job.src, item, y, z) + x, row_of<T>(job.src, item, y, z - 1) + x, count,
                     1 << z % Runs::band_depth, runs.row(item, z / Runs::band_depth, y).bits + x);
      }
    });
    runs.link(item, y, x, x + count);
  });
  return runs;
}

void flag_row(const VolumeDistanceMap& job, std::int64_t item, std::int64_t y, std::int64_t z, std::uint8_t* flags) {
  const std::int64_t width = job.src.size().width;
  dispatch(job.src.front.type, [&]<class T>() {
    const T* row = row_of<T>(job.src, item, y, z);
    std::transform(row, row + width, flags,
                   [is_site = RangeTest<T>(job.sites)](T sample) { return is_site(sample) ? site_flag : 0; });
    if (!job.has_kinds()) return;
    mark_changes(job, row + 1, row, width - 1, std::uint8_t{new_kind_along_x}, flags + 1);
    if (y > 0) mark_changes(job, row, row_of<T>(job.src, item, y - 1, z), width, std::uint8_t{new_kind_along_y}, flags);
  });
}

}  // namespace tamis::detail::cpu
