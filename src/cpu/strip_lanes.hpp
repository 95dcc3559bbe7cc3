// The loops of a kernel that makes several rows at once, so that each load serves them all. Compiled for each target.
#if defined(TAMIS_CPU_STRIP_LANES) == defined(HWY_TARGET_TOGGLE)
#ifdef TAMIS_CPU_STRIP_LANES
#undef TAMIS_CPU_STRIP_LANES
#else
#define TAMIS_CPU_STRIP_LANES
#endif

#include <hwy/highway.h>

#include <utility>

#include "cpu/strips.hpp"
#include "cpu/tuning.hpp"

/// For the lambdas of a kernel that keeps its vectors in registers.
#define TAMIS_INLINED HWY_ATTR __attribute__((always_inline))

HWY_BEFORE_NAMESPACE();
namespace tamis::detail::cpu::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

inline constexpr std::int64_t vector_bytes = HWY_LANES(uint8_t);
/// Whether there are 32 vector registers, not 16.
inline constexpr bool many_registers = !HWY_ARCH_X86 || HWY_TARGET <= HWY_AVX3;
/// Whether the commonest windows have kernels of their own. SSE4 goes without, which keeps the library smaller.
inline constexpr bool unrolls_small_windows = HWY_TARGET != HWY_SSE4;
/// How many vectors of each of a strip's rows stay in registers.
inline constexpr int strip_vectors = many_registers ? 4 : 2;

/// Calls `visit(n)` for each n below `Count`, unrolled so early that an array of vectors can live in registers.
template <int Count, class Visit>
HWY_INLINE void each_of(Visit visit) {
  [&]<int... N>(std::integer_sequence<int, N...>)
      TAMIS_INLINED { (visit(N), ...); }(std::make_integer_sequence<int, Count>());
}

/// Stops the compiler from loading a vector again for each use, since loads limit these loops.
template <class V>
HWY_INLINE void keep_in_register([[maybe_unused]] V& vector) {
#if HWY_ARCH_X86
  asm("" : "+v"(vector.raw));
#endif
}

/// Has the compiler finish these vectors here. It would rather put each one's steps in a row, and wait on each step.
template <class V, int Count>
HWY_INLINE void settle([[maybe_unused]] V (&vectors)[Count]) {
#if HWY_ARCH_X86
  each_of<Count>([&](int v) TAMIS_INLINED { asm volatile("" : "+v"(vectors[v].raw)); });
#endif
}

/// An index that the compiler keeps as it is. It would otherwise keep a pointer for each cell, most of them in memory.
HWY_INLINE std::int64_t held(std::int64_t index) {
  asm("" : "+r"(index));
  return index;
}

/// Calls `visit.operator()<First, Last>(j)` for each row j that `Height` rows of windows cover, where those from
/// `First` to `Last` hold it. A window has `down` rows, at least `Height` - 1.
template <int Height, class Visit>
HWY_INLINE void for_each_covered_row(std::int64_t down, Visit visit) {
  [&]<int... K>(std::integer_sequence<int, K...>) TAMIS_INLINED {
    (visit.template operator()<0, K>(K), ...);
    for (std::int64_t j = Height - 1; j < down; ++j) visit.template operator()<0, Height - 1>(j);
    (visit.template operator()<K + 1, Height - 1>(down + K), ...);
  }(std::make_integer_sequence<int, Height - 1>());
}

/// Calls `visit(i)` for blocks of results from i on. The last may overlap the one before it. Only large samples come so
/// fast that it pays to ask for them early, in the rows that the strip before did not have.
template <std::int64_t Block, std::int64_t SampleBytes, class Visit>
HWY_INLINE void for_each_block(const Strip& strip, Visit visit) {
  // GCC would send the arguments of `std::min` through memory here.
  for (std::int64_t start = 0, last = strip.count - Block; start < last + Block; start += Block) {
    const std::int64_t i = HWY_MIN(start, last);
    const std::int64_t ahead = HWY_MIN(i * SampleBytes + tuning::bytes_to_prefetch_at_once, last * SampleBytes);
    for (int j = strip.covered - strip_height; SampleBytes >= 4 && j < strip.covered; ++j) {
      const std::byte* next = strip.in[j] + ahead;
      each_of<ceil_div(Block * SampleBytes, std::int64_t{64})>(
          [&](int n) TAMIS_INLINED { __builtin_prefetch(next + 64 * n); });
    }
    visit(held(i));
  }
}

/// A strip for windows of `Side` rows, whose pointers no store can be thought to change. They then stay in registers.
template <int Side>
class HeldStrip : public Strip {
 public:
  HWY_INLINE explicit HeldStrip(const Strip& given) : Strip{in_, out_, rows, given.count, given.store} {
    each_of<rows>([&](int j) TAMIS_INLINED { in_[j] = given.in[j]; });
    each_of<strip_height>([&](int r) TAMIS_INLINED { out_[r] = given.out[r]; });
  }
  HeldStrip(const HeldStrip&) = delete;
  HeldStrip& operator=(const HeldStrip&) = delete;

 private:
  static constexpr int rows = Side + strip_height - 1;
  const std::byte* in_[rows];
  std::byte* out_[strip_height];
};

/// For a kernel that takes the columns first, and so converts each sample once for all the windows beside each other.
/// It keeps their results for a stretch of the strip, in `Planes` for each row. With several `Phases`, neighbours in
/// memory are columns that far apart.
template <class Lane, int Planes = 1, int Phases = 1>
class ColumnResults {
  static constexpr std::int64_t stretch = 2048 / sizeof(Lane);

 public:
  /// The lanes from one plane to the next. A row's planes are followed by the next row's.
  static constexpr std::int64_t pitch = (stretch + most_strip_halo_bytes / sizeof(Lane)) / Phases;

  /// `halo` is the lanes that the windows of a row of results cover beyond it.
  ColumnResults(const Strip& strip, std::int64_t halo) : count_(strip.count), halo_(halo) {}

  /// Makes sure of those for `Block` results from `i` on. `make(at)` must write that many columns from `at` on.
  template <std::int64_t Block, class Make>
  HWY_INLINE void cover(std::int64_t i, Make make) {
    if (i >= begin_ && i + Block <= end_) return;
    begin_ = i;
    end_ = std::min(i + stretch, count_);
    for (std::int64_t at = i, end = end_ + halo_; at < end; at += Block) make(std::min(at, end - Block));
  }

  /// How far into the stretch a column lies.
  [[nodiscard]] HWY_INLINE std::int64_t place_of(std::int64_t column) const { return column - begin_; }

  HWY_INLINE Lane* at(std::int64_t column, int row, int plane = 0) {
    return beside(lanes_ + (row * Planes + plane) * pitch, place_of(column));
  }
  /// So many columns on from one of the first phase.
  static HWY_INLINE Lane* beside(Lane* first, std::size_t columns) {
    return first + columns % Phases * strip_height * Planes * pitch + columns / Phases;
  }

 private:
  std::int64_t count_;
  std::int64_t halo_;
  std::int64_t begin_ = 0;
  std::int64_t end_ = 0;
  alignas(cache_line) Lane lanes_[Phases * strip_height * Planes * pitch];
};

/// For a kernel that writes so many `Vectors` of each row in turn. Parts of cache lines would stream slowly.
template <int Vectors>
HWY_INLINE LineStore store_for(const Strip& strip) {
  return {strip.store.streams && Vectors * vector_bytes >= cache_line, strip.store.kept};
}

/// One row of a strip's results.
struct Destination {
  std::byte* row;
  LineStore store;

  /// Stores a whole vector, so many bytes in.
  template <class V>
  HWY_INLINE void put(V results, std::int64_t at) const {
    const hn::ScalableTag<uint32_t> words;
    const hn::ScalableTag<uint8_t> d;
    auto* to = reinterpret_cast<uint8_t*>(row + at);
    if (store.streams) return hn::Stream(hn::BitCast(words, results), words, reinterpret_cast<uint32_t*>(to));
    if (HWY_TARGET != HWY_AVX3 || store.kept == 0) return hn::StoreU(hn::BitCast(d, results), d, to);
    hn::BlendedStore(hn::BitCast(d, results), hn::LoadMaskBits(d, reinterpret_cast<const uint8_t*>(&store.kept)), d,
                     to);
  }
};

}  // namespace tamis::detail::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
