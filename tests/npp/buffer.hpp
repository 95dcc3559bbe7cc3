// Memory of each kind that a program might hand to NPP.
#pragma once

#include <gtest/gtest.h>
#include <npp.h>

#include <cstddef>
#include <memory>
#include <vector>

namespace tamis::test {

/// `host` and `virtual_memory` end flush against an unmapped page.
enum class Place { host, device, pitched, managed, pinned, stream_ordered, virtual_memory };

std::ostream& operator<<(std::ostream& out, Place place);

bool has_gpu();

/// Copies between any two places, after all queued work. Throws if the CUDA context has died.
void transfer(void* to, const void* from, std::size_t bytes);

class Buffer {
 public:
  Buffer(Place place, std::size_t bytes);

  [[nodiscard]] std::byte* data() const { return static_cast<std::byte*>(memory_.get()); }
  [[nodiscard]] std::size_t size() const { return size_; }
  [[nodiscard]] std::vector<std::byte> contents() const;

 private:
  std::shared_ptr<void> memory_;
  std::size_t size_;
};

/// An image from nppiMalloc, and so on the GPU if there is one, with its samples as a packed vector.
template <class T>
class Pitched {
 public:
  Pitched(int width, int height, const std::vector<T>& samples = {}) : size{width, height} {
    data = reinterpret_cast<T*>(nppiMalloc_8u_C1(width * sizeof(T), height, &step));
    std::vector<T> padded = samples;
    padded.resize(std::size_t{1} * width * height);
    for (int y = 0; y < height; ++y) transfer(at(0, y), &padded[y * width], width * sizeof(T));
  }
  ~Pitched() { nppiFree(data); }
  Pitched(const Pitched&) = delete;
  Pitched& operator=(const Pitched&) = delete;

  [[nodiscard]] T* at(int x, int y) const { return data + y * (step / int{sizeof(T)}) + x; }

  [[nodiscard]] std::vector<T> samples() const {
    std::vector<T> all(std::size_t{1} * step / sizeof(T) * size.height);
    transfer(all.data(), data, all.size() * sizeof(T));
    std::vector<T> packed;
    for (int y = 0; y < size.height; ++y) {
      const auto row = all.begin() + (at(0, y) - data);
      packed.insert(packed.end(), row, row + size.width);
    }
    return packed;
  }

  NppiSize size;
  int step = 0;
  T* data = nullptr;
};

}  // namespace tamis::test

#define EXPECT_SERVED(call) EXPECT_EQ(call, NPP_SUCCESS) << tamisNppLastMessage()
#define ASSERT_SERVED(call) ASSERT_EQ(call, NPP_SUCCESS) << tamisNppLastMessage()
#define EXPECT_MESSAGE(part) EXPECT_PRED_FORMAT2(testing::IsSubstring, part, tamisNppLastMessage())
#define SKIP_WITHOUT_GPU() \
  if (!tamis::test::has_gpu()) GTEST_SKIP() << "there is no GPU"
