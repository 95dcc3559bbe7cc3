// TAMIS_PRETEND, with which tests take the paths of another card on the one that they have.
#pragma once

#include <climits>
#include <string_view>

namespace tamis::detail::gpu {

/// Upper limits: a card is never taken to have more than it has.
struct Pretence {
  std::string_view name;
  int multiprocessors = INT_MAX;
  int shared_bytes = INT_MAX;
  bool has_binary_mma = true;
  bool has_pools = true;
};

/// No limits if the variable is not set. Refuses a name that it does not know.
const Pretence& pretence(const char* function);

}  // namespace tamis::detail::gpu
