// Seeded random choices, over RapidCheck. They are valid inside `with_seed`.
#pragma once

#include <cstdint>
#include <functional>
#include <initializer_list>
#include <utility>

namespace tamis::test {

/// Runs `body` once. The same seed gives it the same choices.
void with_seed(std::uint64_t seed, const std::function<void()>& body);

/// Both ends are included.
std::int64_t between(std::int64_t low, std::int64_t high);

inline bool chance(int percent) { return between(0, 99) < percent; }

template <class T>
T one_of(std::initializer_list<T> choices) {
  return choices.begin()[between(0, std::ssize(choices) - 1)];
}

/// Each choice comes after its weight.
template <class T>
T weighted(std::initializer_list<std::pair<int, T>> choices) {
  int total = 0;
  for (const auto& choice : choices) total += choice.first;
  const auto* choice = choices.begin();
  for (auto ticket = between(0, total - 1); ticket >= choice->first; ++choice) ticket -= choice->first;
  return choice->second;
}

/// A quick generator for samples and weights, which are too many to draw one by one.
class Noise {
 public:
  Noise() : Noise(between(0, INT32_MAX)) {}
  explicit Noise(std::uint64_t seed) : state_(seed) {}

  /// From 0 up to 1.
  double real() {
    state_ = state_ * 6364136223846793005U + 1442695040888963407U;
    return static_cast<double>((state_ ^ state_ >> 29) * 0xbf58476d1ce4e5b9U >> 11) * 0x1p-53;
  }

  /// Both ends are included.
  double whole(double low, double high) {
    return low + static_cast<double>(static_cast<std::int64_t>(real() * (high - low + 1)));
  }

 private:
  std::uint64_t state_;
};

}  // namespace tamis::test
