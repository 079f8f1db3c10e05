#include "server/http/http_call.h"

#include <utility>

#include <absl/strings/match.h>

#include "lib/text/json.h"
#include "server/http/json_request.h"
#include "server/rpc/wire.h"

namespace firth {
namespace {

using google::protobuf::Message;

class JsonFormat final : public BodyFormat {
  Status Decode(std::string_view body, Message& request, Reservation& memory) override {
    return ParseJsonWithin(memory, body, request);
  }
  StatusOr<std::string> Encode(const Message& response) const override { return ToJson(response); }
};

class ProtobufFormat final : public BodyFormat {
 public:
  static constexpr const char* kType = "application/x-protobuf";

 private:
  Status Decode(std::string_view body, Message& request, Reservation& memory) override {
    return ParseWithin(memory, body, request);
  }
  StatusOr<std::string> Encode(const Message& response) const override {
    return response.SerializeAsString();
  }
  size_t reply_expansion() const override { return 1; }
  const char* content_type() const override { return kType; }
};

// It owns itself until Finish.
class HttpCall final : public IncomingCall {
 public:
  HttpCall(std::unique_ptr<BodyFormat> format, std::shared_ptr<HttpExchange> exchange)
      : format_(std::move(format)), exchange_(std::move(exchange)) {}

 private:
  uint64_t caller() const override { return exchange_->request.connection; }
  Clock::time_point deadline() const override { return deadline_; }
  bool cancelled() const override { return exchange_->abandoned(); }
  size_t request_bytes() const override { return request_bytes_; }
  size_t reply_expansion() const override { return format_->reply_expansion(); }

  Status Decode(Message& request, Reservation& memory) override {
    Status status = format_->Decode(exchange_->request.body, request, memory);
    exchange_->DropBody();
    return status;
  }

  Status Encode(const Message& response, Reservation memory) override {
    FIRTH_ASSIGN_OR_RETURN(reply_.body, format_->Encode(response));
    FIRTH_RETURN_IF_ERROR(memory.Resize(reply_.body.size()));
    reply_.content_type = format_->content_type();
    reply_.memory = std::move(memory);
    return OkStatus();
  }

  void Finish(const Status& status) override {
    const std::unique_ptr<HttpCall> self(this);
    exchange_->DropBody();
    exchange_->Reply(status.ok() ? std::move(reply_) : ErrorReply(status));
  }

  const std::unique_ptr<BodyFormat> format_;
  const std::shared_ptr<HttpExchange> exchange_;
  const size_t request_bytes_ = exchange_->request.body.size();
  const Clock::time_point deadline_ = Clock::now() + std::chrono::minutes(1);
  HttpReply reply_;
};

}  // namespace

std::unique_ptr<BodyFormat> ServiceFormat(std::string_view content_type) {
  if (absl::StartsWithIgnoreCase({content_type.data(), content_type.size()}, ProtobufFormat::kType))
    return std::make_unique<ProtobufFormat>();
  return std::make_unique<JsonFormat>();
}

void DispatchHttpCall(Dispatcher& dispatcher, const google::protobuf::MethodDescriptor& method,
                      std::unique_ptr<BodyFormat> format, std::shared_ptr<HttpExchange> exchange) {
  dispatcher.Dispatch(method, *new HttpCall(std::move(format), std::move(exchange)));
}

}  // namespace firth
