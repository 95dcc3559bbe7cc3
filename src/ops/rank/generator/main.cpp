// Writes the networks of network.hpp as straight-line C++, to the two files that its arguments name.
//
// The GPU's file specialises `MedianNetwork<side>`, `CubeNetwork<side>`, `ColumnNetwork<side>`, `HalfNetwork<side>`,
// `RowHalfNetwork<side>` and `SortingNetwork<count>`; the CPU's, `ColumnNetwork<side>`, the two for halves, and
// `MiddleNetwork<count>`. Each has a static `run(ops)`, preceded by the macro TAMIS_NETWORK_FUNCTION, that calls
// `ops.load(x, y)`, `ops.min` and `ops.max` of two or three values, and `ops.store(x, y, low, high)`. They may call
// `ops.max_beside(a, b, least)` where they have just found the minimum of the same two. The CPU's hand over each lower
// half whole, by `ops.store_half(y, values...)`.
#include <algorithm>
#include <fstream>
#include <map>
#include <utility>

#include "ops/rank/network.hpp"

namespace {

using namespace tamis::detail;
using Op = Network::Op;

/// On a GPU one exchange in so many finds its maximum by sums. That is longer code, which must still fit the
/// instruction cache.
int period_of_sums(const Network& network) { return network.nodes.size() <= 7'000 ? 2 : 5; }

/// For each window whose last value is `node`.
void write_finished_halves(std::ostream& out, const Network& network, int node) {
  std::map<int, std::vector<int>> windows;
  for (const auto& output : network.outputs) windows[output.y].push_back(output.low);
  for (const auto& [y, values] : windows) {
    if (std::ranges::max(values) != node) continue;
    out << "    ops.store_half(" << y;
    for (const int value : values) out << ", v" << value;
    out << ");\n";
  }
}

void write_body(std::ostream& out, const Network& network, bool for_cpu) {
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

  int exchanges = 0;
  const bool is_half = std::ranges::any_of(network.outputs, [](const auto& output) { return output.x > 0; });
  out << "  template <class Ops>\n  static TAMIS_NETWORK_FUNCTION void run(Ops& ops) {\n";
  for (int i = 0; i < std::ssize(nodes); ++i) {
    if (operands[i].empty()) continue;
    const Op op = nodes[i].op;
    std::vector<int> arguments = operands[i];
    const bool ends_an_exchange =
        op == Op::max && nodes[i - 1].op == Op::min && operands[i - 1] == arguments && arguments.size() == 2;
    const bool is_beside = ends_an_exchange && (for_cpu || exchanges++ % period_of_sums(network) == 0);
    if (is_beside) arguments.push_back(i - 1);
    out << "    const auto v" << i << " = ops."
        << (op == Op::load  ? "load"
            : op == Op::min ? "min"
                            : "max")
        << (is_beside ? "_beside" : "");
    const char* separator = "(";
    for (const int argument : arguments)
      out << std::exchange(separator, ", ") << (op == Op::load ? "" : "v") << argument;
    out << ");\n";
    if (for_cpu && is_half) {
      write_finished_halves(out, network, i);
      continue;
    }
    for (const auto& [x, y, low, high] : network.outputs) {
      if (std::max(low, high) == i)
        out << "    ops.store(" << x << ", " << y << ", v" << low << ", v" << high << ");\n";
    }
  }
  out << "  }\n};\n\n";
}

class NetworkFile {
 public:
  NetworkFile(const char* path, std::initializer_list<const char*> names, bool for_cpu)
      : out_(path), for_cpu_(for_cpu) {
    for (const char* name : names) out_ << "template <int>\nstruct " << name << ";\n\n";
  }

  void add(const char* name, NetworkShape shape, Network (*build)(NetworkShape) = NetworkBuilder::medians) {
    out_ << "template <>\nstruct " << name << '<' << shape.side
         << "> {\n  static constexpr int tile_width = " << shape.tile_width
         << ";\n  static constexpr int tile_height = " << shape.tile_height << ";\n";
    write_body(out_, build(shape), for_cpu_);
  }

  void add(const char* name, int size, const Network& network) {
    out_ << "template <>\nstruct " << name << '<' << size << "> {\n";
    write_body(out_, network, for_cpu_);
  }

  bool close() {
    out_.close();
    return out_.good();
  }

 private:
  std::ofstream out_;
  bool for_cpu_;
};

}  // namespace

int main(int count, char** arguments) {
  if (count != 3) return 2;
  NetworkFile gpu(arguments[1],
                  {"MedianNetwork", "CubeNetwork", "ColumnNetwork", "HalfNetwork", "RowHalfNetwork", "SortingNetwork"},
                  false);
  NetworkFile cpu(arguments[2], {"ColumnNetwork", "HalfNetwork", "RowHalfNetwork", "MiddleNetwork"}, true);
  for (const NetworkShape shape : median_network_shapes) gpu.add("MedianNetwork", shape);
  for (const NetworkShape shape : cube_network_shapes) gpu.add("CubeNetwork", shape);
  // A CPU's lanes are neighbours in a row, so its outputs share work only down a column.
  for (const int side : {3, 4, 5, 6, 7, 8, 9}) cpu.add("ColumnNetwork", {side, 1, 4});
  for (const int side : {3, 5}) gpu.add("ColumnNetwork", {side, 1, 4});
  for (const int side : half_network_sides) {
    gpu.add("HalfNetwork", {side, 4, 2}, NetworkBuilder::lower_halves);
    cpu.add("HalfNetwork", {side, 1, 4}, NetworkBuilder::lower_halves);
    gpu.add("RowHalfNetwork", {side, 4, 2, 1, true}, NetworkBuilder::lower_halves);
    cpu.add("RowHalfNetwork", {side, 1, 4, 1, true}, NetworkBuilder::lower_halves);
  }
  for (const int size : sorting_network_sizes) gpu.add("SortingNetwork", size, NetworkBuilder::sorter(size));
  for (const int size : middle_network_sizes)
    cpu.add("MiddleNetwork", size, NetworkBuilder::selector(size, size / 2, size / 2 + 1));
  return gpu.close() && cpu.close() ? 0 : 1;
}
