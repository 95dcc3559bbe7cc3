#include "cpu/range.hpp"

#include "cpu/processor.hpp"

namespace tamis::detail::cpu {

Marker marker_for(Type type, Range range) {
  return dispatch(with_bool_as_u8(type), [&]<class T>() -> Marker {
    return [in_range = RangeTest<T>(range)](const std::byte* bytes, std::uint8_t* marks, std::int64_t count) {
      const auto* samples = reinterpret_cast<const T*>(bytes);
      at_full_width([=] { std::transform(samples, samples + count, marks, in_range); });
    };
  });
}

}  // namespace tamis::detail::cpu
