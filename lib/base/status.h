// Errors are absl::Status values whose message names the input, the bad value and the remedy.
#pragma once

#include <cerrno>
#include <string>
#include <string_view>
#include <utility>

#include <absl/status/status.h>
#include <absl/status/statusor.h>
#include <fmt/format.h>
#include <fmt/ranges.h>

namespace firth {

using absl::OkStatus;
using absl::Status;
using absl::StatusCode;
using absl::StatusOr;

template <typename... Args>
Status Error(StatusCode code, fmt::format_string<Args...> format, Args&&... args) {
  return {code, fmt::format(format, std::forward<Args>(args)...)};
}

template <typename... Args>
Status Invalid(fmt::format_string<Args...> format, Args&&... args) {
  return Error(StatusCode::kInvalidArgument, format, std::forward<Args>(args)...);
}

inline std::string MessageOf(const Status& status) { return std::string(status.message()); }

// "WHAT: the system's text for `code`".
inline Status SystemError(const std::string& what, int code = errno) {
  return absl::ErrnoToStatus(code, what);
}

// The same error as "PLACE: message". OK stays OK.
inline Status At(std::string_view place, const Status& status) {
  return status.ok() ? status : Error(status.code(), "{}: {}", place, MessageOf(status));
}

}  // namespace firth

#define FIRTH_JOIN_TOKENS(a, b) a##b
#define FIRTH_JOIN(a, b) FIRTH_JOIN_TOKENS(a, b)
#define FIRTH_RETURN_IF_ERROR(expression) \
  FIRTH_RETURN_IF_ERROR_VIA(FIRTH_JOIN(firth_status_, __COUNTER__), expression)
#define FIRTH_ASSIGN_OR_RETURN(target, expression) \
  FIRTH_ASSIGN_OR_RETURN_VIA(FIRTH_JOIN(firth_result_, __COUNTER__), target, expression)
// NOLINTBEGIN(bugprone-macro-parentheses): `result` and `target` are declarations.
#define FIRTH_RETURN_IF_ERROR_VIA(result, expression)                      \
  do {                                                                     \
    if (::absl::Status result = (expression); !result.ok()) return result; \
  } while (false)
#define FIRTH_ASSIGN_OR_RETURN_VIA(result, target, expression) \
  auto result = (expression);                                  \
  if (!result.ok()) return result.status();                    \
  target = *std::move(result)
// NOLINTEND(bugprone-macro-parentheses)
