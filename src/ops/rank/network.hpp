// Builds networks of minima and maxima that select order statistics. Plain C++: the build runs it to write
// median_networks.inc, and the tests run it to prove the networks.
//
// The windows of a tile of outputs share a core. That is sorted once; the tile is then halved again and again, each
// half merging in the strip that its windows have in common and dropping the values that can no longer be the median
// (Adams 2021; Sugy 2025).
#pragma once

#include <algorithm>
#include <array>
#include <climits>
#include <map>
#include <tuple>
#include <vector>

namespace tamis::detail {

struct Network {
  enum class Op { load, min, max };
  /// A load of the input at column `a` and row `b`, or an operation on two earlier nodes. The rows of a cube are in the
  /// order of core/depth.hpp.
  struct Node {
    Op op;
    int a;
    int b;
  };
  /// The nodes of an output's two middle values; one node twice if the window's area is odd.
  struct Output {
    int x;
    int y;
    int low;
    int high;
  };
  std::vector<Node> nodes;
  std::vector<Output> outputs;
};

struct NetworkShape {
  int side;  ///< Of the window.
  int tile_width;
  int tile_height;
  int depth = 1;  ///< Of the window: 1, or its side.
  bool is_one_row = false;
};

/// The networks that the build generates. Taller tiles save under a fifth of the work, and need twice the registers.
inline constexpr std::array<NetworkShape, 14> median_network_shapes{{{2, 4, 4},
                                                                     {3, 4, 4},
                                                                     {4, 4, 2},
                                                                     {5, 4, 2},
                                                                     {6, 4, 2},
                                                                     {7, 4, 2},
                                                                     {8, 4, 2},
                                                                     {9, 4, 2},
                                                                     {10, 4, 2},
                                                                     {11, 4, 2},
                                                                     {12, 4, 2},
                                                                     {13, 4, 2},
                                                                     {14, 4, 2},
                                                                     {15, 4, 2}}};
inline constexpr std::array<NetworkShape, 2> cube_network_shapes{{{3, 4, 2, 3}, {5, 4, 2, 5}}};
inline constexpr std::array<int, 4> half_network_sides{3, 5, 7, 9};
inline constexpr std::array<int, 4> sorting_network_sizes{9, 16, 27, 33};
inline constexpr std::array<int, 10> middle_network_sizes{3, 5, 7, 9, 13, 15, 21, 27, 29, 37};

class NetworkBuilder {
 public:
  /// Output (x, y) is the median of the inputs from (x, y) to (x + side - 1, y + side - 1), in all slices.
  static Network medians(NetworkShape shape) { return NetworkBuilder().of_windows(shape); }

  /// The same windows' values in order, up to the median. With n of those, output (x n + i, y) is the i-th least.
  static Network lower_halves(NetworkShape shape) {
    NetworkBuilder builder;
    builder.keeps_lower_half_ = true;
    return builder.of_windows(shape);
  }

  /// Output (i, 0) is the i-th least of the inputs (0, 0) to (count - 1, 0).
  static Network sorter(int count) {
    NetworkBuilder builder;
    const List list = builder.sorted({{}, {count, 1, 1}});
    for (int i = 0; i < count; ++i) builder.network_.outputs.push_back({i, 0, list[i], list[i]});
    return builder.without_dead_nodes();
  }

  /// Its one output has the `low`-th and the `high`-th least of those.
  static Network selector(int count, int low, int high) {
    NetworkBuilder builder;
    const List list = builder.sorted({{}, {count, 1, 1}});
    builder.network_.outputs.push_back({0, 0, list[low], list[high]});
    return builder.without_dead_nodes();
  }

 private:
  using List = std::vector<int>;  ///< Nodes, in ascending order of value.
  using Op = Network::Op;

  using PerAxis = std::array<int, 3>;

  struct Area {
    PerAxis begin = {};
    PerAxis end = {};

    [[nodiscard]] int side(int axis) const { return std::max(end[axis] - begin[axis], 0); }
    [[nodiscard]] int size() const { return side(0) * side(1) * side(2); }
    /// The parts before and after a cut `at` cells in.
    [[nodiscard]] std::array<Area, 2> cut(int axis, int at) const {
      std::array parts{*this, *this};
      parts[0].end[axis] = parts[1].begin[axis] = begin[axis] + at;
      return parts;
    }
    /// The first axis of the shortest side that can be cut.
    [[nodiscard]] int shortest() const {
      return std::ranges::min({0, 1, 2}, {}, [&](int axis) { return side(axis) > 1 ? side(axis) : INT_MAX; });
    }
    [[nodiscard]] int longest() const {
      return std::ranges::max({0, 1, 2}, {}, [&](int axis) { return side(axis); });
    }
    auto operator<=>(const Area&) const = default;
  };

  Network of_windows(NetworkShape shape) {
    window_ = {shape.side, shape.is_one_row ? 1 : shape.side, shape.depth};
    select({{}, {shape.tile_width, shape.tile_height, 1}}, {}, {}, 0);
    return without_dead_nodes();
  }

  int node(Op op, int a, int b) {
    if (op != Op::load && a > b) std::swap(a, b);
    const auto [found, is_new] = known_.try_emplace({op, a, b}, static_cast<int>(network_.nodes.size()));
    if (is_new) network_.nodes.push_back({op, a, b});
    return found->second;
  }

  /// Batcher's odd-even merge, for lists of any lengths.
  List merged(const List& a, const List& b) {
    if (a.empty() || b.empty()) return a.empty() ? b : a;
    if (a.size() == 1 && b.size() == 1) return {node(Op::min, a[0], b[0]), node(Op::max, a[0], b[0])};
    const auto every_other = [](const List& list, std::size_t first) {
      List part;
      for (std::size_t i = first; i < list.size(); i += 2) part.push_back(list[i]);
      return part;
    };
    const List evens = merged(every_other(a, 0), every_other(b, 0));
    const List odds = merged(every_other(a, 1), every_other(b, 1));
    List result{evens[0]};
    for (std::size_t i = 0; i < odds.size() || i + 1 < evens.size(); ++i) {
      if (i < odds.size() && i + 1 < evens.size()) {
        result.push_back(node(Op::min, odds[i], evens[i + 1]));
        result.push_back(node(Op::max, odds[i], evens[i + 1]));
      } else {
        result.push_back(i < odds.size() ? odds[i] : evens[i + 1]);
      }
    }
    return result;
  }

  /// A strip is cut into lines, which later strips will want again; a line is cut next to its longest sorted part.
  /// So is any part of a cube, into planes first.
  [[nodiscard]] std::array<Area, 2> halves(const Area& area) const {
    const bool in_cube = window_[2] > 1;
    const int axis = !in_cube ? area.shortest() : area.side(0) > 1 ? 0 : area.side(1) > 1 ? 1 : 2;
    const int length = area.side(axis);
    for (int part = length - 1; part >= 2 && (length == area.size() || in_cube); --part) {
      for (int start = 0; start + part <= length; ++start) {
        if (sorted_.contains(area.cut(axis, start)[1].cut(axis, part)[0]))
          return area.cut(axis, start > 0 ? start : part);
      }
    }
    return area.cut(axis, length / 2);
  }

  List sorted(const Area& area) {
    if (area.size() == 0) return {};
    if (area.size() == 1) return {node(Op::load, area.begin[0], area.begin[1] * window_[2] + area.begin[2])};
    if (const auto found = sorted_.find(area); found != sorted_.end()) return found->second;
    const auto [first, second] = halves(area);
    const List first_list = sorted(first);
    return sorted_[area] = merged(first_list, sorted(second));
  }

  /// `list` holds what still matters of `seen`, a part of every window of `tile`, once `dropped` lesser values are
  /// gone.
  void select(const Area& tile, const Area& seen, List list, int dropped) {
    Area core;
    for (int axis = 0; axis < 3; ++axis)
      core.begin[axis] = tile.end[axis] - 1, core.end[axis] = tile.begin[axis] + window_[axis];
    Area strip = core;
    for (int axis = 0; axis < 3 && seen.size() > 0; ++axis) {
      if (core.begin[axis] < seen.begin[axis]) strip.end[axis] = seen.begin[axis];
      if (core.end[axis] > seen.end[axis]) strip.begin[axis] = seen.end[axis];
    }
    list = merged(list, sorted(strip));

    const int count = Area{{}, window_}.size();
    const int low = (count - 1) / 2;
    const int high = count / 2;
    const int too_low = keeps_lower_half_ ? 0 : std::max(low - (count - core.size()) - dropped, 0);
    list.resize(std::min<std::size_t>(list.size(), high - dropped + 1));
    list.erase(list.begin(), list.begin() + too_low);
    dropped += too_low;

    if (tile.size() == 1 && keeps_lower_half_) {
      for (int i = 0; i <= high; ++i)
        network_.outputs.push_back({tile.begin[0] * (high + 1) + i, tile.begin[1], list[i], list[i]});
      return;
    }
    if (tile.size() == 1)
      return network_.outputs.push_back({tile.begin[0], tile.begin[1], list[low - dropped], list[high - dropped]});
    for (const Area& half : tile.cut(tile.longest(), tile.side(tile.longest()) / 2)) select(half, core, list, dropped);
  }

  [[nodiscard]] Network without_dead_nodes() const {
    const std::vector<Network::Node>& nodes = network_.nodes;
    std::vector<bool> live(nodes.size());
    for (const Network::Output& output : network_.outputs) live[output.low] = live[output.high] = true;
    for (std::size_t i = nodes.size(); i-- > 0;) {
      if (live[i] && nodes[i].op != Op::load) live[nodes[i].a] = live[nodes[i].b] = true;
    }
    Network result;
    std::vector<int> renamed(nodes.size());
    for (std::size_t i = 0; i < nodes.size(); ++i) {
      if (!live[i]) continue;
      const auto [op, a, b] = nodes[i];
      renamed[i] = static_cast<int>(result.nodes.size());
      result.nodes.push_back(op == Op::load ? nodes[i] : Network::Node{op, renamed[a], renamed[b]});
    }
    for (const auto [x, y, low, high] : network_.outputs) result.outputs.push_back({x, y, renamed[low], renamed[high]});
    return result;
  }

  PerAxis window_ = {1, 1, 1};
  bool keeps_lower_half_ = false;
  Network network_;
  std::map<std::tuple<Op, int, int>, int> known_;
  std::map<Area, List> sorted_;
};

}  // namespace tamis::detail
