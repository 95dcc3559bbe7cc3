// Times Tamis, NPP and a copy on the GPU, and writes TSV. docs/performance.md describes the method.
#include <cuda_runtime_api.h>

#include <CLI/CLI.hpp>
#include <chrono>
#include <cstdio>
#include <map>
#include <regex>

#include "inputs.hpp"
#include "npp.hpp"
#include "tamis/io.hpp"
#include "tamis/methods.hpp"

namespace bench {
namespace {

using namespace tamis;

struct Settings {
  std::string only;
  std::vector<std::string> rows;
  std::pair<std::int64_t, std::int64_t> size = {8192, 8192};
  std::int64_t batch = 1;
  int offset = 0;
  std::string picture;
  std::string method;
  std::string drop_in;
  bool no_npp = false;
  bool latency = false;
};

/// The median of several runs, in milliseconds: between CUDA events, or for `latency` from the call to its completion.
double time_of(const std::function<void()>& work, bool latency) {
  const auto on_the_clock = [&] {
    const auto start = std::chrono::steady_clock::now();
    work();
    synchronize(Cuda{});
    return std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now() - start).count();
  };
  synchronize(Cuda{});
  const double warm_up = on_the_clock();
  std::vector<double> times(latency ? 101 : warm_up > 100 ? 1 : warm_up > 20 ? 3 : 9);
  if (latency) {
    std::ranges::generate(times, on_the_clock);
  } else {
    std::vector<cudaEvent_t> events(times.size() + 1);
    for (cudaEvent_t& event : events) cudaEventCreate(&event);
    for (cudaEvent_t event : events) {
      if (event != events.front()) work();
      cudaEventRecord(event);
    }
    synchronize(Cuda{});
    for (std::size_t i = 0; i < times.size(); ++i) {
      float elapsed = 0;
      cudaEventElapsedTime(&elapsed, events[i], events[i + 1]);
      times[i] = elapsed;
    }
    for (cudaEvent_t event : events) cudaEventDestroy(event);
  }
  std::ranges::sort(times);
  return times[times.size() / 2];
}

/// An image on the GPU with spare rows above and below, for NPP's plain forms to read.
class Padded {
 public:
  Padded(ConstView model, Type type, std::int64_t spare_rows, int offset) {
    view = {nullptr, type, model.size, model.channels, 0, model.batch, 0, Cuda{}};
    view.row_stride = view.row_bytes() + offset * size_of(type);
    view.batch_stride = view.row_stride * view.size.height;
    memory_ = Image(Type::u8, {view.row_stride, model.size.height * model.batch + 2 * spare_rows}, 1, Cuda{});
    view.data = memory_.view().row(spare_rows) + offset * size_of(type);
  }

  void spoil() { cudaMemset(view.data, 0x5a, view.batch_stride * view.batch); }

  View view;

 private:
  Image memory_;
};

class Benchmark {
 public:
  explicit Benchmark(const Settings& settings)
      : settings_(settings), size_{settings.size.first, settings.size.second}, drop_in_({settings.drop_in}) {
    if (!settings.picture.empty()) picture_ = io::read(settings.picture);
    if (!settings.drop_in.empty() && !drop_in_.found()) throw std::runtime_error("cannot load " + settings.drop_in);
  }

  void run(const Row& row) {
    const std::vector<Image>& inputs = inputs_for(row);
    Padded src(inputs[0], row.type, row.window.height + 4, settings_.offset);
    Padded dst(inputs[0], row.output_type(), 1, settings_.offset);
    double tamis_ms = 0;
    double drop_in_ms = 0;
    double npp_ms = 0;
    std::string_view method;
    const auto through_drop_in = drop_in_.calls(row, src.view, dst.view);
    for (const Image& input : inputs) {
      copy(input, src.view);
      const auto checked_time = [&](const std::function<void()>& work, Rounding rounding) {
        dst.spoil();
        const double time = time_of(work, settings_.latency);
        check(row, input, dst.view, rounding);
        return time;
      };
      tamis_ms = std::max(tamis_ms, checked_time([&] { row.run(src.view, dst.view, {}); }, Rounding::nearest_even));
      method = last_method();
      if (!through_drop_in.empty())
        drop_in_ms = std::max(drop_in_ms, checked_time(through_drop_in[0], Rounding::toward_zero));
      if (&input == inputs.data() && !settings_.no_npp) npp_ms = time_npp(row, src.view, dst.view);
    }
    // A copy of half the bytes that the filter reads and writes moves as many in all.
    const std::size_t bytes = (src.view.row_bytes() + dst.view.row_bytes()) / 2 * size_.height * settings_.batch;
    const Image other = Image::like(dst.view);
    const double copy_ms = time_of(
        [&] { cudaMemcpyAsync(dst.view.data, other.view().data, bytes, cudaMemcpyDeviceToDevice); }, settings_.latency);

    std::printf("%s\t%s\t%d\t%s", row.op.c_str(), row.type_name.c_str(), row.channels, row.window_name.c_str());
    for (const double time : {tamis_ms, npp_ms, copy_ms, drop_in_ms})
      time > 0 ? std::printf("\t%.4g", time) : std::printf("\t");
    std::printf("\t%s\n", std::string(method).c_str());
    std::fflush(stdout);
  }

 private:
  const std::vector<Image>& inputs_for(const Row& row) {
    std::vector<Image>& inputs =
        inputs_[row.is_distance() ? row.window_name : row.type_name + '/' + std::to_string(row.channels)];
    if (!inputs.empty()) return inputs;
    inputs.push_back(row.is_distance() ? sites(row.window_name, picture_, size_, settings_.batch)
                                       : noise(row.type, size_, row.channels, settings_.batch));
    if (picture_ && !row.is_distance())
      inputs.push_back(tiled(*picture_, row.type, size_, row.channels, settings_.batch));
    return inputs;
  }

  /// The fastest entry point's time, or 0. Large medians take NPP seconds, so they are timed on a strip and scaled.
  [[nodiscard]] double time_npp(const Row& row, ConstView src, View dst) const {
    const Rect strip{
        0, 0, size_.width,
        row.op == "median" && row.window.area() > 200 ? std::min<std::int64_t>(size_.height, 512) : size_.height};
    // NPP reads out of bounds when there is no site.
    if (row.is_distance() && row.window_name == "none") return 0;
    double best = 0;
    for (const auto& call : npp_.calls(row, src.crop(strip), dst.crop(strip))) {
      int status = 0;
      const double time = time_of([&] { status = call(); }, settings_.latency);
      if (status == 0 && (best == 0 || time < best)) best = time;
    }
    return best * static_cast<double>(size_.height) / static_cast<double>(strip.height);
  }

  const Settings& settings_;
  Size size_;
  std::optional<Image> picture_;
  std::map<std::string, std::vector<Image>> inputs_;
  Npp npp_{"libnppif.so.13", "libnppim.so.13", "libnppif.so.12", "libnppim.so.12"};
  Npp drop_in_;
};

int run(Settings settings) {
  if (settings.rows.empty()) settings.rows = standard_rows();
  const ForceMethod forced(settings.method);
  const std::regex wanted(settings.only);
  Benchmark benchmark(settings);
  std::puts("op\ttype\tchannels\twindow\ttamis_ms\tnpp_ms\tcopy_ms\tdrop_in_ms\tmethod");
  int status = 0;
  for (const std::string& row : settings.rows) {
    try {
      if (std::regex_search(row, wanted)) benchmark.run(Row(row));
    } catch (const std::exception& error) {
      std::fprintf(stderr, "%s: %s\n", row.c_str(), error.what());
      status = 1;
    }
  }
  return status;
}

}  // namespace
}  // namespace bench

int main(int count, char** arguments) {
  bench::Settings settings;
  CLI::App app("Times Tamis, NPP and a copy on the GPU");
  app.add_option("rows", settings.rows, "Rows such as median/u16/1/9x3; by default the standard ones");
  app.add_option("--only", settings.only, "A regular expression that rows must match");
  app.add_option("--size", settings.size, "WIDTHxHEIGHT")->delimiter('x');
  app.add_option("--batch", settings.batch, "Images in a batch");
  app.add_option("--offset", settings.offset, "Samples by which to misalign the first row, and each after it");
  app.add_option("--picture", settings.picture, "Also time on this picture, tiled; the slower time counts");
  app.add_option("--method", settings.method, "Force this method where it applies");
  app.add_option("--drop-in", settings.drop_in, "Also time through this libtamis_npp.so");
  app.add_flag("--no-npp", settings.no_npp, "Do not time NPP");
  app.add_flag("--latency", settings.latency, "Time from each call to its completion, on the host's clock");
  CLI11_PARSE(app, count, arguments);
  try {
    return bench::run(settings);
  } catch (const std::exception& error) {
    std::fprintf(stderr, "tamis_bench: %s\n", error.what());
    return 1;
  }
}
