#include "server/host/http_listener.h"

#include <unistd.h>

#include <algorithm>
#include <utility>

#include <absl/time/time.h>

#include "server/query/limits.h"

namespace firth {

HttpListener::HttpListener(Dispatcher& dispatcher, const HostOptions& options,
                           const Credentials& credentials, GatewayOptions gateway)
    : serves_calls_(gateway.serves_calls), gateway_(dispatcher, std::move(gateway)) {
  const auto duration = [](double seconds) {
    return absl::ToChronoNanoseconds(absl::Seconds(seconds));
  };
  constexpr size_t kMostLoops = 16;  // Each takes three descriptors.
  server_ = HttpServer::Create(
      gateway_,
      {.threads = serves_calls_ ? std::min(options.catalog.threads, kMostLoops) : 1,
       .body_bytes = limits::kRequestBytes,
       .timeout = duration(options.client_timeout_seconds),
       .connection_age = duration(options.connection_age_seconds)},
      credentials.certificates(), dispatcher.budget());
}

StatusOr<Address> HttpListener::Listen(Address address) {
  FIRTH_ASSIGN_OR_RETURN(acceptor_, Acceptor::Listen(address));
  address.port = acceptor_->port();
  return address;
}

void HttpListener::Start(const Descriptors& descriptors) {
  acceptor_->Start([this, &descriptors](int socket) {
    const int past_ceiling = socket - descriptors.ClientCeiling();
    // Clients that are being turned away must not shut out the operator's probes.
    if (past_ceiling >= descriptors.Margin() * (serves_calls_ ? 1 : 2)) return void(close(socket));
    server_->Serve(socket, past_ceiling >= 0);
  });
}

void HttpListener::Drain(std::chrono::steady_clock::time_point deadline) {
  acceptor_.reset();
  server_->Drain(deadline);
}

}  // namespace firth
