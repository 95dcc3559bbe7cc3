// Times the same calls in the drop-in and in NVIDIA's NPP, for the functions that are not among tamis_bench's rows, and
// writes TSV. It fails if the drop-in is slower on any. tests/npp checks their results.
#include <dlfcn.h>
#include <npp.h>

#include <CLI/CLI.hpp>

#include <cstdio>
#include <map>
#include <regex>

#include "rows/inputs.hpp"
#include "tamis/io.hpp"
#include "timing.hpp"

namespace bench {
namespace {

using namespace tamis;

constexpr NppiPoint origin{0, 0};
constexpr NppiBorderType replicate = NPP_BORDER_REPLICATE;

class Library {
 public:
  explicit Library(const std::string& file) : handle_(dlopen(file.c_str(), RTLD_LAZY | RTLD_LOCAL)) {
    if (handle_ == nullptr) throw std::runtime_error("cannot load " + file);
  }

  template <class Function>
  Function* find(const char* name) const {
    void* function = dlsym(handle_, name);
    if (function == nullptr) throw std::runtime_error(std::string("there is no ") + name);
    return reinterpret_cast<Function*>(function);
  }

 private:
  void* handle_;
};

/// A function of the stage's library.
#define NPP(name) library.find<decltype(name)>(#name)

void check(NppStatus status) {
  if (status != NPP_SUCCESS) throw std::runtime_error("the status is " + std::to_string(status));
}

/// One library's images and calls for one row. All images are square, with no padding.
class Stage {
 public:
  /// `picture` gives the source for a type and channels.
  Stage(const Library& library, NppStreamContext context, int side, std::function<ConstView(Type, int)> picture)
      : library(library), size{side, side}, context_(context), picture_(std::move(picture)) {}

  template <class T>
  T* source(int channels = 1) {
    return keep<T>(Image::from(picture_(type_of<T>, channels), Cuda{}));
  }
  /// The source's upper and lower halves, as 1 and 0.
  Npp8u* mask() {
    const View image = cuda_view(source<Npp8u>(), {size.width, size.height});
    threshold(image, image, {.level = 127.0});
    return image.row<Npp8u>(0);
  }
  template <class T>
  T* blank(int channels = 1) {
    return keep<T>(Image(type_of<T>, {size.width, size.height}, channels, Cuda{}));
  }
  template <class T>
  [[nodiscard]] int step(const T* /*image*/, int channels = 1) const {
    return size.width * channels * static_cast<int>(sizeof(T));
  }
  template <class T>
  T* on_gpu(const std::vector<T>& entries) {
    const Size bytes{static_cast<std::int64_t>(entries.size() * sizeof(T)), 1};
    return keep<T>(Image::from(host_view(reinterpret_cast<const Npp8u*>(entries.data()), bytes), Cuda{}));
  }
  /// It is zeroed, as NPP's batches need.
  template <class Query, class... Arguments>
  Npp8u* buffer(Query query, Arguments... arguments) {
    check(query(arguments..., &buffer_bytes));
    auto* data = keep<Npp8u>(Image(Type::u8, {buffer_bytes + 1, 1}, 1, Cuda{}));
    cudaMemset(data, 0, buffer_bytes);
    return data;
  }

  /// Adds a call to the row's work.
  template <class Function, class... Arguments>
  void add(Function function, Arguments... arguments) {
    calls_.push_back([=, context = context_] { return function(arguments..., context); });
  }
  /// The same for a Border form on the whole source.
  template <class S, class D, class... Parameters, class... Arguments>
  void add_filter(NppStatus (*function)(const S*, int, NppiSize, NppiPoint, D*, Parameters...), int channels,
                  Arguments... arguments) {
    const S* src = source<S>(channels);
    D* dst = blank<D>(channels);
    add(function, src, step(src, channels), size, origin, dst, step(dst, channels), size, arguments...);
  }
  void run() const {
    for (const auto& call : calls_) check(call());
  }

  const Library& library;
  NppiSize size;
  int buffer_bytes = 0;  ///< Of the latest buffer.
  int count = 0;         ///< This and the next are for results on the host.
  NppiConnectedRegion region{};

 private:
  template <class T>
  T* keep(Image image) {
    return static_cast<T*>(images_.emplace_back(std::move(image)).view().data);
  }

  NppStreamContext context_;
  std::function<ConstView(Type, int)> picture_;
  std::vector<Image> images_;
  std::vector<std::function<NppStatus()>> calls_;
};

void gradient(Stage& stage, bool all_outputs) {
  const Library& library = stage.library;
  const auto* src = stage.source<Npp8u>();
  const auto output = [&] { return stage.blank<Npp16s>(); };
  const int step = 2 * stage.size.width;
  stage.add(NPP(nppiGradientVectorPrewittBorder_8u16s_C1R_Ctx), src, stage.step(src), stage.size, origin, output(),
            step, output(), step, all_outputs ? output() : nullptr, step, all_outputs ? stage.blank<Npp32f>() : nullptr,
            2 * step, stage.size, NPP_MASK_SIZE_3_X_3, all_outputs ? nppiNormL2 : nppiNormL1, replicate);
}

void unsharp(Stage& stage, int channels) {
  const Library& library = stage.library;
  const bool grey = channels == 1;
  const auto* src = stage.source<Npp8u>(channels);
  const int step = stage.step(src, channels);
  stage.add(grey ? NPP(nppiFilterUnsharpBorder_8u_C1R_Ctx) : NPP(nppiFilterUnsharpBorder_8u_C3R_Ctx), src, step, origin,
            stage.blank<Npp8u>(channels), step, stage.size, 3.0F, 1.5F, 1.0F, 0.0F, replicate,
            stage.buffer(grey ? NPP(nppiFilterUnsharpGetBufferSize_8u_C1R) : NPP(nppiFilterUnsharpGetBufferSize_8u_C3R),
                         3.0F, 1.5F));
}

/// Compression works in place, so it is timed together with the labelling that it follows.
void label(Stage& stage, Npp8u* src, bool compresses) {
  const Library& library = stage.library;
  auto* dst = stage.blank<Npp32u>();
  const int area = stage.size.width * stage.size.height;
  stage.add(NPP(nppiLabelMarkersUF_8u32u_C1R_Ctx), src, stage.step(src), dst, stage.step(dst), stage.size, nppiNormInf,
            stage.buffer(NPP(nppiLabelMarkersUFGetBufferSize_32u_C1R), stage.size));
  if (!compresses) return;
  stage.add(NPP(nppiCompressMarkerLabelsUF_32u_C1IR_Ctx), dst, stage.step(dst), stage.size, area, &stage.count,
            stage.buffer(NPP(nppiCompressMarkerLabelsGetBufferSize_32u_C1R), area));
}

void label_batch(Stage& stage, bool compresses) {
  constexpr int count = 4;
  const Library& library = stage.library;
  std::vector<NppiImageDescriptor> sources;
  std::vector<NppiImageDescriptor> labels;
  std::vector<NppiBufferDescriptor> buffers;
  for (int i = 0; i < count; ++i) {
    sources.push_back({stage.mask(), stage.size.width, stage.size});
    labels.push_back({stage.blank<Npp32u>(), 4 * stage.size.width, stage.size});
    buffers.push_back(
        {stage.buffer(NPP(nppiCompressMarkerLabelsGetBufferSize_32u_C1R), stage.size.width * stage.size.height),
         stage.buffer_bytes});
  }
  auto* list = stage.on_gpu(labels);
  stage.add(NPP(nppiLabelMarkersUFBatch_8u32u_C1R_Ctx), stage.on_gpu(sources), list, count, stage.size, nppiNormInf);
  if (!compresses) return;
  stage.add(NPP(nppiCompressMarkerLabelsUFBatch_32u_C1IR_Ctx), list, stage.on_gpu(buffers),
            stage.on_gpu(std::vector<unsigned>(count)), count, stage.size, stage.buffer_bytes);
}

/// What it paints is inside the range, so every call has the same area to find.
void flood(Stage& stage, bool with_boundary_and_region) {
  const Library& library = stage.library;
  auto* image = stage.source<Npp8u>();
  const NppiPoint seed{stage.size.width / 2, stage.size.height / 2};
  cudaMemset(image + std::int64_t{seed.y} * stage.size.width, 128, stage.size.width);  // A way out for any picture.
  Npp8u* buffer = stage.buffer(NPP(nppiFloodFillGetBufferSize), stage.size);
  if (with_boundary_and_region) {
    stage.add(NPP(nppiFloodFillRangeBoundary_8u_C1IR_Ctx), image, stage.step(image), seed, 64, 192, 128, 129,
              nppiNormInf, stage.size, &stage.region, buffer);
  } else {
    stage.add(NPP(nppiFloodFillRange_8u_C1IR_Ctx), image, stage.step(image), seed, 64, 192, 128, nppiNormInf,
              stage.size, nullptr, buffer);
  }
}

Npp32f noise_levels[] = {0.01F, 0.02F, 0.03F};

#define ROW(name, ...)                                        \
  {name, [](Stage& stage) {                                   \
     [[maybe_unused]] const Library& library = stage.library; \
     __VA_ARGS__;                                             \
   }}

const std::pair<const char*, void (*)(Stage&)> rows[] = {
    ROW("gradient/8u/x,y", gradient(stage, false)),
    ROW("gradient/8u/all", gradient(stage, true)),
    ROW("canny/8u/3",
        stage.add_filter(NPP(nppiFilterCannyBorder_8u_C1R_Ctx), 1, NPP_FILTER_SOBEL, NPP_MASK_SIZE_3_X_3, 72, 256,
                         nppiNormL2, replicate, stage.buffer(NPP(nppiFilterCannyBorderGetBufferSize), stage.size))),
    ROW("harris/8u/5", stage.add_filter(NPP(nppiFilterHarrisCornersBorder_8u32f_C1R_Ctx), 1, NPP_FILTER_SOBEL,
                                        NPP_MASK_SIZE_3_X_3, NPP_MASK_SIZE_5_X_5, 0.04F, 1.0F, replicate,
                                        stage.buffer(NPP(nppiFilterHarrisCornersBorderGetBufferSize), stage.size))),
    ROW("bilateral/8u/5",
        stage.add_filter(NPP(nppiFilterBilateralGaussBorder_8u_C1R_Ctx), 1, 2, 1, 900.0F, 4.0F, replicate)),
    ROW("bilateral/8ux3/5,step2",
        stage.add_filter(NPP(nppiFilterBilateralGaussBorder_8u_C3R_Ctx), 3, 2, 2, 900.0F, 16.0F, replicate)),
    ROW("bilateral/32f/11",
        stage.add_filter(NPP(nppiFilterBilateralGaussBorder_32f_C1R_Ctx), 1, 5, 1, 0.01F, 9.0F, replicate)),
    ROW("unsharp/8u/7", unsharp(stage, 1)),
    ROW("unsharp/8ux3/7", unsharp(stage, 3)),
    ROW("wiener/8u/5", stage.add_filter(NPP(nppiFilterWienerBorder_8u_C1R_Ctx), 1, NppiSize{5, 5}, NppiPoint{2, 2},
                                        noise_levels, replicate)),
    ROW("wiener/32fx3/5", stage.add_filter(NPP(nppiFilterWienerBorder_32f_C3R_Ctx), 3, NppiSize{5, 5}, NppiPoint{2, 2},
                                           noise_levels, replicate)),
    ROW("threshold/8u/3", stage.add_filter(NPP(nppiFilterThresholdAdaptiveBoxBorder_8u_C1R_Ctx), 1, NppiSize{3, 3},
                                           2.0F, 255, 0, replicate)),
    ROW("threshold/8u/15", stage.add_filter(NPP(nppiFilterThresholdAdaptiveBoxBorder_8u_C1R_Ctx), 1, NppiSize{15, 15},
                                            2.0F, 255, 0, replicate)),
    ROW("label/mask", label(stage, stage.mask(), false)),
    ROW("label/picture", label(stage, stage.source<Npp8u>(), false)),
    ROW("label,compress/mask", label(stage, stage.mask(), true)),
    ROW("label/4 masks", label_batch(stage, false)),
    ROW("label,compress/4 masks", label_batch(stage, true)),
    ROW("flood/range", flood(stage, false)),
    ROW("flood/boundary,region", flood(stage, true)),
};

struct Settings {
  std::string only;
  std::vector<int> sides = {512, 8192};
  std::string picture;
  std::string drop_in = "libtamis_npp.so";
  std::string nvidia = "libnppif.so.13";
};

int run(const Settings& settings) {
  const Library library(settings.drop_in);
  const Library nvidia(settings.nvidia);
  const Image picture = io::read(settings.picture);
  NppStreamContext context{};
  check(NPP(nppGetStreamContext)(&context));
  std::puts("row\tside\tdrop_in_us\tnpp_us\tdrop_in_latency_us\tnpp_latency_us\tverdict");
  int status = 0;
  for (const int side : settings.sides) {
    std::map<std::pair<Type, int>, Image> sources;
    const auto source = [&](Type type, int channels) {
      Image& image = sources[{type, channels}];
      if (image.view().empty()) image = tiled(picture, type, {side, side}, channels, 1);
      return ConstView(image);
    };
    for (const auto& [name, prepare] : rows) try {
        if (!std::regex_search(name, std::regex(settings.only))) continue;
        Stage stages[] = {{library, context, side, source}, {nvidia, context, side, source}};
        std::vector<double> times;
        std::vector<Contender> contenders;
        for (Stage& stage : stages) {
          prepare(stage);
          stage.run();
          contenders.push_back({[&stage] { stage.run(); }, [&](double ms) { times.push_back(1000 * ms); }});
        }
        time_on_the_gpu(contenders);
        time_on_the_host(contenders);
        const bool slower = times[0] > times[1] || times[2] > times[3];
        std::printf("%s\t%d\t%.1f\t%.1f\t%.1f\t%.1f\t%s\n", name, side, times[0], times[1], times[2], times[3],
                    slower ? "SLOWER" : "ok");
        std::fflush(stdout);
        if (slower) status = 1;
      } catch (const std::exception& error) {
        std::fprintf(stderr, "%s at %d: %s\n", name, side, error.what());
        status = 1;
      }
  }
  return status;
}

}  // namespace
}  // namespace bench

int main(int count, char** arguments) {
  bench::Settings settings;
  CLI::App app("Times the same calls in the drop-in and in NVIDIA's NPP, and fails if the drop-in is slower");
  app.add_option("picture", settings.picture, "A photograph, which is tiled to each size")->required();
  app.add_option("--only", settings.only, "A regular expression that rows must match");
  app.add_option("--sides", settings.sides, "The images' sides; by default 512 and 8192")->delimiter(',');
  app.add_option("--drop-in", settings.drop_in, "The drop-in's library");
  app.add_option("--nvidia", settings.nvidia, "NVIDIA's libnppif");
  CLI11_PARSE(app, count, arguments);
  try {
    return bench::run(settings);
  } catch (const std::exception& error) {
    std::fprintf(stderr, "tamis_bench_drop_in: %s\n", error.what());
    return 1;
  }
}
