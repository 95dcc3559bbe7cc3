#include "limits.hpp"

#include <algorithm>
#include <initializer_list>
#include <span>

namespace bench {
namespace {

using namespace tamis;

/// What a filter does with samples, on which a type's limit depends.
enum class Work : std::uint8_t { exact_sums, float_sums, extrema, ranks };

struct Family {
  std::string op;
  Work work;
  std::vector<int> windows;
  std::string output = {};  ///< As in a row, if it is not the source's type.

  [[nodiscard]] std::string row(const std::string& type, int window, const std::string& channels = "1") const {
    return op + '/' + type + output + '/' + channels + '/' + std::to_string(window);
  }
};

const std::vector<Family>& families() {
  static const std::vector<Family> all = {
      {"convolve", Work::exact_sums, {3, 7, 15}}, {"gaussian", Work::float_sums, {5, 15, 31}},
      {"box", Work::exact_sums, {3, 15, 101}},    {"min", Work::extrema, {3, 15, 101}},
      {"erode_disk", Work::extrema, {7, 31}},     {"top_hat", Work::extrema, {15}},
      {"median", Work::ranks, {3, 5, 7, 9, 15}},  {"median_disk", Work::ranks, {3, 7}},
      {"gradient", Work::float_sums, {3}},
  };
  return all;
}

/// These have no options to compare.
const std::vector<Family>& edge_families() {
  static const std::vector<Family> all = {
      {"canny", Work::float_sums, {3}, ">u8"},
      {"bilateral", Work::float_sums, {5}},
      {"guided", Work::float_sums, {9}},
      {"wiener", Work::float_sums, {5}},
      {"local_threshold", Work::float_sums, {15}, ">u8"},
      {"harris", Work::float_sums, {3}, ">f32"},
      {"pyramid_down", Work::float_sums, {5}},
  };
  return all;
}

double most_for(Type type, Work work, bool on_gpu) {
  const bool exact = work == Work::exact_sums && !is_float(type);
  switch (size_of(type)) {
    case 1: return 1.3;
    case 2: return on_gpu ? 1.2 : 1.5;
    case 4: return exact ? 2.5 : 2;
    default: return exact ? 8 : work == Work::ranks ? 4 : 3;
  }
}

class Limits {
 public:
  Limits(Size size, bool on_gpu) : size_(size), on_gpu_(on_gpu) {}

  void add_types(const Family& family) {
    using enum Type;
    for (const Type type : {f16, bf16, i8, boolean, i32, u32, f64, i64, u64}) {
      for (const int window : family.windows) {
        add("type", family.row(std::string(name(type)), window), family.row(size_of(type) == 1 ? "u8" : "f32", window),
            most_for(type, family.work, on_gpu_));
      }
    }
  }

  /// More bytes to move may take that much longer.
  void add_outputs(const Family& family) {
    using enum Type;
    for (const auto& [from, to] : {std::pair{u8, i16}, {u8, i32}, {u8, f32}, {u16, f32}, {f32, f16}, {f32, f64}}) {
      const std::string plain(name(from));
      const std::string types = plain + '>' + std::string(name(to));
      const double most = std::max(1.5, (size_of(from) + size_of(to)) / (2.0 * size_of(from)));
      for (const int window : family.windows) {
        add("output", family.row(types, window), family.row(plain, window), most);
        if (family.op == "box" && to == i32)
          add("output", Family{"box_sum", family.work, {}}.row(types, window), family.row(plain, window), most);
      }
    }
  }

  /// Options that ask for no more work.
  void add_options(const Family& family) {
    for (const std::string type : {"u8", "u16", "f32"}) {
      for (const int window : family.windows) {
        add("option", family.row(type, window, "3of4"), family.row(type, window, "4"), 1.5);
      }
    }
  }

  /// Whole weights of some thousands, on the host and on the GPU.
  void add_large_weights(const Family& family) {
    for (const std::string type : {"u8", "u16", "i32", "i64"}) {
      for (const int window : family.windows) {
        add("option", Family{"convolve_large", {}, {}}.row(type, window), family.row(type, window), 1.5);
        if (on_gpu_)
          add("option", Family{"convolve_large_gpu", {}, {}}.row(type, window),
              Family{"convolve_gpu", {}, {}}.row(type, window), 1.5);
      }
    }
  }

  void add_distances() {
    for (const std::string sites : {"0.01%", "1%", "50%", "circle"}) {
      const auto row = [&](const std::string& op, const std::string& type = "f32") {
        return std::string(op).append("/u8>").append(type).append("/1/").append(sites);
      };
      add("distance", row("distance_scaled"), row("distance"), 1.1);
      for (const char* op : {"distance_spaced", "distance_signed", "distance_nearest"})
        add("distance", row(op), row("distance"), 3);
      add("distance", row("distance", "u16"), row("distance"), 1.5);
      add("distance", row("distance", "f64"), row("distance"), 1.8);
      if (sites != "circle") add_shapes(row("distance"));
    }
  }

  void add_grey_masks() {
    for (const int window : {5, 25, 51}) {
      const std::string convolution = Family{"convolve", {}, {}}.row("f32", window);
      for (const std::string type : {"u8", "u16", "f32"})
        add("grey", Family{"erode_ball", {}, {}}.row(type, window), convolution, 4);
      for (const std::string type : {"f32", "f64"})
        add("grey", Family{"erode_fine_ball", {}, {}}.row(type, window), convolution, 4);
    }
  }

  /// No window may be slower than a larger one, by more than timings vary.
  void add_medians() {
    const Family family{"median", {}, {}};
    for (const std::string type : {"u8", "u16", "f32"}) {
      add("median", family.row(type, 9), family.row(type, 7), 3);
      for (int window = 3; window < 21; window += 2)
        add("median", family.row(type, window), family.row(type, window + 2), 1.1);
    }
  }

  void add_shapes(const std::string& row) {
    const std::int64_t pixels = size_.area();
    const Call ordinary{row, size_};
    const auto batch_of = [&](Size size) { return Call{row, size, pixels / size.area()}; };
    all.push_back({"shape", {row, {pixels, 1}}, ordinary, 3});
    all.push_back({"shape", {row, {1, pixels}}, ordinary, 3});
    all.push_back({"shape", batch_of({28, 28}), ordinary, 3});
    all.push_back({"shape", batch_of({8, 8}), ordinary, 6});
  }

  /// `holes` ends the row's name.
  void add_shapes(const Family& family, int window, const std::string& holes = "") {
    for (const std::string type : {"u8", "f32"}) {
      const std::string row = family.row(type, window) + holes;
      add_shapes(row);
      if (family.op == "canny") continue;  // It makes one plane of all channels.
      for (const auto& [count, size] : {std::pair{"2", Size{size_.width, size_.height / 2}},
                                        {"5", {size_.width, size_.height / 5}},
                                        {"64", {size_.width / 8, size_.height / 8}}})
        all.push_back({"shape", {family.row(type, window, count) + holes, size}, {row, size_}, 3});
      const std::string colour = family.row(type, window, "3") + holes;
      const Size third{size_.width, size_.height / 3};
      all.push_back({"shape", {colour, {32, 32}, third.area() / (32 * 32)}, {colour, third}, 3});
    }
  }

  void add_windows(const std::string& op, int widest) {
    const Family family{op, {}, {}};
    for (const std::string type : {"u8", "u16", "i32", "f32", "f64"}) {
      for (int window = 3; 2 * window < std::min<std::int64_t>(widest, size_.height); window = 2 * window + 1)
        add("window", family.row(type, 2 * window + 1), family.row(type, window), 4);
    }
  }

  /// Holes as depth cameras, elevation models and NumPy have them.
  void add_missing() {
    const std::pair<std::string, std::string> images[] = {{"u8", "=0"}, {"u16", "=0"},     {"i16", "=-9999"},
                                                          {"f32", ""},  {"f32", "=-9999"}, {"f64", ""}};
    const std::pair<Family, double> limits[] = {{{"convolve", {}, {3, 7}}, 2.5},       {{"gaussian", {}, {5, 15}}, 2.5},
                                                {{"box", {}, {3, 15}}, 2.5},           {{"sobel", {}, {3}}, 2.5},
                                                {{"min", {}, {3, 15}}, 1.3},           {{"max", {}, {5}}, 1.3},
                                                {{"erode_disk", {}, {7}}, 1.3},        {{"top_hat", {}, {15}}, 1.3},
                                                {{"median", {}, {3, 5, 7, 9, 15}}, 4}, {{"median_disk", {}, {7}}, 4}};
    for (const auto& [family, most] : limits) {
      for (const auto& [type, value] : images) {
        for (const int window : family.windows) {
          for (const char* share : {"@1", "@30"})
            add("missing", family.row(type, window).append(share).append(value), family.row(type, window), most);
        }
      }
    }
  }

  std::vector<Limit> all;

 private:
  void add(const char* group, const std::string& row, const std::string& ordinary, double most) {
    all.push_back({group, {row, size_}, {ordinary, size_}, most});
  }

  Size size_;
  bool on_gpu_;
};

}  // namespace

std::string Call::name() const {
  const std::string image = std::to_string(size.width) + 'x' + std::to_string(size.height);
  return row + ' ' + (batch == 1 ? image : std::to_string(batch) + '*' + image);
}

std::vector<Limit> limits(Size size, bool on_gpu) {
  Limits limits(size, on_gpu);
  for (const Family& family : families()) {
    limits.add_types(family);
    if (family.work == Work::exact_sums || family.op == "gaussian") limits.add_outputs(family);
    if (family.op != "gradient") limits.add_options(family);
    if (family.op == "convolve") limits.add_large_weights(family);
    for (const int window : std::span(family.windows).first(std::min<std::size_t>(family.windows.size(), 2)))
      limits.add_shapes(family, window);
  }
  for (const Family& family : edge_families()) {
    limits.add_types(family);
    limits.add_shapes(family, family.windows.front());
  }
  for (const char* op : {"box", "median"}) limits.add_shapes({op, {}, {}}, 3, "@30=0");
  limits.add_distances();
  limits.add_grey_masks();
  limits.add_missing();
  if (!on_gpu) limits.add_medians();
  for (const char* op : {"box", "gaussian", "min"}) limits.add_windows(op, 2048);
  limits.add_windows("erode_disk", 256);
  for (const char* op : {"wiener", "local_threshold"}) limits.add_windows(op, 512);
  limits.add_windows("guided", 64);  // Its reference takes the square of a window's area.
  return limits.all;
}

}  // namespace bench
