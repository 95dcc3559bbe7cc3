// The image that the C++ programs filter, and ways to compare results with written-out answers.
#pragma once

#include <gtest/gtest.h>

#include <cstdint>
#include <optional>
#include <sstream>
#include <string>
#include <tamis/tamis.hpp>
#include <vector>

namespace compat {

using namespace tamis;

inline constexpr std::uint8_t pixels[] = {9, 2, 7, 4, 1, 8, 3, 6, 5, 0, 12, 10};
inline constexpr ConstView grey = host_view(pixels, {4, 3});
/// The same bytes as 2x3 pixels of grey and alpha.
inline constexpr ConstView with_alpha = host_view(pixels, {2, 3}, 0, 2);

inline double sample(ConstView view, std::int64_t i, std::int64_t y, std::int64_t item = 0) {
  switch (view.type) {
    case Type::u8: return view.row<std::uint8_t>(y, item)[i];
    case Type::i8: return view.row<std::int8_t>(y, item)[i];
    case Type::u16: return view.row<std::uint16_t>(y, item)[i];
    case Type::i16: return view.row<std::int16_t>(y, item)[i];
    case Type::i32: return view.row<std::int32_t>(y, item)[i];
    case Type::i64: return static_cast<double>(view.row<std::int64_t>(y, item)[i]);
    case Type::f16: return view.row<Half>(y, item)[i].bits;
    case Type::f32: return view.row<float>(y, item)[i];
    default: return view.row<double>(y, item)[i];
  }
}

/// Such as "1 2; 3 4", with " | " between the images of a batch. An f16 shows as its bits.
inline std::string text(ConstView view) {
  std::ostringstream out;
  for (std::int64_t item = 0; item < view.batch; ++item) {
    for (std::int64_t y = 0; y < view.size.height; ++y) {
      for (std::int64_t i = 0; i < view.size.width * view.channels; ++i) {
        out << (i > 0 ? " " : y > 0 ? "; " : item > 0 ? " | " : "") << sample(view, i, y, item);
      }
    }
  }
  return out.str();
}

inline void expect_near(ConstView view, const std::vector<double>& answers, double tolerance = 1e-3) {
  const std::int64_t width = view.size.width * view.channels;
  ASSERT_EQ(width * view.size.height, std::ssize(answers));
  for (std::int64_t i = 0; i < std::ssize(answers); ++i) {
    EXPECT_NEAR(sample(view, i % width, i / width), answers[i], tolerance) << text(view);
  }
}

template <class Work>
std::optional<ErrorCode> refusal(Work work) {
  try {
    work();
  } catch (const Error& error) {
    return error.code();
  }
  return {};
}

}  // namespace compat

/// Runs `call`, which writes `dst`, and compares what it wrote.
#define EXPECT_GIVES(call, answer) \
  do {                             \
    call;                          \
    EXPECT_EQ(text(dst), answer);  \
  } while (false)

#define EXPECT_REFUSED(call, code) EXPECT_EQ(refusal([&] { call; }), ErrorCode::code)
