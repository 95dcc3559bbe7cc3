// Writes the networks of network.hpp as straight-line C++, to the file that its argument names.
//
// The file specialises `MedianNetwork<side>`, `CubeNetwork<side>`, `ColumnNetwork<side>`, `HalfNetwork<side>`,
// `ColumnHalfNetwork<side>` and `SortingNetwork<count>`. Each has a static `run(ops)`, preceded by the macro
// TAMIS_NETWORK_FUNCTION, that calls `ops.load(x, y)`, `ops.min` and `ops.max` of two or three values, and
// `ops.store(x, y, low, high)`.
#include <fstream>
#include <utility>

#include "ops/rank/network.hpp"

namespace {

using tamis::detail::Network;
using Op = Network::Op;

void write_body(std::ostream& out, const Network& network) {
  const auto& nodes = network.nodes;
  std::vector<int> uses(nodes.size());
  for (const auto& [op, a, b] : nodes) {
    if (op != Op::load) ++uses[a], ++uses[b];
  }
  for (const auto& output : network.outputs) uses[output.low] += 2, uses[output.high] += 2;

  // An operand that is a like operation, and used only here, becomes part of a three-input one.
  std::vector<std::vector<int>> operands(nodes.size());
  for (std::size_t i = 0; i < nodes.size(); ++i) {
    const auto [op, a, b] = nodes[i];
    operands[i] = {a, b};
    if (op == Op::load) continue;
    for (const auto& [inner, other] : {std::pair{a, b}, std::pair{b, a}}) {
      if (nodes[inner].op != op || uses[inner] != 1 || operands[inner].size() != 2) continue;
      operands[i] = std::exchange(operands[inner], {});
      operands[i].push_back(other);
      break;
    }
  }

  out << "  template <class Ops>\n  static TAMIS_NETWORK_FUNCTION void run(Ops& ops) {\n";
  for (int i = 0; i < std::ssize(nodes); ++i) {
    if (operands[i].empty()) continue;
    const Op op = nodes[i].op;
    out << "    const auto v" << i << " = ops." << (op == Op::load ? "load" : op == Op::min ? "min" : "max");
    const char* separator = "(";
    for (const int operand : operands[i])
      out << std::exchange(separator, ", ") << (op == Op::load ? "" : "v") << operand;
    out << ");\n";
    for (const auto& [x, y, low, high] : network.outputs) {
      if (std::max(low, high) == i)
        out << "    ops.store(" << x << ", " << y << ", v" << low << ", v" << high << ");\n";
    }
  }
  out << "  }\n};\n\n";
}

}  // namespace

int main(int count, char** arguments) {
  using namespace tamis::detail;
  if (count != 2) return 2;
  std::ofstream out(arguments[1]);
  for (const char* name :
       {"MedianNetwork", "CubeNetwork", "ColumnNetwork", "HalfNetwork", "ColumnHalfNetwork", "SortingNetwork"})
    out << "template <int>\nstruct " << name << ";\n\n";
  const auto write_medians = [&](const char* name, NetworkShape shape,
                                 Network (*build)(NetworkShape) = NetworkBuilder::medians) {
    out << "template <>\nstruct " << name << '<' << shape.side
        << "> {\n  static constexpr int tile_width = " << shape.tile_width
        << ";\n  static constexpr int tile_height = " << shape.tile_height << ";\n";
    write_body(out, build(shape));
  };
  for (const NetworkShape shape : median_network_shapes) write_medians("MedianNetwork", shape);
  for (const NetworkShape shape : cube_network_shapes) write_medians("CubeNetwork", shape);
  // A CPU's lanes are neighbours in a row, so its outputs share work only down a column.
  for (const int side : {3, 4, 5, 6, 7, 8, 9}) write_medians("ColumnNetwork", {side, 1, 4});
  for (const int side : half_network_sides) {
    write_medians("HalfNetwork", {side, 4, 2}, NetworkBuilder::lower_halves);
    write_medians("ColumnHalfNetwork", {side, 1, 4}, NetworkBuilder::lower_halves);
  }
  for (const int size : sorting_network_sizes) {
    out << "template <>\nstruct SortingNetwork<" << size << "> {\n";
    write_body(out, NetworkBuilder::sorter(size));
  }
  out.close();
  return out ? 0 : 1;
}
