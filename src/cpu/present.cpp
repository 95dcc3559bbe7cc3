#include "cpu/present.hpp"

#include "cpu/epilogue.hpp"
#include "cpu/processor.hpp"

namespace tamis::detail::cpu {
namespace {

template <class T, class Lane>
void split(const PresentSums& sums, const T* __restrict in, Lane* __restrict out, std::int64_t count) {
  const bool nan = std::isnan(sums.absence.is_missing.value);
  const auto sentinel = static_cast<Lane>(std::is_integral_v<Lane> && nan ? 0 : sums.absence.is_missing.value);
  const auto scale = static_cast<Lane>(sums.scale);
  const auto each = [=](auto is_missing) {
    if constexpr (std::is_integral_v<Lane>) {
      if (const int bits = sums.count_bits; bits != 0) {
        for (std::int64_t i = 0; i < count; ++i) out[i] = is_missing(in[i]) ? 0 : (Lane{in[i]} << bits) + 1;
        return;
      }
    }
    for (std::int64_t i = 0; i < count; ++i) {
      const Lane value = std::is_integral_v<T> ? Lane(in[i]) : Lane(in[i]) * scale;
      out[2 * i] = is_missing(in[i]) ? 0 : value;
      out[2 * i + 1] = is_missing(in[i]) ? 0 : scale;
    }
  };
  at_full_speed([&] {
    FloatSample<T>&& nan ? each([](Lane value) { return is_nan(value); })
                         : each([=](Lane value) { return value == sentinel; });
  });
}

template <class Number, class Lane>
void join(const PresentSums& sums, const Lane* __restrict in, std::byte* out, std::int64_t total) {
  const Type type = sums.stencil.dst.type;
  const auto missing = static_cast<Number>(sums.absence.out);
  for (std::int64_t first = 0; first < total; first += stretch) {
    const std::int64_t count = std::min(stretch, total - first);
    Number buffer[stretch];
    Number* __restrict results = type == type_of<Number> ? reinterpret_cast<Number*>(out) + first : buffer;
    const auto each = [=](auto result_of) {
      const auto result = [=](Lane sum, Lane weight) {
        const Number value = result_of(static_cast<Number>(sum), static_cast<Number>(weight));
        return weight == 0 ? missing : value;
      };
      if constexpr (std::is_integral_v<Lane>) {
        if (const int bits = sums.count_bits; bits != 0) {
          for (std::int64_t i = 0; i < count; ++i)
            results[i] = result(in[first + i] >> bits, in[first + i] & ((1 << bits) - 1));
          return;
        }
      }
      for (std::int64_t i = 0; i < count; ++i) results[i] = result(in[2 * (first + i)], in[2 * (first + i) + 1]);
    };
    at_full_speed([&] {
      if (sums.gain.is_one()) return each(std::divides<Number>{});
      each([gain = sums.gain](Number sum, Number weight) { return gain.result(sum, weight); });
    });
    if (results == buffer)
      convert_row(type_of<Number>, buffer, type, out + first * size_of(type), count, sums.stencil.rounding);
  }
}

}  // namespace

void PresentSums::read(const RowReader& reader, std::int64_t row, std::byte* out) const {
  const std::int64_t count = reader.samples();
  dispatch_among<std::int32_t, float, double>(lanes, [&]<class Lane>() {
    auto* to = reinterpret_cast<Lane*>(out);
    const auto as = [&]<class T>() { split(*this, reinterpret_cast<const T*>(reader.row(row)), to, count); };
    if (reader.type() == lanes && lanes != Type::i32) return as.template operator()<Lane>();
    if (is_tuned(reader.type()) && reader.type() != Type::f32)
      return dispatch_among<std::uint8_t, std::uint16_t, std::int16_t>(reader.type(), as);
    const std::byte* samples = reader.row(row);
    for (std::int64_t first = 0; first < count; first += stretch) {
      Lane values[stretch];
      const std::int64_t part = std::min(stretch, count - first);
      convert_row(reader.type(), samples + first * size_of(reader.type()), lanes, values, part);
      split(*this, values, to + first * digits(), part);
    }
  });
}

void PresentSums::write(const std::byte* sums, const RowWriter& writer, std::int64_t y) const {
  // Below 2^23, a float's quotient is a tie only if the exact one is.
  const bool stays_exact = std::max(largest_sum, 1.0) * std::abs(gain.numerator * gain.denominator) < 0x1p23;
  const bool floats = lanes != Type::f64 && fits_f32(stencil.dst.type) &&
                      (gain.exact ? stays_exact : std::abs(gain.numerator) < 0x1p100);
  writer.write_from(y, [&](std::byte* out) {
    dispatch_among<std::int32_t, float, double>(lanes, [&]<class Lane>() {
      (floats ? join<float, Lane> : join<double, Lane>)(*this, reinterpret_cast<const Lane*>(sums), out,
                                                        writer.samples());
    });
  });
}

}  // namespace tamis::detail::cpu
