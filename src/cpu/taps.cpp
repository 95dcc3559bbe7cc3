#include "cpu/taps.hpp"

#include "core/rounding.hpp"

namespace tamis::detail::cpu {

Type lanes_of(Arithmetic arithmetic) {
  switch (arithmetic) {
    case Arithmetic::fractions:
    case Arithmetic::additions: return Type::u16;
    case Arithmetic::i16: return Type::i16;
    case Arithmetic::scaled_pairs:
    case Arithmetic::f32: return Type::f32;
    case Arithmetic::f64: return Type::f64;
    default: return Type::i32;
  }
}

Taps::Taps(const Cells& cells, double divisor, Arithmetic arithmetic, const ConstView& src, int digits)
    : arithmetic(arithmetic), down(cells.height) {
  const int span = is_in_pairs(arithmetic) ? 2 : 1;
  across = ceil_div(cells.width, span);
  step = std::int64_t{span} * digits * src.channels;
  const Type type = span == 2 ? Type::i16 : lanes_of(arithmetic);
  weights.resize(std::size_t{1} * down * across * span * size_of(type));
  for (int y = 0; y < cells.height; ++y) {
    for (int x = 0; x < cells.width; ++x) {
      const double weight = cells.number(x, y) / divisor * (arithmetic == Arithmetic::fractions ? 0x1p16 : 1);
      store_number(type, &weights[(y * across * span + x) * size_of(type)], weight, Rounding::nearest_even);
      if (span == 2 && src.type == Type::u16) bias += static_cast<std::int32_t>(weight) * 0x8000;
    }
  }
}

}  // namespace tamis::detail::cpu
