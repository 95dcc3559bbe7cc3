// Proves the median and sorting networks on the host.
//
// By the zero-one principle, a network of minima and maxima is right for all inputs if it is for those made of 0 and 1.
// On those, minimum is AND and maximum is OR, so each bit of a word tries another input.
#include "ops/rank/network.hpp"

#include <gtest/gtest.h>

#include <bit>
#include <bitset>
#include <numeric>
#include <random>
#include <set>

namespace tamis::detail {
namespace {

using Op = Network::Op;
constexpr int lane_bits = 10;
using Lanes = std::bitset<1 << lane_bits>;

/// The nodes that `root` depends on, in order.
std::set<int> cone_of(const Network& network, int root) {
  std::set<int> cone{root};
  for (int i = root; i >= 0; --i) {
    const auto [op, a, b] = network.nodes[i];
    if (op != Op::load && cone.contains(i)) cone.insert({a, b});
  }
  return cone;
}

/// Checks that `root` is the value of rank `rank` among `width` x `height` inputs from (`left`, `top`) on: for every
/// input of zeros and ones if that is feasible, else for random ones that are on the verge of changing the result.
void expect_selects(const Network& network, int root, int rank, int left, int top, int width, int height) {
  const int count = width * height;
  const std::set<int> cone_set = cone_of(network, root);
  const std::vector<int> cone(cone_set.begin(), cone_set.end());

  // Reading just its own window, and all of it, is also what keeps a NaN to its own outputs.
  int loads = 0;
  for (const int i : cone) {
    const auto [op, x, y] = network.nodes[i];
    if (op != Op::load) continue;
    ASSERT_TRUE(x >= left && x < left + width && y >= top && y < top + height);
    ++loads;
  }
  ASSERT_EQ(loads, count);

  std::vector<Lanes> inputs(count);
  std::vector<Lanes> values(network.nodes.size());
  const auto result = [&] {
    for (const int i : cone) {
      const auto [op, a, b] = network.nodes[i];
      values[i] = op == Op::load  ? inputs[(b - top) * width + a - left]
                  : op == Op::min ? values[a] & values[b]
                                  : values[a] | values[b];
    }
    return values[root];
  };
  const int ones_needed = count - rank;

  if (count <= 25) {
    const int low_bits = std::min(count, lane_bits);
    std::vector<Lanes> expected(count + 1);  // By the number of ones among the other inputs.
    for (unsigned lane = 0; lane < Lanes().size(); ++lane) {
      for (int i = 0; i < low_bits; ++i) inputs[i][lane] = (lane >> i & 1) != 0;
      for (int ones = 0; ones <= count; ++ones)
        expected[ones][lane] = std::popcount(lane % (1U << low_bits)) + ones >= ones_needed;
    }
    for (unsigned high = 0; high < 1U << (count - low_bits); ++high) {
      for (int i = low_bits; i < count; ++i) inputs[i] = (high >> (i - low_bits) & 1) != 0 ? ~Lanes() : Lanes();
      ASSERT_TRUE(result() == expected[std::popcount(high)]) << high;
    }
    return;
  }

  std::mt19937 random(root);
  std::vector<int> order(count);
  std::iota(order.begin(), order.end(), 0);
  for (int round = 0; round < 16; ++round) {
    std::ranges::fill(inputs, Lanes());
    for (std::size_t lane = 0; lane < Lanes().size(); ++lane) {
      std::ranges::shuffle(order, random);
      for (int i = 0; i < ones_needed - round % 2; ++i) inputs[order[i]][lane] = true;
    }
    ASSERT_TRUE(round % 2 == 0 ? result().all() : result().none());
  }
}

TEST(Networks, SelectTheMedianOfEachWindow) {
  std::vector<NetworkShape> shapes(std::begin(median_network_shapes), std::end(median_network_shapes));
  shapes.insert(shapes.end(), cube_network_shapes.begin(), cube_network_shapes.end());
  for (int side = 3; side <= 9; ++side) shapes.push_back({side, 1, 4});  // The CPU's.
  for (const NetworkShape shape : shapes) {
    const Network network = NetworkBuilder::medians(shape);
    const int rows = shape.side * shape.depth;
    const int count = shape.side * rows;
    ASSERT_EQ(std::ssize(network.outputs), shape.tile_width * shape.tile_height);
    for (const auto [x, y, low, high] : network.outputs) {
      SCOPED_TRACE(testing::Message() << "side " << shape.side << ", output " << x << ", " << y);
      expect_selects(network, low, (count - 1) / 2, x, y * shape.depth, shape.side, rows);
      if (high != low || count % 2 == 0) expect_selects(network, high, count / 2, x, y * shape.depth, shape.side, rows);
    }
  }
}

TEST(Networks, SortTheLowerHalfOfEachWindow) {
  for (const int side : half_network_sides) {
    const int kept = side * side / 2 + 1;
    for (const NetworkShape shape : {NetworkShape{side, 4, 2}, NetworkShape{side, 1, 4}}) {
      const Network network = NetworkBuilder::lower_halves(shape);
      ASSERT_EQ(std::ssize(network.outputs), shape.tile_width * shape.tile_height * kept);
      // Every rank of the last window, and of the others the two ends.
      for (const auto [index, y, node, same] : network.outputs) {
        const bool last = index / kept == shape.tile_width - 1 && y == shape.tile_height - 1;
        if (last || index % kept % (kept - 1) == 0)
          expect_selects(network, node, index % kept, index / kept, y, side, side);
      }
    }
  }
}

TEST(Networks, SelectTheMiddleAndTheNext) {
  for (const int count : middle_network_sizes) {
    SCOPED_TRACE(testing::Message() << count << " inputs");
    const Network network = NetworkBuilder::selector(count, count / 2, count / 2 + 1);
    expect_selects(network, network.outputs[0].low, count / 2, 0, 0, count, 1);
    expect_selects(network, network.outputs[0].high, count / 2 + 1, 0, 0, count, 1);
  }
}

TEST(Networks, Sort) {
  for (const int count : sorting_network_sizes) {
    const Network network = NetworkBuilder::sorter(count);
    ASSERT_EQ(std::ssize(network.outputs), count);
    for (const Network::Output& output : network.outputs) {
      SCOPED_TRACE(testing::Message() << "rank " << output.x << " of " << count);
      expect_selects(network, output.low, output.x, 0, 0, count, 1);
    }
  }
}

}  // namespace
}  // namespace tamis::detail
