#pragma once

#include <cstdint>
#include <memory>
#include <utility>

#include "tamis/execution.hpp"
#include "tamis/view.hpp"

namespace tamis {

/// A batch of images that owns its memory, and converts to a view. Rows and images have no padding between them.
class TAMIS_API Image {
 public:
  Image() = default;
  /// The samples start uninitialised.
  Image(Type type, Size size, int channels = 1, Device device = Host{}, std::int64_t batch = 1);

  Image(Image&& other) noexcept : view_(std::exchange(other.view_, {})), memory_(std::move(other.memory_)) {}
  Image& operator=(Image&& other) noexcept {
    view_ = std::exchange(other.view_, {});
    memory_ = std::move(other.memory_);
    return *this;
  }

  /// An uninitialised image with the shape and device of `model`, and its sample type or another.
  static Image like(ConstView model) { return like(model, model.type); }
  static Image like(ConstView model, Type type) {
    return {type, model.size, model.channels, model.device, model.batch};
  }

  /// A copy of `source` on `device`, made after the work queued on `stream` and complete on return.
  static Image from(ConstView source, Device device, Stream stream = nullptr);
  [[nodiscard]] Image to(Device device, Stream stream = nullptr) const { return from(view_, device, stream); }

  [[nodiscard]] View view() { return view_; }
  [[nodiscard]] ConstView view() const { return view_; }
  operator View() { return view_; }
  operator ConstView() const { return view_; }

  [[nodiscard]] Type type() const { return view_.type; }
  [[nodiscard]] Size size() const { return view_.size; }
  [[nodiscard]] int channels() const { return view_.channels; }
  [[nodiscard]] std::int64_t batch() const { return view_.batch; }
  [[nodiscard]] Device device() const { return view_.device; }

 private:
  View view_;
  std::shared_ptr<void> memory_;
};

/// Copies between views of one type and shape, on any devices. Ordered on the stream; a copy between the host and
/// a GPU is complete on return.
TAMIS_API void copy(ConstView src, View dst, const Execution& execution = {});

/// Waits for the work queued on `stream` of `device`. Does nothing for the host.
TAMIS_API void synchronize(Device device, Stream stream = nullptr);

}  // namespace tamis
