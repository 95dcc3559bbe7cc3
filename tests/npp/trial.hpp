// A valid call of any function, with its memory, for a test to run as it is or to spoil first.
#pragma once

#include <functional>
#include <random>

#include "buffer.hpp"
#include "functions.hpp"
#include "tamis/view.hpp"

namespace tamis::test {

/// Finds a function by name.
using Library = std::function<void*(const std::string&)>;

void* ours(const std::string& name);

/// There are this many pixels of source on each side of the ROI.
inline constexpr int margin = 16;

struct Geometry {
  NppiSize roi = {21, 10};
  NppiSize mask = {3, 4};
  NppiPoint anchor = {1, 2};
  NppiPoint offset = {2, 1};  ///< Border forms' pixels before the ROI,
  NppiPoint beyond = {0, 3};  ///< and after it.
  int padding = 1;            ///< Pixels after each row.
  int side = 3;               ///< For eMaskSize.
  int norm = nppiNormL2;      ///< For areas, L2 stands for 8 neighbours.

  /// Sides from `least` to `most`, as often small as large.
  static Geometry random(const Function& function, std::mt19937& random, int least, int most);
};

std::ostream& operator<<(std::ostream& out, const Geometry& geometry);

class Trial {
 public:
  /// The same geometry gives the same samples in any place and for any library.
  Trial(const Function& function, const Geometry& geometry, Place place, const Library& library = ours);

  /// The _Ctx form, on `stream`.
  NppStatus run(cudaStream_t stream = nullptr) const;
  [[nodiscard]] NppStatus run_without_context() const;

  [[nodiscard]] bool touched_nothing() const;

  /// How this trial's outputs differ from `other`'s by more than rounding and ties allow; empty if they do not.
  [[nodiscard]] std::string difference(const Trial& other) const;

  Arguments arguments;
  std::map<std::string, Buffer> buffers;       ///< By the parameter that points into each.
  std::map<std::string, Buffer> host_buffers;  ///< The same, for what is on the host wherever the images are.

 private:
  std::byte* add(const std::string& name, const std::vector<std::byte>& contents);
  [[nodiscard]] const Buffer& buffer_of(const std::string& name) const;
  /// Makes it an output, whose contents are so far untouched.
  void watch(const std::string& name, View layout);
  void add_source(const Parameter& parameter);
  void add_batch(const Parameter& parameter);
  void add_host_arrays();
  void add_output(const Parameter& parameter);
  void add_weights(const Parameter& parameter);
  void add_bounds();
  [[nodiscard]] std::size_t buffer_size() const;

  const Function& function_;
  Geometry geometry_;
  Place place_;
  Library library_;
  NppStreamContext context_ = {};
  std::map<std::string, View> outputs_;
  std::map<std::string, std::vector<std::byte>> untouched_;
  alignas(float) std::byte bounds_[2][3 * sizeof(float)] = {};
};

}  // namespace tamis::test
