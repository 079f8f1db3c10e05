// The C++ client of a firth server.
#pragma once

#include <chrono>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include <absl/status/statusor.h>
#include <grpcpp/grpcpp.h>

#include "firth/v1/service.grpc.pb.h"

namespace firth {

struct ClientOptions {
  // For each call, retries included. Without it a call may wait for ever.
  std::optional<std::chrono::milliseconds> timeout = std::chrono::seconds(30);
  // How often a call is tried while servers are unavailable, up to 5.
  int attempts = 5;
  std::string token;
  // Clients of one target share their connection unless this is set.
  bool own_connection = false;

  // TLS is on if this is, or if any of the PEM texts below is given.
  bool tls = false;
  std::string trusted_certificates;  // The system's, if empty.
  std::string certificate;           // With `key`, for mutual TLS.
  std::string key;
};

// A connection to HOST:PORT or any other gRPC target. Calls take turns among its addresses.
std::shared_ptr<grpc::Channel> OpenChannel(const std::string& target, const ClientOptions& options);

// Thread-safe and cheap to copy. `space` is NAME or NAME@VERSION. An unknown word is NOT_FOUND.
class Client {
 public:
  using Stub = v1::EmbeddingService::Stub;
  template <typename Request, typename Response>
  using Method = grpc::Status (Stub::*)(grpc::ClientContext*, const Request&, Response*);

  explicit Client(const std::string& target, const ClientOptions& options = {})
      : Client(OpenChannel(target, options), options) {}
  Client(std::shared_ptr<grpc::Channel> channel, ClientOptions options);

  // Any call of service.proto: client.Call(&Client::Stub::Rank, request).
  template <typename Request, typename Response>
  absl::StatusOr<Response> Call(Method<Request, Response> method, const Request& request) const {
    grpc::ClientContext context;
    Prepare(context);
    Response response;
    const grpc::Status status = (stub_.get()->*method)(&context, request, &response);
    if (status.ok()) return response;
    return absl::Status(static_cast<absl::StatusCode>(status.error_code()), status.error_message());
  }

  absl::StatusOr<v1::SimilarityResponse> Similarity(const std::string& space, const std::string& a,
                                                    const std::string& b) const;
  absl::StatusOr<v1::NeighborsResponse> Neighbors(const std::string& space, const std::string& word,
                                                  uint32_t k = 10) const;
  // a is to b as c is to what?
  absl::StatusOr<v1::AnalogyResponse> Analogy(const std::string& space, const std::string& a,
                                              const std::string& b, const std::string& c,
                                              uint32_t k = 10) const;
  absl::StatusOr<std::vector<float>> Vector(const std::string& space,
                                            const std::string& word) const;
  // For filters, pages and the other options, give SearchDocuments a whole request through Call.
  absl::StatusOr<v1::SearchDocumentsResponse> Search(const std::string& space,
                                                     const std::string& text,
                                                     uint32_t k = 10) const;

  // The first `limit` words, most frequent first, as one page from one version.
  absl::StatusOr<v1::ListWordsResponse> Words(const std::string& space, size_t limit = SIZE_MAX,
                                              const std::string& prefix = "") const;

  // Gives a context the deadline and the token, for a call made straight on the channel.
  void Prepare(grpc::ClientContext& context) const;
  const std::shared_ptr<grpc::Channel>& channel() const { return channel_; }

 private:
  std::shared_ptr<grpc::Channel> channel_;
  std::shared_ptr<Stub> stub_;
  ClientOptions options_;
};

// OK for an item of a batch that has no error.
absl::Status StatusOf(const v1::ItemError& error);

// NAME@VERSION, which pins later calls to the version that answered this one.
std::string Pinned(const v1::SpaceVersion& version);

}  // namespace firth
