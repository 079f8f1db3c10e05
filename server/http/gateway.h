#pragma once

#include <memory>
#include <optional>
#include <string>

#include <google/protobuf/message.h>

#include "server/http/listener.h"

namespace grpc {
class Channel;
}

namespace firth {

// Turns HTTP requests into calls of the service, which applies its own limits and credentials. The
// routes come from the proto's descriptors. It also serves the explorer. Thread-safe.
class Gateway {
 public:
  explicit Gateway(std::shared_ptr<grpc::Channel> channel) : channel_(std::move(channel)) {}

  // Nothing for a path that is not the gateway's.
  std::optional<HttpReply> Answer(const HttpRequest& request) const;

 private:
  StatusOr<HttpReply> Transcode(const google::protobuf::MethodDescriptor& method,
                                const HttpRequest& request) const;
  // /v1/embeddings and /v1/models, as OpenAI's clients call them.
  StatusOr<HttpReply> Embeddings(const HttpRequest& request) const;
  StatusOr<HttpReply> Models(const HttpRequest& request) const;

  Status Forward(const std::string& method, const HttpRequest& origin,
                 const google::protobuf::Message& request,
                 google::protobuf::Message& response) const;

  std::shared_ptr<grpc::Channel> channel_;
};

}  // namespace firth
