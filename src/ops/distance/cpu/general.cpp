// What both methods share, and the general one: an envelope for every row.
#include <sys/mman.h>

#include <algorithm>

#include "ops/distance/cpu/envelope.hpp"
#include "ops/distance/cpu/methods.hpp"

namespace tamis::detail::cpu {
namespace {

/// A large block comes fresh from the kernel on every call, and faulting it in by small pages is slow.
void* scratch_in_huge_pages(Call& call, std::size_t bytes) {
  auto* data = call.scratch<std::byte>(bytes);
#ifdef MADV_HUGEPAGE
  constexpr std::size_t page = 2 << 20;
  const std::size_t skip = -reinterpret_cast<std::uintptr_t>(data) % page;
  if (bytes >= 16 * page) madvise(data + skip, (bytes - skip) / page * page, MADV_HUGEPAGE);
#endif
  return data;
}

template <class Number>
void solve_band(const DistanceMap& job, const ThreadTile& band, const Columns& sites, const Columns* others) {
  Envelope<Number> envelope(job.src.size.width, static_cast<Number>(job.spacing.y / job.spacing.x));
  for (std::int64_t y = band.y; y < band.y + band.height; ++y) {
    envelope.for_each(sites, y, band.x, band.x + band.width,
                      [&](std::int64_t x, Point site) { job.write(band.item, {x, y}, site); });
    if (others == nullptr) continue;
    envelope.for_each(*others, y, band.x, band.x + band.width, [&](std::int64_t x, Point other) {
      if (other != Point{x, y}) job.write(band.item, {x, y}, other, true);
    });
  }
}

}  // namespace

void for_each_stripe(const DistanceMap& job, Call& call, double cycles, const StripeWork& work) {
  const Rect region = job.region;
  const std::size_t bytes = Columns::bytes_for(job.src.size);
  void* memory = scratch_in_huge_pages(call, bytes);
  void* inverted_memory = job.signed_distance ? scratch_in_huge_pages(call, bytes) : nullptr;
  const std::int64_t height = std::min<std::int64_t>(ceil_div(1 << 18, job.src.size.width), 64);

  for (std::int64_t item = 0; item < job.src.batch; ++item) {
    const Columns sites(job, item, false, memory, call);
    std::optional<Columns> others;
    if (job.signed_distance) others.emplace(job, item, true, inverted_memory, call);
    parallel_for(
        call, ceil_div(region.height, height), cycles * job.src.size.width * region.height, [&](std::int64_t index) {
          const std::int64_t top = index * height;
          const ThreadTile band{{region.x, region.y + top, region.width, std::min(height, region.height - top)}, item};
          work(band, sites, others ? &*others : nullptr);
        });
  }
}

bool distance_general(const DistanceMap& job, Call& call) {
  for_each_stripe(job, call, 50,
                  std::bind_front(job.isotropic() ? solve_band<std::int64_t> : solve_band<double>, std::cref(job)));
  return true;
}

}  // namespace tamis::detail::cpu
