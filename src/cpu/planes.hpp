// A tile's rows with each channel apart, for kernels that compare the channels of a pixel.
#pragma once

#include "cpu/row_reader.hpp"

namespace tamis::detail::cpu {

/// The latest rows that a tile's windows cover, as f32 or f64 lanes.
class PlaneRing {
 public:
  /// Unless it `splits` them, the channels stay interleaved in one plane. Each plane has its lane `aligned` at the
  /// start of a cache line, and may be read from the start of the line that has its first.
  PlaneRing(const Stencil& stencil, const ThreadTile& tile, Type lanes, bool splits, std::int64_t aligned = 0);

  /// Reads on until it has the rows before `end`.
  void read_up_to(std::int64_t end);

  /// The first plane of a row. It may be overrun.
  template <class Value>
  [[nodiscard]] Value* row(std::int64_t row) const {
    return reinterpret_cast<Value*>(rows_[row % height_ * planes_] + lead_);
  }
  /// The lanes from one plane of a row to the next.
  [[nodiscard]] std::int64_t plane_stride() const {
    return Rows::stride_for(lead_ + samples_ * size_of(lanes_)) / size_of(lanes_);
  }
  [[nodiscard]] int step() const { return reader_.step(); }

 private:
  RowReader reader_;
  Type lanes_;
  int planes_;
  std::int64_t height_;
  std::int64_t samples_;  // In one plane of a row.
  std::int64_t lead_;     // The bytes before them.
  Rows rows_;
  Rows staged_;  // Samples are split before they are widened, since that moves fewer bytes.
  std::int64_t read_ = 0;
};

/// Makes `count` pixels from the first rows of `planes`.
void interleave(Type type, const Rows& planes, int channels, std::int64_t count, std::byte* pixels);

}  // namespace tamis::detail::cpu
