#include "server/net/http_message.h"

#include "lib/text/json.h"

namespace firth {
namespace {

int HttpStatusOf(StatusCode code) {
  switch (code) {
    case StatusCode::kInvalidArgument:
    case StatusCode::kFailedPrecondition:
      return 400;
    case StatusCode::kUnauthenticated:
      return 401;
    case StatusCode::kPermissionDenied:
      return 403;
    case StatusCode::kNotFound:
    case StatusCode::kUnimplemented:
      return 404;
    case StatusCode::kResourceExhausted:
      return 429;
    case StatusCode::kUnavailable:
      return 503;
    case StatusCode::kDeadlineExceeded:
      return 504;
    default:
      return 500;
  }
}

}  // namespace

HttpReply ErrorReply(const Status& status) {
  return ErrorReply(status, HttpStatusOf(status.code()));
}

HttpReply ErrorReply(const Status& status, int http_status) {
  return {http_status,
          fmt::format(R"({{"error":{{"code":{},"type":"{}","message":{}}}}})",
                      static_cast<int>(status.code()), absl::StatusCodeToString(status.code()),
                      JsonString(MessageOf(status)))};
}

}  // namespace firth
