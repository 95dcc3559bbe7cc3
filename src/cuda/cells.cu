#include "cuda/cells.hpp"

#include <algorithm>

namespace tamis::detail::gpu {
namespace {

template <int Words>
struct Parcel {
  std::uint32_t words[Words];
};

template <int Words>
__global__ void unpack(const __grid_constant__ Parcel<Words> parcel, std::uint32_t* to, int words) {
  const int i = static_cast<int>(blockIdx.x * blockDim.x + threadIdx.x);
  if (i < words) to[i] = parcel.words[i];
}

/// Writes cells [first, first + count), in row order, with no padding.
void pack(const Cells& cells, int first, int count, void* to) {
  const int size = size_of(cells.type);
  for (auto* next = static_cast<std::byte*>(to); count > 0;) {
    const int x = first % cells.width;
    const int run = std::min(count, cells.width - x);
    const std::byte* cell = cells.address(x, first / cells.width);
    for (int i = 0; i < run; ++i, next += size, cell += cells.x_step) std::copy_n(cell, size, next);
    first += run;
    count -= run;
  }
}

template <int Words>
void send(const Call& call, const Cells& cells, std::uint32_t* to) {
  const int size = size_of(cells.type);
  const int capacity = Words * 4 / size;
  Parcel<Words> parcel{};
  for (int first = 0; first < cells.count(); first += capacity, to += Words) {
    const int count = std::min(capacity, cells.count() - first);
    const int words = ceil_div(count * size, 4);
    pack(cells, first, count, parcel.words);
    launch(call, unpack<Words>, {static_cast<unsigned>(ceil_div(words, 128)), 128}, parcel, to, words);
  }
}

}  // namespace

Cells upload(Call& call, const Cells& cells) {
  if (!cells || cells.on_gpu) return cells;
  const int words = ceil_div(cells.count() * size_of(cells.type), 4);
  auto* copy = call.scratch<std::uint32_t>(words);
  if (!call.is_query()) (words <= 1000 ? send<1000> : send<8000>)(call, cells, copy);
  return Cells::dense(copy, cells.type, cells.width, cells.height, true);
}

CellParameter::CellParameter(Call& call, const Cells& cells) : cells_(cells), bytes_{} {
  if (!cells || cells.on_gpu) return;
  if (cells.count() * size_of(cells.type) > static_cast<int>(sizeof bytes_)) {
    cells_ = upload(call, cells);
  } else {
    pack(cells, 0, cells.count(), bytes_);
    cells_ = Cells::dense(nullptr, cells.type, cells.width, cells.height);
  }
}

}  // namespace tamis::detail::gpu
