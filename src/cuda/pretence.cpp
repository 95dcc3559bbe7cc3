#include "cuda/pretence.hpp"

#include <cstdlib>

#include "core/message.hpp"

namespace tamis::detail::gpu {

const Pretence& pretence(const char* function) {
  static constexpr Pretence known[] = {
      {.name = ""},
      {.name = "t4", .multiprocessors = 40, .shared_bytes = 64 << 10, .has_binary_mma = false},
      {.name = "rtx4090", .multiprocessors = 128, .shared_bytes = 99 << 10},
      {.name = "orin", .multiprocessors = 16, .shared_bytes = 163 << 10},
      {.name = "no-pools", .has_pools = false},
  };
  const char* setting = std::getenv("TAMIS_PRETEND");
  const std::string_view name = setting != nullptr ? setting : "";
  for (const Pretence& card : known) {
    if (card.name == name) return card;
  }
  refuse(ErrorCode::bad_value, function, "TAMIS_PRETEND is \"", name, "\"; it must be t4, rtx4090, orin or no-pools");
}

}  // namespace tamis::detail::gpu
