// Small flat masks, straight from src to dst. On a `Ladder`, a maximum is a minimum too.
#include "ops/extrema/cpu/strips.hpp"

#include "ops/extrema/cpu/methods.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "ops/extrema/cpu/strips.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#if TAMIS_SIMD
#include "cpu/key_lanes.hpp"
#include "cpu/strip_lanes.hpp"

HWY_BEFORE_NAMESPACE();
namespace tamis::detail::cpu::HWY_NAMESPACE {

template <class Lanes>
struct Minima {
  using Lane = hn::TFromD<typename Lanes::Tag>;
  static constexpr std::int64_t lanes = hn::MaxLanes(typename Lanes::Tag());

  typename Lanes::V keys[strip_vectors];

  HWY_INLINE Minima() {
    each_of<strip_vectors>([&](int v) TAMIS_INLINED { keys[v] = hn::Set(typename Lanes::Tag(), Lanes::top); });
  }
  HWY_INLINE Minima(const Lanes& ladder, const std::byte* samples) {
    each_of<strip_vectors>([&](int v) TAMIS_INLINED { keys[v] = ladder.load(samples + v * vector_bytes); });
  }

  explicit HWY_INLINE Minima(const Lane* from) {
    each_of<strip_vectors>([&](int v) TAMIS_INLINED { keys[v] = hn::LoadU(typename Lanes::Tag(), from + v * lanes); });
  }

  HWY_INLINE void store(Lane* to) const {
    each_of<strip_vectors>([&](int v) TAMIS_INLINED { hn::StoreU(keys[v], typename Lanes::Tag(), to + v * lanes); });
  }

  HWY_INLINE void take(const Minima& others) {
    each_of<strip_vectors>([&](int v) TAMIS_INLINED { keys[v] = hn::Min(keys[v], others.keys[v]); });
  }
};

template <class Lanes>
void find_minima(const StripMask& mask, const Ladder& given, const Strip& strip) {
  using Row = Minima<Lanes>;
  const Lanes ladder(given);
  const LineStore store = store_for<strip_vectors>(strip);
  const auto [width, height] = mask.window;
  const std::int64_t pixel = mask.pixel_bytes;
  constexpr std::int64_t block = strip_vectors * Row::lanes;
  constexpr std::int64_t size = sizeof(typename Row::Lane);
  constexpr int planes = Lanes::are_floats ? ceil_div(most_strip_side + strip_height - 1, strip_height) : 1;
  ColumnResults<typename Row::Lane, planes> columns(strip, (width - 1) * pixel / size);
  const auto take_columns = [&, height = height](std::int64_t i) TAMIS_INLINED {
    Row rows[strip_height];
    for_each_covered_row<strip_height>(height, [&]<int First, int Last>(std::int64_t j) TAMIS_INLINED {
      const Row row(ladder, strip.in[j] + i * size);
      each_of<Last + 1 - First>([&](int n) TAMIS_INLINED { rows[First + n].take(row); });
    });
    each_of<strip_height>([&](int r) TAMIS_INLINED { rows[r].store(columns.at(i, r)); });
  };
  // A float's key takes longer to make than to load, so those of the covered rows are kept, one in each plane.
  const auto keys_at = [&](std::int64_t i, int j) TAMIS_INLINED { return columns.at(i, j / planes, j % planes); };
  const auto make_keys = [&](std::int64_t i) TAMIS_INLINED {
    for (int j = 0; j < strip.covered; ++j) Row(ladder, strip.in[j] + i * size).store(keys_at(i, j));
  };
  const auto take_cells = [&](Row* rows, auto cell_at) TAMIS_INLINED {
    for (const StripMask::Group& group : mask.groups) {
      Row least;
      for (const auto [x, j] : group.cells) least.take(cell_at(x, j));
      each_of<strip_height>([&](int r) TAMIS_INLINED {
        if ((group.holders >> r & 1) != 0) rows[r].take(least);
      });
    }
  };
  for_each_block<block, size>(strip, [&, width = width](std::int64_t i) TAMIS_INLINED {
    const std::int64_t at = i * size;
    Row rows[strip_height];
    if (mask.groups.empty()) {
      columns.template cover<block>(i, take_columns);
      for (std::int64_t x = 0; x < width; ++x)
        each_of<strip_height>([&](int r) TAMIS_INLINED { rows[r].take(Row(columns.at(i + x * (pixel / size), r))); });
    } else if (Lanes::are_floats && mask.has_short_halo()) {
      columns.template cover<block>(i, make_keys);
      take_cells(rows, [&](int x, int j) TAMIS_INLINED { return Row(keys_at(i + x * (pixel / size), j)); });
    } else {
      take_cells(rows, [&](int x, int j) TAMIS_INLINED { return Row(ladder, strip.in[j] + at + x * pixel); });
    }
    each_of<strip_height>([&](int r) TAMIS_INLINED {
      const Destination to{strip.out[r], store};
      each_of<strip_vectors>([&](int v)
                                 TAMIS_INLINED { to.put(ladder.sample_of(rows[r].keys[v]), at + v * vector_bytes); });
    });
  });
}

/// For keys that take an instruction or two, it is quicker to make them again for each column than to keep them.
template <class Lanes>
void find_minima_of_3x3(const StripMask& mask, const Ladder& given, const Strip& given_strip) {
  constexpr int side = 3;
  constexpr int vectors = cache_line / vector_bytes;
  constexpr std::int64_t size = sizeof(Lanes::top);
  const Lanes ladder(given);
  const HeldStrip<side> strip(given_strip);
  const std::int64_t pixel = mask.pixel_bytes;
  for_each_block<cache_line / size, size>(strip, [&](std::int64_t i) TAMIS_INLINED {
    typename Lanes::V rows[side + strip_height - 1][vectors];
    each_of<(side + strip_height - 1) * vectors>([&](int n) TAMIS_INLINED {
      const std::byte* cells = strip.in[n / vectors] + i * size + n % vectors * vector_bytes;
      rows[n / vectors][n % vectors] =
          hn::Min(hn::Min(ladder.load(cells), ladder.load(cells + pixel)), ladder.load(cells + 2 * pixel));
    });
    each_of<strip_height * vectors>([&](int n) TAMIS_INLINED {
      const int r = n / vectors;
      const int v = n % vectors;
      const auto shared = hn::Min(rows[r | 1][v], rows[(r | 1) + 1][v]);
      Destination{strip.out[r], strip.store}.put(ladder.sample_of(hn::Min(shared, rows[r % 2 == 0 ? r : r + 2][v])),
                                                 i * size + v * vector_bytes);
    });
  });
}

FindMinima minima_finder(Type type, Ladder::Hole hole, bool is_3x3) {
  const auto kernel = [=]<class Lanes>() -> FindMinima {
    if constexpr (unrolls_small_windows && sizeof(Lanes::top) <= 2 && !Lanes::are_floats) {
      if (is_3x3) return find_minima_of_3x3<Lanes>;
    }
    return find_minima<Lanes>;
  };
  using enum Ladder::Hole;
  return hole == last    ? dispatch_ladder<last>(type, kernel)
         : hole == first ? dispatch_ladder<first>(type, kernel)
                         : dispatch_ladder<within>(type, kernel);
}

}  // namespace tamis::detail::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
#endif

#if HWY_ONCE
namespace tamis::detail::cpu {
namespace {

FindMinima minima_finder(Type type, Ladder::Hole hole, bool is_3x3) {
  return TAMIS_DISPATCH(minima_finder)(type, hole, is_3x3);
}

StripMask strip_mask(const Extremum& job) {
  const Size window = job.stencil.window;
  StripMask mask{window, job.stencil.src.pixel_bytes()};
  const bool by_cells = job.mask || !mask.has_short_halo();
  for (int j = 0; by_cells && j < window.height + strip_height - 1; ++j) {
    for (int x = 0; x < window.width; ++x) {
      int holders = 0;
      for (int r = 0; r < strip_height; ++r)
        holders |= j >= r && j - r < window.height && job.mask.is_set(x, j - r) ? 1 << r : 0;
      if (holders == 0) continue;
      const auto group = std::ranges::find(mask.groups, holders, &StripMask::Group::holders);
      (group != mask.groups.end() ? *group : mask.groups.emplace_back(StripMask::Group{holders}))
          .cells.push_back({x, j});
    }
  }
  return mask;
}

}  // namespace

bool extremum_in_strips(const Extremum& job, Call& call) {
  const Type type = job.stencil.src.type;
  const Ladder ladder(type, job.missing, job.maximum);
  const StripMask mask = strip_mask(job);
  const FindMinima kernel = minima_finder(type, ladder.hole, !job.mask && job.stencil.window == Size{3, 3});
  const double cycles = static_cast<double>((10 + job.stencil.window.area()) * size_of(type)) / 64;
  return for_each_strip(call, job.stencil, cycles, [&](const Strip& strip) { kernel(mask, ladder, strip); });
}

}  // namespace tamis::detail::cpu
#endif
