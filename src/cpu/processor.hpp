// Runs the steps of core/steps/step.hpp on the CPU's threads.
#pragma once

#include <cstring>
#include <utility>

#include "core/steps/step.hpp"
#include "cpu/parallel.hpp"
#include "cpu/simd.hpp"

namespace tamis::detail::cpu {

/// Runs `loop` as compiled for AVX2 and its bit counts, if the machine has them.
template <class Loop>
void at_full_speed(const Loop& loop) {
#if defined(__x86_64__) && defined(NDEBUG)
  struct Wide {
    [[gnu::target("avx2,bmi,bmi2,popcnt"), gnu::flatten]] static void run(const Loop& loop) { loop(); }
  };
  if (best_target() <= HWY_AVX2) return Wide::run(loop);
#endif
  loop();
}

/// The same, but for AVX-512 where it can be. A third copy pays only for a short loop that compares or packs samples.
template <class Loop>
void at_full_width(const Loop& loop) {
#if defined(__x86_64__) && defined(NDEBUG)
  struct Widest {
    [[gnu::target("avx512f,avx512vl,avx512dq,avx512bw"), gnu::flatten]] static void run(const Loop& loop) { loop(); }
  };
  if (best_target() <= HWY_AVX3) return Widest::run(loop);
#endif
  at_full_speed(loop);
}

class Processor {
 public:
  static constexpr bool on_gpu = false;
  using Stretch = detail::Stretch<1>;

  explicit Processor(Call& call) : call(call) {}

  /// `step(i)` for each i below `count`. `cycles` is a guess at one step's.
  template <class Step>
  void each(std::int64_t count, const Step& step, double cycles = 10) const {
    in_ranges(count, cycles, [&](std::int64_t begin, std::int64_t end) {
      for (const Step local = step; begin < end; ++begin) local(begin);
    });
  }

  /// `step(i)` for each i up to and including `*last`, which an earlier step wrote.
  template <class Step>
  void each_up_to(const std::uint32_t* last, const Step& step) const {
    each(std::int64_t{*last} + 1, step);
  }

  /// `step(voxel, index)` for each of the lattice's.
  template <class Step>
  void each(const Lattice& lattice, const Step& step, double cycles = 30) const {
    in_ranges(lattice.count(), cycles, [&](std::int64_t begin, std::int64_t end) { lattice.walk(begin, end, step); });
  }

  /// `step(stretch)` for stretches that cover the lattice.
  template <class Step>
  void each_stretch(const Lattice& lattice, const Step& step) const {
    constexpr std::int64_t length = 4096;
    const auto cut = [step, width = lattice.width](Voxel p, std::int64_t) {
      p.x *= length;
      step(Stretch{p, static_cast<int>(std::min(+length, width - p.x))});
    };
    each(lattice.blocks(length), cut, 20 + std::min(+length, lattice.width));
  }

  /// Scratch, with every byte 0.
  template <class T>
  [[nodiscard]] T* zeros(std::int64_t count) const {
    return static_cast<T*>(std::memset(call.scratch(count * sizeof(T)), 0, count * sizeof(T)));
  }

  /// Replaces each number by the sum of those before it.
  static void sum_before(std::uint32_t* numbers, std::int64_t count) {
    for (std::uint32_t sum = 0; count > 0; --count, ++numbers) sum += std::exchange(*numbers, sum);
  }

  Call& call;

 private:
  template <class Loop>
  void in_ranges(std::int64_t count, double cycles, const Loop& loop) const {
    const auto length = static_cast<std::int64_t>(1 + 100'000 / cycles);
    parallel_for(call, ceil_div(count, length), cycles * count,
                 [&](std::int64_t i) { at_full_speed([&] { loop(i * length, std::min(count, (i + 1) * length)); }); });
  }
};

}  // namespace tamis::detail::cpu
