// The CPU back end's threads. Also run under ThreadSanitizer.
#include <atomic>
#include <cstring>
#include <filesystem>
#include <thread>

#include "support/every_filter.hpp"
#include "support/examples.hpp"

namespace tamis::test {
namespace {

using enum Type;

std::ptrdiff_t live_threads() { return std::distance(std::filesystem::directory_iterator("/proc/self/task"), {}); }

using Threads = BackEndTest;

TEST_P(Threads, EveryCountGivesTheSameBits) {
  constexpr Size size{400, 303};
  for (const Type type : {u8, f32}) {
    reference::Plane input = random_plane(type, size);
    for (reference::Real& value : input.values)
      value = type == f32 && value != 8 ? static_cast<float>(value / 7) : value;
    const Canvas src(device(), input);
    for (const std::int64_t side : {3, 13, 35}) {
      for (const Filter& filter : every_filter(side)) {
        Image alone = Image::like(src);
        Image shared = Image::like(src);
        filter.run(src, alone, {.threads = 1});
        filter.run(src, shared, {});
        EXPECT_EQ(std::memcmp(alone.view().data, shared.view().data, size.area() * size_of(type)), 0)
            << filter.name << ' ' << name(type) << ' ' << side;
      }
    }
  }
}

TEST_P(Threads, RegionsAreTheSameWithEveryCount) {
  constexpr Size size{700, 500};
  const Canvas src(device(), random_plane(i32, size));
  for (const Filter& filter : every_region_filter()) {
    const Canvas alone(device(), Shape{i32, size});
    filter.run(src, alone, {.threads = 1});
    for (const std::string_view method : {"", "general"}) {
      const ForceMethod forced(method);
      const Canvas shared(device(), Shape{i32, size});
      filter.run(src, shared, {});
      EXPECT_EQ(std::memcmp(alone.view().data, shared.view().data, size.area() * size_of(i32)), 0)
          << filter.name << ' ' << method;
    }
  }
}

TEST_P(Threads, EveryCountChoosesTheSameOfTwoEquallyNearVoxels) {
  constexpr Size size{150, 70};
  constexpr std::int64_t depth = 90;
  Image src(u8, size, 1, device(), depth);
  Noise noise(1);
  // Dense at one end and sparse at the other, so that both ways of solving a slice have their turn.
  for (std::int64_t i = 0; i < size.area() * depth; ++i)
    src.view().row<std::uint8_t>(0)[i] = noise.real() < (i < 10 * size.area() ? 0.02 : 1e-4) ? 0 : 1;
  const auto nearest_with = [&](int threads) {
    Image nearest(i32, size, 3, device(), depth);
    volume::distance_transform(volume::stack(src.view()), {.nearest = volume::stack(nearest.view())}, {},
                               {.threads = threads});
    return nearest;
  };
  EXPECT_EQ(std::memcmp(nearest_with(1).view().data, nearest_with(0).view().data, size.area() * depth * 12), 0);
}

TEST_P(Threads, CallersShareNothing) {
  constexpr Size size{400, 300};
  const Canvas src(device(), random_plane(u8, size));
  std::atomic<int> wrong = 0;
  const auto rounds = [&](std::int64_t side) {
    for (const Filter& filter : every_filter(side)) {
      const Canvas first(device(), Shape{u8, size});
      const Canvas again(device(), Shape{u8, size});
      filter.run(src, first, {});
      filter.run(src, again, {});
      wrong += first.samples() != again.samples() ? 1 : 0;
    }
  };
  {
    const std::jthread callers[] = {std::jthread(rounds, 5), std::jthread(rounds, 7), std::jthread(rounds, 7)};
  }
  EXPECT_EQ(wrong, 0);
}

TEST_P(Threads, AWatcherCanEndACall) {
  struct Impatient : Watcher {
    void poll() override {
      if (--polls_left <= 0) throw std::domain_error("enough");
    }
    std::atomic<int> polls_left = 1;
  };
  const Canvas src(device(), random_plane(i32, {300, 200}));
  const Canvas dst(device(), Shape{i32, {300, 200}});
  for (const auto& filters : {every_filter(), every_region_filter()}) {
    for (const Filter& filter : filters) {
      Impatient watcher;
      EXPECT_THROW(filter.run(src, dst, {.watcher = &watcher}), std::domain_error) << filter.name;
    }
  }
}

TEST_P(Threads, NoneStartForASmallCallOrALimitOfOne) {
  GTEST_FLAG_SET(death_test_style, "threadsafe");  // A fresh process, in which no pool exists yet.
  const auto started = [] {
    const std::ptrdiff_t before = live_threads();
    Canvas small(device(), random_plane(u8, {64, 64}));
    Canvas large(device(), random_plane(u8, {1000, 500}));
    for (const Filter& filter : every_filter(3)) {
      filter.run(small, small, {});
      filter.run(large, large, {.threads = 1});
    }
    return static_cast<int>(live_threads() - before);
  };
  EXPECT_EXIT(std::_Exit(started()), testing::ExitedWithCode(0), "");
}

TAMIS_INSTANTIATE(Threads, testing::Values(on_cpu));

}  // namespace
}  // namespace tamis::test
