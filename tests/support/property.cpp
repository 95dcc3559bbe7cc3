#include "support/property.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <iostream>
#include <set>

#include "cuda/litter.hpp"

namespace tamis::test {
namespace {

using reference::Real;

constexpr int max_failures = 4;
constexpr int draws_per_case = 1000;
constexpr double reference_steps = 1e6;  // For one case.

bool is_instrumented() { return setting("TAMIS_TEST_INSTRUMENTED") == 1; }

struct Position {
  std::int64_t index;
  int channel;
  std::int64_t y;
  std::int64_t x;

  friend auto operator<=>(const Position&, const Position&) = default;
  [[nodiscard]] const std::byte* pixel(ConstView view) const { return view.row(y, index) + x * view.pixel_bytes(); }
  [[nodiscard]] Real sample(ConstView view) const {
    return reference::load(view.type, pixel(view) + channel * size_of(view.type));
  }
};

/// One run of a case.
class Trial {
 public:
  Trial(const Case& drawn, Device device);

  /// Runs the filter, and says what is wrong if anything is.
  std::string verdict();
  [[nodiscard]] std::string_view method() const { return method_; }

 private:
  void run();
  [[nodiscard]] std::vector<Position> every_position() const;
  [[nodiscard]] std::vector<Position> sampled_positions(ConstView result, std::size_t count) const;
  [[nodiscard]] std::vector<Position> disputed_positions(ConstView result, std::size_t count) const;
  [[nodiscard]] std::string compare(ConstView result, const std::vector<Position>& positions) const;

  const Case& case_;
  const Scene& scene_;
  int channels_;  // Those that are written.
  Picture picture_;
  std::shared_ptr<Canvas> src_canvas_;
  std::shared_ptr<Canvas> dst_canvas_;
  View src_;
  View dst_;
  std::string_view method_;
};

Trial::Trial(const Case& drawn, Device device)
    : case_(drawn), scene_(drawn.scene), channels_(scene_.dst.channels - (scene_.skip_alpha ? 1 : 0)) {
  const Shape& src = scene_.src;
  const Shape& dst = scene_.dst;
  if (scene_.overlap && src.type == dst.type && src.channels == dst.channels) {
    const auto [dx, dy] = *scene_.overlap;
    Shape both = src;
    both.size = {src.size.width + std::abs(dx), src.size.height + std::abs(dy)};
    src_canvas_ = dst_canvas_ = std::make_shared<Canvas>(device, both, scene_.src_layout);
    const Point origin{std::max<std::int64_t>(-dx, 0), std::max<std::int64_t>(-dy, 0)};
    src_ = src_canvas_->view().crop({origin.x, origin.y, src.size.width, src.size.height});
    dst_ = dst_canvas_->view().crop({origin.x + dx, origin.y + dy, dst.size.width, dst.size.height});
  } else {
    src_canvas_ = std::make_shared<Canvas>(device, src, scene_.src_layout);
    dst_canvas_ = std::make_shared<Canvas>(device, dst, scene_.dst_layout);
    src_ = src_canvas_->view();
    dst_ = dst_canvas_->view();
  }
  Noise noise;
  picture_.assign(src.batch * src.channels, {src.type, src.size});
  for (reference::Plane& plane : picture_) scene_.content.paint(plane, noise);
  src_canvas_->write(src_, picture_);
}

void Trial::run() {
  Execution execution{.threads = one_of({0, 0, 0, 1, 3})};
  std::optional<Canvas> scratch;
  if (src_.device.is_cuda() && chance(50)) {
    // No more than the call asks for, full of rubbish, and either flush against an unmapped page or misaligned.
    std::size_t bytes = 0;
    case_.run(src_, dst_, {.scratch_query = &bytes});
    const std::int64_t room = static_cast<std::int64_t>(bytes) + one_of({0, 0, 255});
    scratch.emplace(src_.device, Shape{Type::u8, {room, 1}}, Layout{.at_end = true});
    if (bytes > 0) execution.scratch = {scratch->view().data, bytes};
  }
#if TAMIS_WITH_CUDA
  if (src_.device.is_cuda() && !is_instrumented()) litter_shared_memory(between(0, UINT32_MAX));
#endif
  case_.run(src_, dst_, execution);
  method_ = last_method();
}

std::string Trial::verdict() {
  run();
  if (const auto offset = dst_canvas_->stray_write(dst_, channels_)) return text("stray write at dst + ", *offset);
  if (src_canvas_ != dst_canvas_ && !src_canvas_->untouched()) return "src has changed";
  const Image result = dst_canvas_->read(dst_);
  const double samples = dst_.size.area() * dst_.batch * channels_;
  const double affordable = std::max(reference_steps / (scene_.window.area() + 40), 16.0);
  return compare(result, samples <= affordable ? every_position() : sampled_positions(result, affordable));
}

std::vector<Position> Trial::every_position() const {
  std::vector<Position> positions;
  for (std::int64_t index = 0; index < dst_.batch; ++index) {
    for (int channel = 0; channel < channels_; ++channel) {
      for (std::int64_t y = 0; y < dst_.size.height; ++y) {
        for (std::int64_t x = 0; x < dst_.size.width; ++x) positions.push_back({index, channel, y, x});
      }
    }
  }
  return positions;
}

std::vector<Position> Trial::sampled_positions(ConstView result, std::size_t count) const {
  std::vector<Position> positions = disputed_positions(result, count / 2);
  Noise noise;
  const auto below = [&](std::int64_t limit) { return static_cast<std::int64_t>(noise.whole(0, limit - 1)); };
  const auto along = [&](std::int64_t length) {
    if (noise.real() < 0.7) return below(length);
    const std::int64_t inset = below(std::min<std::int64_t>(length, 2));
    return noise.real() < 0.5 ? inset : length - 1 - inset;
  };
  while (positions.size() < count) {
    positions.push_back(
        {below(dst_.batch), static_cast<int>(below(channels_)), along(dst_.size.height), along(dst_.size.width)});
  }
  std::ranges::sort(positions);
  positions.erase(std::unique(positions.begin(), positions.end()), positions.end());
  return positions;
}

/// Where the result is furthest from a second opinion: the CPU's automatic choice, on packed images. This finds the
/// lone wrong pixel that sampling would miss; the reference still decides.
std::vector<Position> Trial::disputed_positions(ConstView result, std::size_t count) const {
  const ForceMethod automatic({});
  Canvas src(Host{}, scene_.src);
  src.write(src, picture_);
  Image other = Image::like(result);
  copy(result, other);
  case_.run(src, other, {});

  std::multiset<std::pair<double, Position>> disputes;
  for (std::int64_t index = 0; index < result.batch; ++index) {
    for (std::int64_t y = 0; y < result.size.height; ++y) {
      if (std::memcmp(result.row(y, index), other.view().row(y, index), result.row_bytes()) == 0) continue;
      for (std::int64_t i = 0; i < result.size.width * channels_; ++i) {
        const Position at{index, static_cast<int>(i % channels_), y, i / channels_};
        const auto a = static_cast<double>(at.sample(result));
        const auto b = static_cast<double>(at.sample(other));
        if (std::isnan(a) ? std::isnan(b) : a == b && std::signbit(a) == std::signbit(b)) continue;
        const double gap = std::isnan(a - b) ? INFINITY : std::abs(a - b);
        if (disputes.size() == count && gap <= disputes.begin()->first) continue;
        disputes.emplace(gap, at);
        if (disputes.size() > count) disputes.erase(disputes.begin());
      }
    }
  }
  std::vector<Position> positions;
  positions.reserve(count);
  for (const auto& dispute : disputes) positions.push_back(dispute.second);
  return positions;
}

std::string Trial::compare(ConstView result, const std::vector<Position>& positions) const {
  const Rect region = scene_.region.value_or(Rect{});
  const reference::Plane* current = nullptr;
  Oracle oracle;
  std::string first;
  std::int64_t wrong = 0;
  Point low{result.size.width, result.size.height};
  Point high;
  for (const Position& at : positions) {
    const reference::Plane* plane = &picture_[at.index * src_.channels + at.channel % src_.channels];
    if (plane != std::exchange(current, plane)) oracle = case_.oracle(*plane);
    const auto expected = oracle({{region.x + at.x, region.y + at.y},
                                  at.channel,
                                  at.pixel(result),
                                  at.index,
                                  std::span(picture_).subspan(at.index * src_.channels, src_.channels)});
    if (expected.accepts(at.sample(result))) continue;
    low = {std::min(low.x, at.x), std::min(low.y, at.y)};
    high = {std::max(high.x, at.x), std::max(high.y, at.y)};
    if (wrong++ > 0) continue;
    first = text(Point{at.x, at.y}, " channel ", at.channel, " image ", at.index, " is ", at.sample(result), ", not ",
                 expected.low, expected.low < expected.high ? text("..", expected.high) : "");
  }
  return wrong == 0
             ? ""
             : text(first, "; ", wrong, " of ", positions.size(), " checked are wrong, from ", low, " to ", high);
}

/// The methods on tensor cores must all run on sm_90, unless it or the build stands in for another card.
bool may_be_lacking(std::string_view method) {
  return (method.ends_with("tensor") || method.ends_with("toeplitz") || method == "split_floats" ||
          method.ends_with("thresholds")) &&
         (gpus().devices[0].compute_capability != 90 || setting("TAMIS_TEST_OTHER_CARD") == 1);
}

/// Whether the forced method, if there is one, would run.
bool takes(const BackEnd& back_end, const Case& drawn) {
  if (back_end.method.empty()) return true;
  std::size_t bytes = 0;
  const Scene& scene = drawn.scene;
  drawn.run(shape_only(scene.src, back_end.device, scene.src_layout),
            shape_only(scene.dst, back_end.device, scene.dst_layout), {.scratch_query = &bytes});
  return last_method() == back_end.method;
}

}  // namespace

double PropertyTest::affordable(double steps) {
  if (is_instrumented()) return std::min(5e6 / steps, 1e5);
  return device().is_cuda() ? std::min(2e8 / steps, 6e5) : std::min(2e7 / steps, 2e5);
}

void PropertyTest::holds_for(const std::function<Case()>& draw) {
  const BackEnd& back_end = GetParam();
  const std::int64_t wanted = setting("TAMIS_TEST_CASES").value_or(60);
  const auto only = setting("TAMIS_TEST_CASE");
  const bool verbose = setting("TAMIS_TEST_VERBOSE") == 1;
  const std::uint64_t seed = std::hash<std::string>{}(text(back_end.name, setting("TAMIS_TEST_SEED").value_or(0)));

  std::int64_t checked = 0;
  int failures = 0;
  const std::int64_t end = only ? *only + 1 : std::max<std::int64_t>(wanted, 20) * draws_per_case;
  for (std::int64_t number = only.value_or(0); number < end && checked < wanted && failures < max_failures; ++number) {
    with_seed(seed + number, [&] {
      const Case drawn = draw();
      const auto description = [&] { return text("case ", number, ": ", drawn.call, "; ", drawn.scene); };
      std::string verdict;
      try {
        if (!takes(back_end, drawn)) return;
        if (verbose) std::cerr << description() << '\n';
        Trial trial(drawn, back_end.device);
        verdict = trial.verdict();
        if (!verdict.empty()) verdict = text(trial.method(), ": ", verdict);
        checked += back_end.method.empty() || trial.method() == back_end.method ? 1 : 0;
      } catch (const std::exception& error) {
        verdict = text(last_method(), ": ", error.what());
        failures += back_end.device.is_cuda() ? 2 : 0;  // The context may be dead.
      }
      if (verdict.empty()) return;
      ADD_FAILURE() << description() << "\n  " << verdict;
      ++failures;
    });
  }
  if (checked == 0 && failures == 0 && may_be_lacking(back_end.method)) GTEST_SKIP() << "this card or build lacks it";
  if (failures == 0 && !only) {
    EXPECT_EQ(checked, wanted) << "the method takes too few of the cases drawn";
  }
}

}  // namespace tamis::test
