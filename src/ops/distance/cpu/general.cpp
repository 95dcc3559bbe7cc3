// What the methods share, and the general one: an envelope for every row.
#include <algorithm>

#include "ops/distance/cpu/envelope.hpp"
#include "ops/distance/cpu/methods.hpp"

namespace tamis::detail::cpu {
namespace {

template <class Number>
void solve_band(const DistanceMap& job, const ThreadTile& band, const Columns& sites, const Columns* others) {
  Envelope<Number> envelope(job.src.size.width, static_cast<Number>(job.spacing.y / job.spacing.x));
  for (std::int64_t y = band.y; y < band.y + band.height; ++y) {
    const auto write = [&](const Columns& targets, bool inside) {
      envelope.start_row(targets, y);
      envelope.for_each(band.x, band.x + band.width, [&](std::int64_t begin, std::int64_t end, Point site) {
        for (std::int64_t x = begin; x < end; ++x) {
          if (!inside || site != Point{x, y}) job.write(band.item, {x, y}, site, inside);
        }
      });
    };
    write(sites, false);
    if (others != nullptr) write(*others, true);
  }
}

}  // namespace

void for_each_image(const DistanceMap& job, Call& call, const std::function<void(std::int64_t, Call&)>& work) {
  constexpr std::int64_t pixels_per_task = 1 << 15;
  const std::int64_t batch = job.src.batch;
  const std::int64_t share = pixels_per_task / job.src.size.area();
  if (share == 0) {
    for (std::int64_t item = 0; item < batch; ++item) work(item, call);
    return;
  }
  const Execution alone{.threads = 1};
  parallel_for(call, ceil_div(batch, share), 8.0 * job.src.size.area() * batch, [&](std::int64_t task) {
    Call own(call.function(), alone);
    for (std::int64_t item = task * share; item < std::min((task + 1) * share, batch); ++item) work(item, own);
  });
}

void for_each_stripe(const DistanceMap& job, Call& call, double cycles, const StripeWork& work) {
  const Rect region = job.region;
  const std::size_t bytes = Columns::bytes_for(job.src.size);
  const std::int64_t height = std::min<std::int64_t>(ceil_div(1 << 18, job.src.size.width), 64);

  for_each_image(job, call, [&](std::int64_t item, Call& own) {
    const Call::ScratchScope scope(own);
    void* memory = own.scratch(bytes);
    void* inverted_memory = job.signed_distance ? own.scratch(bytes) : nullptr;
    const Columns sites(job, item, false, memory, own);
    std::optional<Columns> others;
    if (job.signed_distance) others.emplace(job, item, true, inverted_memory, own);
    parallel_for(
        own, ceil_div(region.height, height), cycles * job.src.size.width * region.height, [&](std::int64_t index) {
          const std::int64_t top = index * height;
          const ThreadTile band{{region.x, region.y + top, region.width, std::min(height, region.height - top)}, item};
          work(band, sites, others ? &*others : nullptr);
        });
  });
}

bool distance_general(const DistanceMap& job, Call& call) {
  for_each_stripe(job, call, 50,
                  std::bind_front(job.isotropic() ? solve_band<std::int64_t> : solve_band<double>, std::cref(job)));
  return true;
}

}  // namespace tamis::detail::cpu
