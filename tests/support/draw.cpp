#include "support/draw.hpp"

#include <rapidcheck.h>

namespace tamis::test {

void with_seed(std::uint64_t seed, const std::function<void()>& body) {
  const auto generator = rc::gen::exec([&] {
    body();
    return true;
  });
  generator(rc::Random(seed), rc::kNominalSize).value();
}

std::int64_t between(std::int64_t low, std::int64_t high) { return *rc::gen::inRange(low, high + 1); }

}  // namespace tamis::test
