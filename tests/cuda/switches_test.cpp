// Wherever a larger window or image makes another method take over, both sides give what the CPU gives.
#include <algorithm>
#include <random>

#include "support/back_end.hpp"
#include "support/every_filter.hpp"
#include "support/text.hpp"
#include "tamis/image.hpp"

namespace tamis::test {
namespace {

struct Setting {
  Type type;
  int channels;
  Size size;
  std::int64_t side;
};

class Switches : public BackEndTest {
 protected:
  /// Checks either side of each step, from `first` to `last`, at which the method changes.
  static void check_along(std::int64_t first, std::int64_t last, const std::function<Setting(std::int64_t)>& at) {
    int switches = 0;
    std::vector<std::string_view> methods = methods_for(at(first));
    for (std::int64_t step = first + 1; step <= last; ++step) {
      const std::vector<std::string_view> before = std::exchange(methods, methods_for(at(step)));
      for (std::size_t filter = 0; filter < methods.size(); ++filter) {
        if (methods[filter] == before[filter]) continue;
        ++switches;
        check(filter, at(step - 1));
        check(filter, at(step));
      }
    }
    EXPECT_GT(switches, 0);
  }

 private:
  static std::vector<std::string_view> methods_for(const Setting& setting) {
    View image{nullptr, setting.type, setting.size, setting.channels, 0, 1, 0, device()};
    image.row_stride = image.row_bytes();
    std::vector<std::string_view> names;
    for (const Filter& filter : every_filter(setting.side)) {
      if (filter.name == std::string_view("distance_transform")) break;  // The last; it has one method and no window.
      std::size_t bytes = 0;
      filter.run(image, image, {.scratch_query = &bytes});
      names.push_back(last_method());
    }
    return names;
  }

  static void check(std::size_t index, const Setting& setting) {
    const Filter filter = every_filter(setting.side)[index];
    Image src(setting.type, setting.size, setting.channels);
    const std::int64_t row_bytes = src.view().row_bytes();
    std::minstd_rand random(setting.side);
    for (std::int64_t y = 0; y < setting.size.height; ++y)
      std::generate_n(src.view().row<std::uint8_t>(y), row_bytes, [&] { return random() >> 8; });
    Image expected = Image::like(src);
    filter.run(src, expected, {});
    const Image on_gpu = Image::from(src, device());
    Image dst = Image::like(on_gpu);
    filter.run(on_gpu, dst, {});
    const Image result = Image::from(dst, Host{});

    const int tolerance = filter.name == std::string_view("gaussian") ? 1 : 0;
    const auto rows_agree = [&]<class T>(std::int64_t y) {
      const T* row = result.view().row<T>(y);
      return std::equal(row, row + row_bytes / sizeof(T), expected.view().row<T>(y),
                        [&](T a, T b) { return std::abs(a - b) <= tolerance; });
    };
    std::int64_t y = 0;
    while (y < setting.size.height && (setting.type == Type::u8 ? rows_agree.operator()<std::uint8_t>(y)
                                                                : rows_agree.operator()<std::uint16_t>(y)))
      ++y;
    EXPECT_EQ(y, setting.size.height) << text(filter.name, ' ', setting.side, " on ", setting.type, ' ', setting.size,
                                              'x', setting.channels, " by ", last_method());
  }
};

TEST_P(Switches, ByWindow) {
  for (const Type type : {Type::u8, Type::u16}) {
    for (const Size size : {Size{300, 200}, Size{1500, 1000}})
      check_along(3, 110, [&](std::int64_t side) { return Setting{type, 1, size, side}; });
  }
}

TEST_P(Switches, ByImage) {
  for (const std::int64_t side : {3, 5, 9, 25}) {
    for (const auto& [type, channels] : {std::pair{Type::u8, 1}, {Type::u8, 3}, {Type::u16, 1}}) {
      const std::int64_t width = 6000 / channels;
      check_along(1, 1500, [&](std::int64_t height) { return Setting{type, channels, {width, height}, side}; });
    }
  }
}

TAMIS_INSTANTIATE(Switches, testing::Values(on_cuda));

}  // namespace
}  // namespace tamis::test
