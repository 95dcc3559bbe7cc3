// Calls are ordered on the caller's stream, share nothing, and can be captured in a graph.
#include <atomic>
#include <chrono>
#include <iostream>
#include <thread>

#include "cuda/runtime.hpp"
#include "support/every_filter.hpp"
#include "support/examples.hpp"
#include "support/text.hpp"

namespace tamis::test {
namespace {

using enum Type;

/// Holds up a stream until it is opened, or for five seconds.
class Gate {
 public:
  explicit Gate(cudaStream_t stream) : stream_(stream) { check(cudaLaunchHostFunc(stream, wait, this)); }
  ~Gate() { open(); }
  Gate(const Gate&) = delete;
  Gate& operator=(const Gate&) = delete;

  /// Returns false if something has waited for the stream in the meantime.
  bool open() {
    const bool held = !open_.exchange(true);
    cudaStreamSynchronize(stream_);
    return held;
  }

 private:
  static void wait(void* gate) {
    std::atomic<bool>& open = static_cast<Gate*>(gate)->open_;
    for (int i = 0; i < 5000 && !open; ++i) std::this_thread::sleep_for(std::chrono::milliseconds(1));
    open = true;
  }

  cudaStream_t stream_;
  std::atomic<bool> open_ = false;
};

/// Captures the filter on an image of 3, then replays it on two others.
bool replays_rightly(const Filter& filter, Type type) {
  constexpr Size size{64, 64};
  Canvas src(Cuda{}, flat(type, size, 3));
  const Canvas dst(Cuda{}, Shape{type, size});
  const SideStream stream;
  cudaGraph_t graph = nullptr;
  cudaGraphExec_t replay = nullptr;
  check(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
  try {
    filter.run(src, dst, {.stream = stream});
  } catch (const Error&) {
    cudaStreamEndCapture(stream, &graph);
    throw;
  }
  check(cudaStreamEndCapture(stream, &graph));
  check(cudaGraphInstantiateWithFlags(&replay, graph, 0));

  bool right = dst.untouched();
  for (const reference::Plane& input : {flat(type, size, 8), random_plane(type, size)}) {
    src.write(src, {input});
    check(cudaGraphLaunch(replay, stream));
    const Canvas expected(Cuda{}, Shape{type, size});
    filter.run(src, expected, {});
    right = right && dst.samples() == expected.samples();
  }
  check(cudaGraphExecDestroy(replay));
  check(cudaGraphDestroy(graph));
  return right;
}

using Streams = BackEndTest;

TEST_P(Streams, CallsWaitTheirTurnAndDoNotSynchronise) {
  constexpr Size size{300, 200};
  const Canvas input(device(), random_plane(u8, size));
  for (const std::int64_t side : {5, 41}) {
    for (const Filter& filter : every_filter(side)) {
      const Canvas expected(device(), Shape{u8, size});
      const SideStream stream;
      filter.run(input, expected, {.stream = stream});  // CUDA may synchronise when it first loads a kernel.
      const Canvas src(device(), Shape{u8, size});
      const Canvas dst(device(), Shape{u8, size});

      Gate gate(stream);
      check(cudaMemcpyAsync(src.view().data, input.view().data, size.area(), cudaMemcpyDeviceToDevice, stream));
      filter.run(src, dst, {.stream = stream});
      ASSERT_TRUE(gate.open()) << filter.name << ' ' << side << " waited for its stream";
      EXPECT_TRUE(dst.samples() == expected.samples()) << filter.name << ' ' << side;
    }
  }
}

// The kernels for small images start before the one ahead of them has ended.
TEST_P(Streams, EachCallSeesWhatTheLastOneWrote) {
  for (const Size size : {Size{200, 120}, Size{1024, 600}}) {
    const reference::Plane input = random_plane(u8, size);
    for (const std::int64_t side : {3, 7}) {
      // Each call moves the picture along, so a stale read never heals.
      const auto after_many_calls = [&](Device where) {
        const Canvas even(where, input);
        const Canvas odd(where, Shape{u8, size});
        std::vector<double> weights(side * side);
        weights[0] = 1;
        const Kernel shift({side, side}, weights);
        for (int round = 0; round < 100; ++round) {
          convolve(even, odd, shift, {.border = Border::wrap});
          if (round % 20 == 0) {
            median(odd, even, {.window = {side, side}, .border = Border::wrap});
          } else {
            convolve(odd, even, shift, {.border = Border::wrap});
          }
        }
        return even.samples();
      };
      EXPECT_TRUE(after_many_calls(device()) == after_many_calls(Host{})) << text(size, " side ", side);
    }
  }
}

TEST_P(Streams, ThreadsShareNoWeights) {
  constexpr Size size{2048, 2048};
  const Canvas src(device(), flat(f32, size, 1));
  std::atomic<int> wrong = 0;
  const auto rounds = [&](double weight) {
    try {
      const SideStream stream;
      Image dst = Image::like(src);
      Image counts(Type::i64, {1, 1}, 1, device(), 200);
      for (std::int64_t round = 0; round < counts.batch(); ++round) {
        convolve(src, dst, Kernel({5, 5}, std::vector(25, weight)), {}, {.stream = stream});
        count_in_range(dst, counts.view().item(round), {25 * weight, 25 * weight}, {.stream = stream});
      }
      const Image found = counts.to(Host{}, stream);
      for (std::int64_t round = 0; round < counts.batch(); ++round)
        wrong += *found.view().row<std::int64_t>(0, round) != size.area() ? 1 : 0;
    } catch (const std::exception& error) {
      ADD_FAILURE() << error.what();
    }
  };
  std::thread other(rounds, 1);
  rounds(2);
  other.join();
  EXPECT_EQ(wrong, 0);
}

TEST_P(Streams, GraphsReplay) {
  for (const Type type : {u8, f32, f64}) {
    for (const std::int64_t side : {5, 41}) {
      for (const Filter& filter : every_filter(side)) {
        EXPECT_TRUE(replays_rightly(filter, type)) << filter.name << ' ' << name(type) << ' ' << side;
      }
    }
  }
}

TEST_P(Streams, VolumesCanBeCaptured) {
  for (const Type type : {u8, f32}) {
    for (const Filter& filter : every_volume_filter())
      EXPECT_TRUE(replays_rightly(filter, type)) << filter.name << ' ' << name(type);
  }
}

TEST_P(Streams, RegionsCanBeCaptured) {
  for (const Filter& filter : every_region_filter()) EXPECT_TRUE(replays_rightly(filter, i32)) << filter.name;
}

TEST_P(Streams, CaptureAsTheFirstCall) {
  GTEST_FLAG_SET(death_test_style, "threadsafe");  // A fresh process, not a fork of this one's context.
  const auto all_replay = [] {
    // Backwards, so that the very first call is one that needs scratch.
    const std::vector<Filter> filters = every_filter();
    return std::all_of(filters.rbegin(), filters.rend(), [](const Filter& filter) {
      std::cerr << filter.name << ' ';
      return replays_rightly(filter, f32);
    });
  };
  EXPECT_EXIT(std::_Exit(all_replay() ? 0 : 1), testing::ExitedWithCode(0), "");
}

TAMIS_INSTANTIATE(Streams, testing::Values(on_cuda));

}  // namespace
}  // namespace tamis::test
