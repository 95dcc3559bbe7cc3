// How a call runs, as opposed to what it computes.
#pragma once

#include <cstddef>

#include "tamis/export.hpp"

struct CUstream_st;

namespace tamis {

struct Description;

/// The same type as `cudaStream_t`.
using Stream = CUstream_st*;

/// A source of GPU scratch memory, such as a framework's caching allocator.
class TAMIS_API Allocator {
 public:
  virtual ~Allocator() = default;
  /// Memory on the current GPU, aligned to 256 bytes and usable on `stream`. Throws or returns null if there is none.
  virtual void* allocate(std::size_t bytes, Stream stream) = 0;
  /// Called before the filter returns, while its work may still be queued: reuse must be ordered after `stream`.
  virtual void deallocate(void* data, std::size_t bytes, Stream stream) noexcept = 0;
};

/// A way to abandon a long CPU call.
class TAMIS_API Watcher {
 public:
  virtual ~Watcher() = default;
  /// Called before each piece of work, by whichever thread takes it. What it throws ends the call, with its outputs
  /// partly written.
  virtual void poll() = 0;
};

/// GPU memory that the caller lends to one call at a time. Any alignment.
struct ScratchBuffer {
  void* data = nullptr;
  std::size_t size = 0;
};

/// A GPU call takes scratch from `scratch` if it is set, else from `allocator`, else from a pool that each GPU keeps.
/// A CPU call takes its working memory from the heap.
struct Execution {
  Stream stream = nullptr;
  int threads = 0;  ///< The most CPU threads to use; 0 for all.
  ScratchBuffer scratch = {};
  Allocator* allocator = nullptr;
  /// If set, the call only checks its arguments and stores here the size of `scratch` that it would need.
  /// The images' pointers may then be null, which is taken to mean that they do not overlap.
  std::size_t* scratch_query = nullptr;
  /// If set, the call only checks its inputs and options, and describes its result here; see description.hpp.
  Description* description = nullptr;
  Watcher* watcher = nullptr;
};

}  // namespace tamis
