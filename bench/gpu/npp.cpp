#include "npp.hpp"

#include <cuda_runtime_api.h>
#include <dlfcn.h>

namespace bench {
namespace {

using namespace tamis;

/// NppiSize and NppiPoint.
struct Pair {
  int first;
  int second;
};

struct StreamContext {
  cudaStream_t stream = nullptr;
  int device = 0;
  int multiprocessors = 0;
  int threads_per_multiprocessor = 0;
  int threads_per_block = 0;
  std::size_t shared_bytes = 0;
  int major = 0;
  int minor = 0;
  unsigned flags = 0;
  int reserved = 0;
};

StreamContext default_context() {
  cudaDeviceProp card{};
  cudaGetDeviceProperties(&card, 0);
  return {nullptr,
          0,
          card.multiProcessorCount,
          card.maxThreadsPerMultiProcessor,
          card.maxThreadsPerBlock,
          card.sharedMemPerBlock,
          card.major,
          card.minor};
}

constexpr int replicate = 2;

/// Collects the calls for one row, and keeps their buffers alive.
class Calls {
 public:
  Calls(const std::vector<void*>& libraries, const Row& row, ConstView src, View dst)
      : libraries_(libraries), src_(src), dst_(dst) {
    const std::string bits = std::to_string(8 * size_of(row.type));
    suffix_ = '_' + bits +
              (row.is_distance()          ? "u32f"
               : is_float(row.type)       ? "f"
               : name(row.type)[0] == 'u' ? "u"
                                          : "s") +
              "_C" + std::to_string(row.channels) + "R_Ctx";
  }

  [[nodiscard]] Pair size() const { return {static_cast<int>(src_.size.width), static_cast<int>(src_.size.height)}; }
  [[nodiscard]] const std::string& suffix() const { return suffix_; }

  void* on_gpu(ConstView cells) { return keep(Image::from(cells, Cuda{})); }

  /// A buffer of the size that `query` writes through its argument.
  template <class Query>
  void* buffer(Query query) {
    std::uint64_t bytes = 0;
    query(&bytes);
    return keep(Image(Type::u8, {1 << 16, static_cast<std::int64_t>(bytes >> 16) + 1}, 1, Cuda{}));
  }

  template <class... Arguments>
  std::function<int()> bind(const std::string& name, Arguments... arguments) const {
    for (void* library : libraries_) {
      if (auto* function =
              reinterpret_cast<int (*)(Arguments..., StreamContext)>(dlsym(library, ("nppi" + name).c_str()))) {
        static const StreamContext context = default_context();
        return [=, kept = kept_] { return function(arguments..., context); };
      }
    }
    return [] { return -1; };
  }

  template <class... Arguments>
  void plain(const std::string& name, Arguments... arguments) {
    list.push_back(bind(name + suffix_, src_.data, step(src_), dst_.data, step(dst_), size(), arguments...));
  }

  template <class... Arguments>
  void bordered(const std::string& name, Arguments... arguments) {
    list.push_back(
        bind(name + suffix_, src_.data, step(src_), size(), Pair{}, dst_.data, step(dst_), size(), arguments...));
  }

  template <class... Arguments>
  void both(const std::string& name, const std::string& variant, Arguments... arguments) {
    bordered(name + "Border" + variant, arguments..., replicate);
    plain(name + variant, arguments...);
  }

  /// A pass along the rows and then one down the columns, in each pair of their forms. `add(calls, along_x)` adds one
  /// pass's. Between them, samples are rounded to their type.
  template <class Add>
  void two_passes(std::int64_t spare_rows, Add add) {
    View between = dst_;
    between.data =
        static_cast<std::byte*>(keep(Image(Type::u8, {step(dst_), dst_.size.height + 2 * spare_rows}, 1, Cuda{}))) +
        spare_rows * step(dst_);
    Calls rows = *this;
    Calls columns = *this;
    rows.list = columns.list = {};
    columns.src_ = rows.dst_ = between;
    add(rows, true);
    add(columns, false);
    for (const auto& first : rows.list) {
      for (const auto& second : columns.list) list.emplace_back([=] { return first() != 0 ? -1 : second(); });
    }
  }

  static int step(ConstView view) { return static_cast<int>(view.row_stride); }

  std::vector<std::function<int()>> list;

 private:
  void* keep(Image image) { return kept_->emplace_back(std::move(image)).view().data; }

  const std::vector<void*>& libraries_;
  ConstView src_;
  View dst_;
  std::string suffix_;
  std::shared_ptr<std::vector<Image>> kept_ = std::make_shared<std::vector<Image>>();
};

}  // namespace

Npp::Npp(std::initializer_list<std::string> libraries) {
  for (const std::string& name : libraries) {
    if (void* library = name.empty() ? nullptr : dlopen(name.c_str(), RTLD_LAZY)) libraries_.push_back(library);
  }
}

std::vector<std::function<int()>> Npp::calls(const Row& row, ConstView src, View dst) const {
  if (!found() || src.batch != 1 || (row.output_type != row.type && !row.is_distance())) return {};
  Calls calls(libraries_, row, src, dst);
  const Pair size = calls.size();
  const Pair window{static_cast<int>(row.window.width), static_cast<int>(row.window.height)};
  const Pair anchor{window.first / 2, window.second / 2};
  const auto floats = [&] {
    return calls.on_gpu(host_view(row.float_weights.data(), {std::ssize(row.float_weights), 1}));
  };
  const auto over_rectangle = [&](const std::string& name) {
    calls.both(name, "", window, anchor);
    calls.two_passes(window.second, [&](Calls& pass, bool along_x) {
      const Pair line = along_x ? Pair{window.first, 1} : Pair{1, window.second};
      const Pair middle = along_x ? Pair{anchor.first, 0} : Pair{0, anchor.second};
      pass.bordered(name + "Border", line, middle, replicate);
      // NPP 13.2's plain minimum faults on a column of 101 bytes, which would end the run.
      if (line.second <= 31 || row.op == "box") pass.plain(name, line, middle);
    });
  };

  if (row.op.starts_with("convolve") && row.has_float_weights()) {
    calls.both("Filter", row.type == Type::f32 ? "" : "32f", floats(), window, anchor);
  } else if (row.op.starts_with("convolve")) {
    calls.both("Filter", "", calls.on_gpu(host_view(row.whole_weights.data(), row.window)), window, anchor,
               row.divisor);
  } else if (row.op == "gaussian") {
    calls.both("FilterGaussAdvanced", "", window.first, floats());
    const int mask_size = window.first <= 5 ? 200 + window.first / 5 : 100 * (window.first / 2 + 1);
    if (window.first <= 15 && window.first % 2 == 1) calls.both("FilterGauss", "", mask_size);
    calls.two_passes(window.second, [&](Calls& pass, bool along_x) {
      pass.both(along_x ? "FilterRow" : "FilterColumn", row.type == Type::f32 ? "" : "32f", floats(), window.first,
                anchor.first);
    });
  } else if (row.op == "box") {
    over_rectangle("FilterBox");
    void* buffer = calls.buffer(
        [&](void* bytes) { calls.bind("FilterBoxBorderAdvancedGetDeviceBufferSize", size, row.channels, bytes)(); });
    calls.bordered("FilterBoxBorderAdvanced", window, anchor, replicate, buffer);
  } else if (row.op == "min" || row.op == "max") {
    over_rectangle(row.op == "min" ? "FilterMin" : "FilterMax");
  } else if (row.op.starts_with("erode")) {
    const std::vector<std::uint8_t> full(row.window.area(), 1);
    calls.both("Erode", "", calls.on_gpu(row.mask.cells().value_or(host_view(full.data(), row.window))), window,
               anchor);
  } else if (row.op == "median") {
    void* buffer = calls.buffer(
        [&](void* bytes) { calls.bind("FilterMedianGetBufferSize" + calls.suffix(), size, window, bytes)(); });
    // NVIDIA's Border form can fault from 7x7 on, which would end the run.
    const bool is_drop_in = dlsym(libraries_[0], "tamisNppLastMessage") != nullptr;
    if (is_drop_in || row.window.area() <= 25) calls.bordered("FilterMedianBorder", window, anchor, buffer, replicate);
    calls.plain("FilterMedian", window, anchor, buffer);
  } else if (row.is_distance()) {
    void* buffer = calls.buffer([&](void* bytes) { calls.bind("DistanceTransformPBAGetBufferSize", size, bytes)(); });
    void* const none = nullptr;
    calls.list.push_back(calls.bind("DistanceTransformPBA" + calls.suffix(), src.data, Calls::step(src),
                                    std::uint8_t{0}, std::uint8_t{0}, none, 0, none, 0, none, 0, dst.data,
                                    Calls::step(dst), size, buffer));
  }
  return calls.list;
}

}  // namespace bench
