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

template <class Lanes, int Vectors>
struct Minima {
  using Lane = hn::TFromD<typename Lanes::Tag>;
  static constexpr std::int64_t lanes = hn::MaxLanes(typename Lanes::Tag());
  static constexpr std::int64_t size = sizeof(Lane);
  static constexpr std::int64_t block = Vectors * lanes;

  typename Lanes::V keys[Vectors];

  HWY_INLINE Minima() {
    each_of<Vectors>([&](int v) TAMIS_INLINED { keys[v] = hn::Set(typename Lanes::Tag(), Lanes::top); });
  }
  HWY_INLINE Minima(const Lanes& ladder, const std::byte* samples) {
    each_of<Vectors>([&](int v) TAMIS_INLINED { keys[v] = ladder.load(samples + v * vector_bytes); });
  }

  explicit HWY_INLINE Minima(const Lane* from) {
    each_of<Vectors>([&](int v) TAMIS_INLINED { keys[v] = hn::LoadU(typename Lanes::Tag(), from + v * lanes); });
  }

  HWY_INLINE void store(Lane* to) const {
    each_of<Vectors>([&](int v) TAMIS_INLINED { hn::StoreU(keys[v], typename Lanes::Tag(), to + v * lanes); });
  }

  /// As a row's results from `i` on.
  HWY_INLINE void put(const Lanes& ladder, const Destination& to, std::int64_t i) const {
    each_of<Vectors>([&](int v) TAMIS_INLINED { to.put(ladder.sample_of(keys[v]), i * size + v * vector_bytes); });
  }

  HWY_INLINE void take(const Minima& others) {
    each_of<Vectors>([&](int v) TAMIS_INLINED { keys[v] = hn::Min(keys[v], others.keys[v]); });
  }
};

template <class Lanes>
void find_minima_of_rectangle(const StripMask& mask, const Ladder& given, const Strip& strip) {
  using Row = Minima<Lanes, strip_vectors>;
  const Lanes ladder(given);
  const LineStore store = store_for<strip_vectors>(strip);
  const std::int64_t width = mask.window.width;
  const std::int64_t step = mask.pixel_bytes / Row::size;
  ColumnResults<typename Row::Lane> columns(strip, (width - 1) * step);
  const auto take_columns = [&, height = mask.window.height](std::int64_t i) TAMIS_INLINED {
    Row rows[strip_height];
    for_each_covered_row<strip_height>(height, [&]<int First, int Last>(std::int64_t j) TAMIS_INLINED {
      const Row row(ladder, strip.in[j] + i * Row::size);
      each_of<Last + 1 - First>([&](int n) TAMIS_INLINED { rows[First + n].take(row); });
    });
    each_of<strip_height>([&](int r) TAMIS_INLINED { rows[r].store(columns.at(i, r)); });
  };
  for_each_block<Row::block, Row::size>(strip, [&](std::int64_t i) TAMIS_INLINED {
    Row rows[strip_height];
    columns.template cover<Row::block>(i, take_columns);
    for (std::int64_t x = 0; x < width; ++x)
      each_of<strip_height>([&](int r) TAMIS_INLINED { rows[r].take(Row(columns.at(i + x * step, r))); });
    each_of<strip_height>([&](int r) TAMIS_INLINED { rows[r].put(ladder, {strip.out[r], store}, i); });
  });
}

/// Two rows at a time, which share most of their cells.
template <class Lanes>
void find_minima_of_cells(const StripMask& mask, const Ladder& given, const Strip& strip) {
  constexpr int vectors = 4;
  using Row = Minima<Lanes, vectors>;
  const Lanes ladder(given);
  const LineStore store = store_for<vectors>(strip);
  const std::int64_t step = mask.pixel_bytes / Row::size;

  // A float's key takes longer to make than to load, so those of the covered rows are kept, one in each plane.
  const bool keeps = Lanes::are_floats && mask.has_short_halo();
  constexpr int planes = Lanes::are_floats ? ceil_div(most_strip_side + strip_height - 1, strip_height) : 1;
  ColumnResults<typename Row::Lane, planes> kept(strip, (mask.window.width - 1) * step);
  const auto keys_at = [&](std::int64_t i, int j) TAMIS_INLINED { return kept.at(i, j / planes, j % planes); };
  const auto make_keys = [&](std::int64_t i) TAMIS_INLINED {
    for (int j = 0; j < strip.covered; ++j) Row(ladder, strip.in[j] + i * Row::size).store(keys_at(i, j));
  };

  const std::byte* cells[strip_height / 2][(most_strip_side + 1) * most_strip_side];
  for (int pair = 0; pair < strip_height / 2; ++pair) {
    const std::byte** next = cells[pair];
    for (const auto& list : *mask.cells) {
      for (const auto [x, j] : list)
        *next++ = keeps ? reinterpret_cast<const std::byte*>(keys_at(x * step, 2 * pair + j))
                        : strip.in[2 * pair + j] + x * mask.pixel_bytes;
    }
  }
  const auto& [shared, upper, lower] = *mask.cells;
  const std::size_t counts[] = {shared.size(), upper.size(), lower.size()};
  const auto take_cells = [&](std::int64_t i, auto load) TAMIS_INLINED {
#pragma GCC unroll 1
    for (int pair = 0; pair < strip_height / 2; ++pair) {
      const std::byte* const* next = cells[pair];
      const auto with = [&](Row least, std::size_t count) TAMIS_INLINED {
        for (const auto* end = next + count; next != end; ++next) least.take(load(*next));
        return least;
      };
      const Row both = with({}, counts[0]);
      each_of<2>([&](int r)
                     TAMIS_INLINED { with(both, counts[1 + r]).put(ladder, {strip.out[2 * pair + r], store}, i); });
    }
  };
  for_each_block<Row::block, Row::size>(strip, [&](std::int64_t i) TAMIS_INLINED {
    if (!keeps)
      return take_cells(i, [&](const std::byte* cell) TAMIS_INLINED { return Row(ladder, cell + i * Row::size); });
    kept.template cover<Row::block>(i, make_keys);
    take_cells(i, [at = kept.place_of(i)](const std::byte* cell)
                      TAMIS_INLINED { return Row(reinterpret_cast<const typename Row::Lane*>(cell) + at); });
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

FindMinima minima_finder(Type type, Ladder::Hole hole, const StripMask& mask) {
  const auto kernel = [&]<class Lanes>() -> FindMinima {
    if (mask.cells) return find_minima_of_cells<Lanes>;
    if constexpr (unrolls_small_windows && sizeof(Lanes::top) <= 2 && !Lanes::are_floats) {
      if (mask.window == Size{3, 3}) return find_minima_of_3x3<Lanes>;
    }
    return find_minima_of_rectangle<Lanes>;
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

FindMinima minima_finder(Type type, Ladder::Hole hole, const StripMask& mask) {
  return TAMIS_DISPATCH(minima_finder)(type, hole, mask);
}

StripMask strip_mask(const Extremum& job) {
  const Size window = job.stencil.window;
  StripMask mask{window, job.stencil.src.pixel_bytes()};
  if (!job.mask && fits_strips(job.stencil) && mask.has_short_halo()) return mask;
  auto& [shared, upper, lower] = mask.cells.emplace();
  for (int j = 0; j <= window.height; ++j) {
    for (int x = 0; x < window.width; ++x) {
      const bool in_upper = j < window.height && job.mask.is_set(x, j);
      const bool in_lower = j > 0 && job.mask.is_set(x, j - 1);
      if (in_upper || in_lower) (!in_lower ? upper : !in_upper ? lower : shared).push_back({x, j});
    }
  }
  return mask;
}

}  // namespace

bool extremum_in_strips(const Extremum& job, Call& call) {
  const Type type = job.stencil.src.type;
  const Ladder ladder(type, job.missing, job.maximum);
  const StripMask mask = strip_mask(job);
  const FindMinima kernel = minima_finder(type, ladder.hole, mask);
  const double cycles = static_cast<double>((10 + job.stencil.window.area()) * size_of(type)) / 64;
  return for_each_strip(call, job.stencil, cycles, [&](const Strip& strip) { kernel(mask, ladder, strip); });
}

}  // namespace tamis::detail::cpu
#endif
