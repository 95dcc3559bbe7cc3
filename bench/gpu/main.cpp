// Times Tamis, NPP and a copy on the GPU, and writes TSV. docs/performance.md describes the method.
#include <cuda_runtime_api.h>

#include <CLI/CLI.hpp>

#include <cstdio>
#include <map>
#include <regex>
#include <span>

#include "npp.hpp"
#include "rows/inputs.hpp"
#include "tamis/io.hpp"
#include "tamis/methods.hpp"
#include "timing.hpp"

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
    const std::span<const Image> all = inputs_for(row);
    const std::span inputs = row.filter->prefers_picture ? all.last(1) : all;
    Padded src(inputs[0], row.type, row.window.height + 4, settings_.offset);
    Padded dst(inputs[0], row.output_type, 1, settings_.offset);
    const auto through_drop_in = drop_in_.calls(row, src.view, dst.view);
    // A copy of half the bytes that the filter reads and writes moves as many in all.
    const std::size_t bytes = (src.view.row_bytes() + dst.view.row_bytes()) / 2 * size_.height * settings_.batch;
    const Image other = Image::like(dst.view);
    double tamis_ms = 0;
    double drop_in_ms = 0;
    double npp_ms = 0;
    double copy_ms = 0;
    std::string_view method;
    for (const Image& input : inputs) {
      copy(input, src.view);
      std::vector<Contender> contenders;
      const auto enter_checked = [&](const Work& work, Rounding rounding, double& slowest) {
        dst.spoil();
        work();
        check(row, input, dst.view, rounding);
        contenders.push_back({work, [&slowest](double ms) { slowest = std::max(slowest, ms); }});
      };
      enter_checked([&] { row.run(src.view, dst.view, {}); }, Rounding::nearest_even, tamis_ms);
      method = last_method();
      if (!through_drop_in.empty()) enter_checked(through_drop_in[0], Rounding::toward_zero, drop_in_ms);
      if (&input == inputs.data()) {
        if (!settings_.no_npp) enter_npp(contenders, row, src.view, dst.view, npp_ms);
        contenders.push_back(
            {[&] { cudaMemcpyAsync(dst.view.data, other.view().data, bytes, cudaMemcpyDeviceToDevice); },
             [&](double ms) { copy_ms = ms; }});
      }
      (settings_.latency ? time_on_the_host : time_on_the_gpu)(contenders);
    }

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

  /// Each entry point that takes the row. Large medians take NPP seconds, so they are timed on a strip and scaled.
  void enter_npp(std::vector<Contender>& contenders, const Row& row, ConstView src, View dst, double& fastest) const {
    const Rect strip{
        0, 0, size_.width,
        row.op == "median" && row.window.area() > 200 ? std::min<std::int64_t>(size_.height, 512) : size_.height};
    // NPP reads out of bounds when there is no site.
    if (row.is_distance() && row.window_name == "none") return;
    const double scale = static_cast<double>(size_.height) / static_cast<double>(strip.height);
    for (const auto& call : npp_.calls(row, src.crop(strip), dst.crop(strip))) {
      if (call() != 0) continue;
      contenders.push_back({call, [&fastest, scale](double ms) {
                              fastest = fastest == 0 ? ms * scale : std::min(fastest, ms * scale);
                            }});
    }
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
