#pragma once

#include <memory>
#include <string>
#include <string_view>

#include <google/protobuf/message.h>

#include "server/net/http_exchange.h"
#include "server/rpc/dispatcher.h"

namespace firth {

// How the bodies of one HTTP call stand for its request and its response.
class BodyFormat {
 public:
  virtual ~BodyFormat() = default;

  // As in IncomingCall.
  virtual Status Decode(std::string_view body, google::protobuf::Message& request,
                        Reservation& memory) = 0;
  virtual StatusOr<std::string> Encode(const google::protobuf::Message& response) const = 0;
  // A float of four bytes prints as about eleven, in a string that is copied as it grows.
  virtual size_t reply_expansion() const { return 6; }
  virtual const char* content_type() const { return "application/json"; }
};

// Protobuf's binary encoding if the Content-Type says so, and otherwise proto3's JSON.
std::unique_ptr<BodyFormat> ServiceFormat(std::string_view content_type);
// OpenAI's /v1/embeddings, for Embed, and /v1/models, for ListSpaces. A model is a space.
std::unique_ptr<BodyFormat> OpenAiEmbeddingsFormat();
std::unique_ptr<BodyFormat> OpenAiModelsFormat();

// Makes the call and replies to the exchange, now or from a worker.
void DispatchHttpCall(Dispatcher& dispatcher, const google::protobuf::MethodDescriptor& method,
                      std::unique_ptr<BodyFormat> format, std::shared_ptr<HttpExchange> exchange);

}  // namespace firth
