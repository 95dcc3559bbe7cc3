#include "trial.hpp"

#include <dlfcn.h>

#include <algorithm>
#include <cmath>
#include <cstring>
#include <numbers>
#include <sstream>

#include "reference/samples.hpp"

namespace tamis::test {
namespace {

constexpr std::byte unwritten{0x5a};
constexpr int batch_size = 3;

/// Of two types in `text`, the narrower.
Type type_in(const std::string& text) {
  using enum Type;
  for (const auto& [spelling, type] : {std::pair{"8u", u8},
                                       {"8s", i8},
                                       {"16u", u16},
                                       {"16s", i16},
                                       {"32u", u32},
                                       {"16f", f16},
                                       {"32f", f32},
                                       {"64f", f64}}) {
    if (text.find(spelling) != std::string::npos) return type;
  }
  return i32;
}

Type type_in(const Parameter& parameter) { return type_in(parameter.type); }

/// The samples of a type are from 0, or minus this if it is signed, up to this.
double span_of(Type type) {
  return is_float(type) ? 200 : std::min(static_cast<double>(reference::highest(type)), 1e5);
}

/// A prime number of random samples, for larger images to repeat.
const std::vector<std::byte>& noise(Type type) {
  static std::map<Type, std::vector<std::byte>> pools;
  std::vector<std::byte>& pool = pools[type];
  if (!pool.empty()) return pool;
  pool.resize(std::size_t{50'021} * size_of(type));
  std::mt19937 random(1);
  std::uniform_real_distribution<double> uniform(reference::lowest(type) < 0 ? -span_of(type) : 0, span_of(type));
  for (std::size_t at = 0; at < pool.size(); at += size_of(type)) {
    reference::store(type, &pool[at], reference::to_sample(type, uniform(random)));
  }
  return pool;
}

/// Noise; or for the functions on areas, few values, or labels of which some are too large to be compressed.
std::vector<std::byte> samples_for(const Function& function, Type type, NppiSize roi, std::size_t bytes) {
  std::vector<std::byte> samples(bytes);
  const std::vector<std::byte>& pool = noise(type);
  for (std::size_t at = 0; at < bytes; at += pool.size())
    std::memcpy(&samples[at], pool.data(), std::min(pool.size(), bytes - at));
  if (!function.finds_areas()) return samples;
  std::mt19937 random(bytes);
  const unsigned values = function.is({"Compress"}) ? roi.width * roi.height + 9 : 4;
  for (std::size_t at = 0; at < bytes; at += size_of(type))
    reference::store(type, &samples[at], random() % 2 == 0 ? 1 : random() % values);
  return samples;
}

double sample(ConstView view, std::int64_t i, std::int64_t y) {
  return static_cast<double>(reference::load(view.type, view.row(y) + i * size_of(view.type)));
}

/// Whether two results are the same but for rounding, or for the choice among equally near sites.
bool agree(const Function& function, const std::string& output, ConstView a, ConstView b, std::int64_t i,
           std::int64_t y) {
  if (a.channels == 2 && function.is({"Distance"})) {
    const std::int64_t x = i / 2;
    const Point from = output == "pDstManhattan" ? Point{} : Point{x, y};
    const auto squared = [&](ConstView pairs) {
      return std::pow(sample(pairs, 2 * x, y) - from.x, 2) + std::pow(sample(pairs, 2 * x + 1, y) - from.y, 2);
    };
    return squared(a) == squared(b);
  }
  const double error = std::abs(sample(a, i, y) - sample(b, i, y));
  if (output == "pDstAngle") return std::min(error, 2 * std::numbers::pi - error) < 2e-3;
  if (function.is({"FilterMin", "FilterMax", "nppiErode", "nppiDilate", "Morph", "Count", "Threshold", "Canny"}) ||
      function.finds_areas())
    return error == 0;
  if (!is_float(a.type)) return error <= 1;
  return error <= (a.type == Type::f16 ? 0.5 : 5e-3 + 1e-5 * std::abs(sample(a, i, y)));
}

}  // namespace

void* ours(const std::string& name) { return dlsym(RTLD_DEFAULT, name.c_str()); }

Geometry Geometry::random(const Function& function, std::mt19937& random, int least, int most) {
  const auto between = [&](int low, int high) { return low + static_cast<int>(random() % (high - low + 1)); };
  const auto side = [&] { return static_cast<int>(least * std::pow(1.0 * most / least, between(0, 1000) / 1000.0)); };
  Geometry g{.roi = {side(), side()}, .mask = {between(1, 9), between(1, 9)}};
  g.anchor = {between(0, g.mask.width - 1), between(0, g.mask.height - 1)};
  g.offset = {between(0, 6), between(0, 6)};
  g.beyond = {between(0, 6), between(0, 6)};
  g.padding = between(0, 5);
  const int most_radius = function.is({"Gauss"}) ? 7 : function.is({"VectorPrewitt", "VectorScharr"}) ? 1 : 2;
  g.side = 2 * between(1, most_radius) + 1;
  if (function.is({"Threshold"})) g.mask.height = g.mask.width |= 1;
  g.norm = between(nppiNormL1, nppiNormL2);
  return g;
}

std::ostream& operator<<(std::ostream& out, const Geometry& g) {
  return out << "roi " << g.roi.width << 'x' << g.roi.height << " mask " << g.mask.width << 'x' << g.mask.height << '@'
             << g.anchor.x << ',' << g.anchor.y << " offset " << g.offset.x << ',' << g.offset.y << " beyond "
             << g.beyond.x << ',' << g.beyond.y << " pad " << g.padding << " side " << g.side << " norm " << g.norm;
}

Trial::Trial(const Function& function, const Geometry& geometry, Place place, const Library& library)
    : function_(function), geometry_(geometry), place_(place), library_(library) {
  nppGetStreamContext(&context_);
  if (function.is({"Threshold"})) geometry_.mask.height = geometry_.mask.width;
  const Geometry& g = geometry_;
  const double mask_sizes[] = {200, 201, 400, 500, 600, 700, 800};
  arguments = {{"oSizeROI", g.roi},
               {"oSrcSize", NppiSize{g.offset.x + g.roi.width + g.beyond.x, g.offset.y + g.roi.height + g.beyond.y}},
               {"oSrcOffset", g.offset},
               {"oMaskSize", g.mask},
               {"oAnchor", g.anchor},
               {"nMaskSize", 1.0 * g.mask.width},
               {"nAnchor", 1.0 * g.anchor.x},
               {"nFilterTaps", 1.0 * g.side},
               {"eMaskSize", mask_sizes[g.side / 2 - 1]},
               {"eBorderType", double{NPP_BORDER_REPLICATE}},
               {"eNorm", 1.0 * (function.finds_areas() ? g.norm % 2 : g.norm)},
               {"eFilterType", double{NPP_FILTER_SOBEL}},
               {"nLowThreshold", g.side == 3 ? 250.0 : 2500.0},
               {"nHighThreshold", g.side == 3 ? 500.0 : 5000.0},
               {"eAvgWindowSize", mask_sizes[g.side / 2 - 1]},
               {"nK", 0.04},
               {"nScale", g.side == 3 ? 1e-10 : 1e-14},
               {"nRadius", 1.0 + g.anchor.x % 4},
               {"nStepBetweenSrcPixels", 1.0 + g.anchor.y % 3},
               {"nValSquareSigma", std::pow(span_of(type_in(function.parameters.front())) / 3, 2)},
               {"nPosSquareSigma", 9.0},
               {"nSigma", 1.5},
               {"nWeight", 0.7},
               {"nThreshold", 0.0},
               {"nDelta", 2.3},
               {"nValGT", 200.0},
               {"nValLE", 199.0},
               {"oSeed", NppiPoint{g.roi.width / 2, g.roi.height / 3}},
               {"nBatchSize", double{batch_size}},
               {"nStartingNumber", 1.0 * g.roi.width * g.roi.height},
               {"nPerImageBufferSize", 1.0},
               {"pAntialiasingDeviceBuffer", static_cast<void*>(nullptr)}};
  for (const Parameter& parameter : function.parameters) {
    const std::string& name = parameter.name;
    if (name == "pSrc" || name == "pSrcDst") add_source(parameter);
    if (name.ends_with("List"))
      add_batch(parameter);
    else if (name.starts_with("pDst") || name == "pCounts")
      add_output(parameter);
    if (name == "pKernel" || name == "pMask") add_weights(parameter);
    if (name == "pBuffer" || name == "pDeviceBuffer") {
      arguments[name] = buffers.emplace(name, Buffer(place, buffer_size())).first->second.data();
    }
  }
  add_bounds();
  add_host_arrays();
}

const Buffer& Trial::buffer_of(const std::string& name) const {
  return (buffers.contains(name) ? buffers : host_buffers).at(name);
}

void Trial::watch(const std::string& name, View layout) {
  layout.row_stride = layout.row_bytes();
  outputs_[name] = layout;
  untouched_[name] = buffer_of(name).contents();
}

std::byte* Trial::add(const std::string& name, const std::vector<std::byte>& contents) {
  std::byte* data = buffers.emplace(name, Buffer(place_, contents.size())).first->second.data();
  transfer(data, contents.data(), contents.size());
  arguments[name] = data;
  return data;
}

void Trial::add_source(const Parameter& parameter) {
  const Type type = type_in(parameter);
  const int pixel = function_.channels() * size_of(type);
  const int step = (geometry_.roi.width + 2 * margin + geometry_.padding) * pixel;
  const std::size_t size = std::size_t{1} * step * (geometry_.roi.height + 2 * margin);
  std::byte* data = add(parameter.name, samples_for(function_, type, geometry_.roi, size));
  arguments[parameter.name] = data + margin * step + margin * pixel;
  arguments["nSrcStep"] = arguments["nSrcDstStep"] = 1.0 * step;
  if (parameter.name == "pSrcDst")
    watch("pSrcDst", {nullptr, type, {step / pixel, geometry_.roi.height + 2 * margin}, function_.channels()});
}

void Trial::add_batch(const Parameter& parameter) {
  const std::string& name = parameter.name;
  if (name == "pBufferList")
    return static_cast<void>(add(name, std::vector<std::byte>(batch_size * sizeof(NppiBufferDescriptor))));
  if (name == "pNewMaxLabelIDList") {
    add(name, std::vector(batch_size * sizeof(Npp32u), unwritten));
    return watch(name, {nullptr, Type::u32, {batch_size, 1}});
  }
  const Type type = name == "pSrcBatchList" ? type_in(function_.ending()) : Type::u32;
  std::vector<std::byte> list(batch_size * sizeof(NppiImageDescriptor));
  for (int i = 0; i < batch_size; ++i) {
    const int share = function_.is({"Advanced"}) ? i + 1 : 1;
    const NppiSize size{(geometry_.roi.width + share - 1) / share, (geometry_.roi.height + share - 1) / share};
    const int columns = size.width + geometry_.padding + i;
    const std::size_t bytes = std::size_t{1} * columns * size.height * size_of(type);
    const std::string image = name + '[' + std::to_string(i) + ']';
    void* data =
        add(image, name == "pDstBatchList" ? std::vector(bytes, unwritten) : samples_for(function_, type, size, bytes));
    const NppiImageDescriptor entry{data, columns * size_of(type), size};
    std::memcpy(&list[i * sizeof entry], &entry, sizeof entry);
    if (name != "pSrcBatchList") watch(image, {nullptr, type, {columns, size.height}});
  }
  add(name, list);
}

void Trial::add_host_arrays() {
  const std::map<std::string, std::vector<double>> arrays = {{"aNoise", {0.01, 0.02, 0.01, 0.04}},
                                                             {"minValue", {1, 0, 1}},
                                                             {"maxValue", {2, 1, 3}},
                                                             {"newValue", {70, 80, 90}},
                                                             {"boundaryValue", {7, 8, 9}},
                                                             {"pNewNumber", {-1}},
                                                             {"pConnectedRegion", std::vector(8, -1.0)}};
  for (const Parameter& parameter : function_.parameters) {
    const std::string& name = parameter.name;
    if (!arrays.contains(name)) continue;
    const std::vector<double>& values = arrays.at(name);
    arguments[name] = values.front();
    if (parameter.type.find('*') == std::string::npos) continue;
    const Type type = type_in(parameter);
    std::byte* data =
        host_buffers.emplace(name, Buffer(Place::host, values.size() * size_of(type))).first->second.data();
    for (std::size_t i = 0; i < values.size(); ++i) reference::store(type, data + i * size_of(type), values[i]);
    arguments[name] = data;
    if (name.starts_with('p')) watch(name, {nullptr, type, {std::ssize(values), 1}});
  }
}

void Trial::add_output(const Parameter& parameter) {
  const std::string& name = parameter.name;
  const bool pairs = function_.is({"Distance"}) && name != "pDstTransform";
  View view{nullptr,
            type_in(parameter),
            {geometry_.roi.width, geometry_.roi.height},
            name == "pDst" && !function_.is({"C3C1R"}) ? function_.channels()
            : pairs                                    ? 2
                                                       : 1};
  if (name == "pCounts") view.size = {std::min(function_.channels(), 3), 1};
  view.size.width += name == "pCounts" ? 0 : geometry_.padding;  // The padding is compared too.
  view.row_stride = view.row_bytes();
  add(name, std::vector(view.row_stride * view.size.height, unwritten));
  arguments[std::string("n").append(name, 1).append("Step")] = static_cast<double>(view.row_stride);
  watch(name, view);
}

void Trial::add_weights(const Parameter& parameter) {
  const Type type = type_in(parameter);
  const NppiSize mask = geometry_.mask;
  const int count = function_.has("nFilterTaps") ? geometry_.side
                    : function_.has("nMaskSize") ? mask.width
                                                 : mask.width * mask.height;
  std::vector<std::byte> weights(std::size_t{1} * count * size_of(type));
  std::mt19937 random(count);
  for (int i = 0; i < count; ++i) {
    const double whole = i == count / 2 ? 5 : type == Type::u8 ? (random() % 3 != 0 ? 1 : 0) : random() % 11 - 2.0;
    const double weight = is_float(type) && parameter.name == "pKernel" ? whole / (3.7 * count) : whole;
    reference::store(type, &weights[i * size_of(type)], reference::to_sample(type, weight));
  }
  add(parameter.name, weights);
  arguments["nDivisor"] = 3.0 * count + 1;
}

void Trial::add_bounds() {
  const Type type = type_in(function_.parameters.front());
  const double span = span_of(type);
  arguments["nMinSiteValue"] = 0.0;
  arguments["nMaxSiteValue"] = std::floor(span / 100);
  if (!function_.has("lowerBound")) return;
  for (const int end : {0, 1}) {
    for (int c = 0; c < 3; ++c)
      reference::store(type, &bounds_[end][c * size_of(type)], 10 + 20 * c + 50 * (c + 1) * end);
    arguments[end == 0 ? "lowerBound" : "upperBound"] =
        function_.channels() == 1 ? Value(10.0 + 90 * end) : Value(bounds_[end]);
  }
}

std::size_t Trial::buffer_size() const {
  const auto query = [&](const std::string& name, auto... values) {
    reinterpret_cast<NppStatus (*)(decltype(values)...)>(library_(name))(values...);
  };
  const std::string ending = function_.ending();
  const NppiSize roi = geometry_.roi;
  std::size_t size = 0;  // Those that write 32 bits write its low half.
  if (function_.is({"MedianBorder"})) {
    query("nppiFilterMedianBorderGetBufferSize" + ending + "_Ctx", roi, geometry_.mask, &size, NPP_BORDER_REPLICATE,
          context_);
  } else if (function_.is({"Median"})) {
    query("nppiFilterMedianGetBufferSize" + ending + "_Ctx", roi, geometry_.mask, &size, context_);
  } else if (function_.is({"Count"})) {
    query("nppiCountInRangeGetBufferHostSize" + ending + "_Ctx", roi, &size, context_);
  } else if (function_.is({"Morph"})) {
    query("nppiMorphGetBufferSize" + ending, roi, &size);
  } else if (function_.is({"Canny", "Harris"})) {
    query("nppi" + function_.family() + "GetBufferSize", roi, &size);
  } else if (function_.is({"Unsharp"})) {
    const auto number = [&](const char* name) { return static_cast<float>(std::get<double>(arguments.at(name))); };
    query("nppiFilterUnsharpGetBufferSize" + ending, number("nRadius"), number("nSigma"), &size);
  } else if (function_.is({"FloodFill"})) {
    query("nppiFloodFillGetBufferSize", roi, &size);
  } else if (function_.is({"Compress"})) {
    query("nppiCompressMarkerLabelsGetBufferSize_32u_C1R", roi.width * roi.height, &size);
  } else if (function_.is({"Label"})) {
    query("nppiLabelMarkersUFGetBufferSize_32u_C1R", roi, &size);
  } else if (function_.is({"Box"})) {
    query(std::string("nppiFilterBoxBorderAdvancedGetDeviceBufferSize") + (function_.is({"64f"}) ? "_64" : ""), roi,
          function_.channels(), &size);
  } else {
    query("nppiDistanceTransformPBAGetBufferSize", roi, &size);
  }
  // NVIDIA's functions can overrun what their queries ask for; ours get not a byte more.
  return library_(function_.name + "_Ctx") == ours(function_.name + "_Ctx") ? size : 2 * size + (1 << 24);
}

NppStatus Trial::run(cudaStream_t stream) const {
  NppStreamContext context = context_;
  context.hStream = stream;
  return function_.call(library_(function_.name + "_Ctx"), arguments, &context);
}

NppStatus Trial::run_without_context() const { return function_.call(library_(function_.name), arguments, nullptr); }

bool Trial::touched_nothing() const {
  return std::ranges::all_of(untouched_,
                             [&](const auto& output) { return buffer_of(output.first).contents() == output.second; });
}

std::string Trial::difference(const Trial& other) const {
  std::ostringstream report;
  for (const auto& [name, layout] : outputs_) {
    const std::vector<std::byte> mine = buffer_of(name).contents();
    const std::vector<std::byte> theirs = other.buffer_of(name).contents();
    ConstView a = layout;
    ConstView b = layout;
    a.data = mine.data();
    b.data = theirs.data();
    const int size = size_of(a.type);
    const std::int64_t samples = a.size.area() * a.channels;
    std::int64_t unequal = 0;
    std::int64_t wrong = 0;
    std::ostringstream first;
    for (std::int64_t y = 0; y < a.size.height; ++y) {
      if (std::memcmp(a.row(y), b.row(y), a.row_bytes()) == 0) continue;
      for (std::int64_t i = 0; i < a.size.width * a.channels; ++i) {
        if (std::equal(a.row(y) + i * size, a.row(y) + (i + 1) * size, b.row(y) + i * size)) continue;
        ++unequal;
        if (!agree(function_, name, a, b, i, y) && wrong++ == 0) {
          first << ", first (" << i / a.channels << ',' << y << ")[" << i % a.channels << "] " << sample(a, i, y)
                << " vs " << sample(b, i, y);
        }
      }
    }
    // Channels can tie for the steepest; and equally near sites are too rare to excuse most pairs.
    const std::int64_t excused = function_.is({"GradientVector"}) && function_.is({"C3C1R"}) ? samples / 1000 : 0;
    const bool mostly_ties = function_.is({"Distance"}) && a.channels == 2 && samples > 2000 && unequal > samples / 5;
    if (wrong > excused || mostly_ties) {
      report << ' ' << name << ": " << wrong << " wrong and " << unequal << " unequal of " << samples << first.str()
             << ';';
    }
  }
  return report.str();
}

}  // namespace tamis::test
