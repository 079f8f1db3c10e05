#include "firth/client.h"

#include <algorithm>

#include <absl/strings/match.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/strip.h>

namespace firth {
namespace {

// Whether a gRPC target, such as localhost:50051 or dns:///127.0.0.1:50051, is this machine.
bool IsLocal(absl::string_view target) {
  target.remove_prefix(target.rfind('/') + 1);
  for (const char* scheme : {"dns:", "ipv4:", "ipv6:"}) absl::ConsumePrefix(&target, scheme);
  const absl::string_view host = target.substr(0, target.find(':'));
  return absl::EqualsIgnoreCase(host, "localhost") || host == "0.0.0.0" ||
         absl::StartsWith(target, "[::1]") ||
         (absl::StartsWith(host, "127.") && host.find_first_not_of("0123456789.") == host.npos);
}

}  // namespace

std::shared_ptr<grpc::Channel> OpenChannel(const std::string& target,
                                           const ClientOptions& options) {
  grpc::ChannelArguments arguments;
  arguments.SetMaxReceiveMessageSize(-1);
  arguments.SetLoadBalancingPolicyName("round_robin");
  arguments.SetInt(GRPC_ARG_USE_LOCAL_SUBCHANNEL_POOL, options.own_connection);
  arguments.SetInt(GRPC_ARG_INITIAL_RECONNECT_BACKOFF_MS, 100);
  arguments.SetInt(GRPC_ARG_MAX_RECONNECT_BACKOFF_MS, 1000);
  arguments.SetInt(GRPC_ARG_PER_RPC_RETRY_BUFFER_SIZE, 32 << 20);
  // While a call waits, the server is pinged. One that does not answer is dropped, its calls are
  // tried elsewhere, and it gets no more until it completes a new handshake.
  arguments.SetInt(GRPC_ARG_KEEPALIVE_TIME_MS, 1000);
  arguments.SetInt(GRPC_ARG_KEEPALIVE_TIMEOUT_MS, 3000);
  arguments.SetInt("grpc.http2.ping_timeout_ms", 3000);  // What later releases go by.
  arguments.SetInt(GRPC_ARG_HTTP2_MAX_PINGS_WITHOUT_DATA, 0);
  // A lost connection makes gRPC look the name up again, which must come before the retries end.
  arguments.SetInt(GRPC_ARG_DNS_MIN_TIME_BETWEEN_RESOLUTIONS_MS, 100);
  arguments.SetInt(GRPC_ARG_ENABLE_HTTP_PROXY, !IsLocal(target));
  if (options.attempts > 1) {
    // A call that reaches a server in the instant that it shuts down comes back CANCELLED.
    arguments.SetServiceConfigJSON(absl::StrCat(
        R"({"methodConfig": [{"name": [{"service": "firth.v1.EmbeddingService"}], "retryPolicy": {
              "initialBackoff": "0.1s", "maxBackoff": "1s", "backoffMultiplier": 2,
              "retryableStatusCodes": ["UNAVAILABLE", "CANCELLED"], "maxAttempts": )",
        std::min(options.attempts, 5), "}}]}"));
  } else {
    arguments.SetInt(GRPC_ARG_ENABLE_RETRIES, 0);
  }
  const bool tls =
      options.tls || !options.trusted_certificates.empty() || !options.certificate.empty();
  return grpc::CreateCustomChannel(
      target,
      tls ? grpc::SslCredentials({options.trusted_certificates, options.key, options.certificate})
          : grpc::InsecureChannelCredentials(),
      arguments);
}

Client::Client(std::shared_ptr<grpc::Channel> channel, ClientOptions options)
    : channel_(std::move(channel)),
      stub_(v1::EmbeddingService::NewStub(channel_)),
      options_(std::move(options)) {}

void Client::Prepare(grpc::ClientContext& context) const {
  if (options_.timeout) context.set_deadline(std::chrono::system_clock::now() + *options_.timeout);
  if (!options_.token.empty()) context.AddMetadata("authorization", "Bearer " + options_.token);
}

absl::StatusOr<v1::SimilarityResponse> Client::Similarity(const std::string& space,
                                                          const std::string& a,
                                                          const std::string& b) const {
  v1::SimilarityRequest request;
  request.set_space(space);
  request.set_a(a);
  request.set_b(b);
  return Call(&Stub::Similarity, request);
}

absl::StatusOr<v1::NeighborsResponse> Client::Neighbors(const std::string& space,
                                                        const std::string& word, uint32_t k) const {
  v1::NeighborsRequest request;
  request.set_space(space);
  request.set_word(word);
  request.set_k(k);
  return Call(&Stub::Neighbors, request);
}

absl::StatusOr<v1::AnalogyResponse> Client::Analogy(const std::string& space, const std::string& a,
                                                    const std::string& b, const std::string& c,
                                                    uint32_t k) const {
  v1::AnalogyRequest request;
  request.set_space(space);
  request.set_a(a);
  request.set_b(b);
  request.set_c(c);
  request.set_k(k);
  return Call(&Stub::Analogy, request);
}

absl::StatusOr<std::vector<float>> Client::Vector(const std::string& space,
                                                  const std::string& word) const {
  v1::GetVectorsRequest request;
  request.set_space(space);
  request.add_words(word);
  const auto response = Call(&Stub::GetVectors, request);
  if (!response.ok()) return response.status();
  const v1::WordVector& result = response->results(0);
  if (result.has_error()) return StatusOf(result.error());
  return std::vector<float>(result.vector().values().begin(), result.vector().values().end());
}

absl::StatusOr<v1::SearchDocumentsResponse> Client::Search(const std::string& space,
                                                           const std::string& text,
                                                           uint32_t k) const {
  v1::SearchDocumentsRequest request;
  request.set_space(space);
  request.set_text(text);
  request.set_k(k);
  return Call(&Stub::SearchDocuments, request);
}

absl::StatusOr<v1::ListWordsResponse> Client::Words(const std::string& space, size_t limit,
                                                    const std::string& prefix) const {
  v1::ListWordsRequest request;
  request.set_space(space);
  request.set_prefix(prefix);
  v1::ListWordsResponse all;
  do {
    request.set_page_size(std::min<size_t>(100'000, limit - all.words_size()));
    auto page = Call(&Stub::ListWords, request);
    if (!page.ok()) return page;
    *all.mutable_space() = page->space();
    for (v1::WordEntry& entry : *page->mutable_words()) *all.add_words() = std::move(entry);
    request.set_page_token(page->next_page_token());
  } while (!request.page_token().empty() && static_cast<size_t>(all.words_size()) < limit);
  all.set_next_page_token(request.page_token());
  return all;
}

absl::Status StatusOf(const v1::ItemError& error) {
  return {static_cast<absl::StatusCode>(error.code()), error.message()};
}

std::string Pinned(const v1::SpaceVersion& version) {
  return absl::StrCat(version.name(), "@", version.version());
}

}  // namespace firth
