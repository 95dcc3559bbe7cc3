#include "support/examples.hpp"

namespace tamis::test {

testing::AssertionResult is_refused(const std::function<void()>& call, ErrorCode code, const std::string& words) {
  try {
    call();
  } catch (const Error& error) {
    if (error.code() == code && std::string_view(error.what()).find(words) != std::string_view::npos)
      return testing::AssertionSuccess();
    return testing::AssertionFailure() << "code " << static_cast<int>(error.code()) << ", \"" << error.what()
                                       << "\"; expected code " << static_cast<int>(code) << " with \"" << words << '"';
  }
  return testing::AssertionFailure() << "accepted; expected \"" << words << '"';
}

}  // namespace tamis::test
