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
  std::int64_t batch = 1;
};

template <class Use>
void with_samples(Image& image, Use use) {
  if (image.type() == Type::u8) return use(image.view().row<std::uint8_t>(0));
  image.type() == Type::u16 ? use(image.view().row<std::uint16_t>(0)) : use(image.view().row<float>(0));
}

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
    View image{nullptr, setting.type, setting.size, setting.channels, 0, setting.batch, 0, device()};
    image.row_stride = image.row_bytes();
    image.batch_stride = image.row_stride * setting.size.height;
    std::vector<std::string_view> names;
    for (const Filter& filter : every_filter(setting.side)) {
      if (filter.name == std::string_view("distance_transform")) break;
      std::size_t bytes = 0;
      filter.run(image, image, {.scratch_query = &bytes});
      names.push_back(last_method());
    }
    return names;
  }

  static void check(std::size_t index, const Setting& setting) {
    const Filter filter = every_filter(setting.side)[index];
    Image src(setting.type, setting.size, setting.channels, Host{}, setting.batch);
    const std::int64_t samples = setting.size.area() * setting.channels * setting.batch;
    std::minstd_rand random(setting.side);
    with_samples(src, [&]<class T>(T* all) {
      std::generate_n(all, samples, [&] { return static_cast<T>(random() % 65'536); });
    });
    Image expected = Image::like(src);
    filter.run(src, expected, {});
    const Image on_gpu = Image::from(src, device());
    Image dst = Image::like(on_gpu);
    filter.run(on_gpu, dst, {});
    Image result = Image::from(dst, Host{});

    // A float sum has two errors, one for each back end, which grow with the side and with the sum.
    const std::string_view name = filter.name;
    const bool float_weights = name.find("gaussian") != name.npos || name == "unsharp";
    const bool order = name.find("median") != name.npos || name == "rank" || name == "minimum" || name == "dilate" ||
                       name == "top_hat" || name == "morphological_gradient";
    std::int64_t wrong = 0;
    with_samples(result, [&]<class T>(const T* actual) {
      const T* wanted = expected.view().row<T>(0);
      for (std::int64_t i = 0; i < samples; ++i) {
        const double scale = std::max<double>(std::abs(wanted[i]), 65'536);
        const double tolerance = std::is_integral_v<T> ? int{float_weights}
                                 : order               ? 0
                                                       : scale * setting.side * 0x1p-20;
        wrong += std::abs(static_cast<double>(actual[i]) - wanted[i]) <= tolerance ? 0 : 1;
      }
    });
    EXPECT_EQ(wrong, 0) << text(name, ' ', setting.side, " on ", setting.type, ' ', setting.size, 'x', setting.channels,
                                " by ", last_method());
  }
};

TEST_P(Switches, ByWindow) {
  for (const Type type : {Type::u8, Type::u16, Type::f32}) {
    for (const Size size : {Size{300, 200}, Size{1500, 1000}})
      check_along(3, 110, [&](std::int64_t side) { return Setting{type, 1, size, side}; });
  }
}

TEST_P(Switches, ByImage) {
  for (const std::int64_t side : {3, 5, 9, 25}) {
    for (const auto& [type, channels] : {std::pair{Type::u8, 1}, {Type::u8, 3}, {Type::u16, 1}, {Type::f32, 1}}) {
      const std::int64_t width = 6000 / channels;
      check_along(1, 1500, [&](std::int64_t height) { return Setting{type, channels, {width, height}, side}; });
    }
  }
}

TEST_P(Switches, ByTinyImage) {
  for (const std::int64_t side : {3, 9, 25}) {
    for (const auto& [type, channels] : {std::pair{Type::u8, 1}, {Type::u8, 3}, {Type::u16, 1}, {Type::f32, 1}})
      check_along(5, 50, [&](std::int64_t width) { return Setting{type, channels, {width, 11}, side, 4'501}; });
  }
}

TAMIS_INSTANTIATE(Switches, testing::Values(on_cuda));

}  // namespace
}  // namespace tamis::test
