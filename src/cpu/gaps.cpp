#include "cpu/gaps.hpp"

#include "core/steps/absent.hpp"
#include "core/steps/ordinals.hpp"
#include "cpu/processor.hpp"

namespace tamis::detail::cpu {
namespace {

template <class Word, class Marked>
void mark(const Word* samples, std::int64_t step, const MissingTest is_missing, Marked bits, Marked* marked,
          std::int64_t count) {
#pragma GCC ivdep
  for (std::int64_t i = 0; i < count; ++i) {
    const auto chosen = static_cast<Marked>(-Marked{is_missing.of_bits(samples[i * step])});
    marked[i] ^= (marked[i] ^ bits) & chosen;
  }
}

}  // namespace

void mark_missing(const SampleRow& samples, const MissingTest& is_missing, Type type, std::uint64_t bits,
                  std::byte* marked) {
  if (!is_missing) return;
  dispatch_size(samples.type, [&]<class Word>() {
    dispatch_size(type, [&]<class Marked>() {
      const auto with_step = [&](std::int64_t step) {
        mark(reinterpret_cast<const Word*>(samples.first), step, is_missing, static_cast<Marked>(bits),
             reinterpret_cast<Marked*>(marked), samples.count);
      };
      samples.step == 1 ? at_full_speed([&] { with_step(1); }) : with_step(samples.step);
    });
  });
}

void mark_absent(const RowReader& reader, std::int64_t row, int channels, const MissingTest& is_missing, Type type,
                 std::byte* lanes, int planes, std::ptrdiff_t plane_bytes) {
  const std::int64_t count = reader.samples() / planes;
  const std::int64_t per_pixel = channels / planes;
  const std::byte* samples = reader.row(row);
  const auto counted = reader.counted(row);
  dispatch_among<float, double>(type, [&]<class Value>() {
    for (int plane = 0; plane < planes; ++plane, lanes += plane_bytes, samples += size_of(reader.type())) {
      mark_missing({reader.type(), samples, count, planes}, is_missing, type, bits_of(type, absent<Value>), lanes);
      auto* values = reinterpret_cast<Value*>(lanes);
      std::fill(values, values + counted.first * per_pixel, absent<Value>);
      std::fill(values + counted.second * per_pixel, values + count, absent<Value>);
    }
  });
}

}  // namespace tamis::detail::cpu
