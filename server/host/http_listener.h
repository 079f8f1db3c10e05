#pragma once

#include <chrono>
#include <memory>

#include "server/host/host.h"
#include "server/http/gateway.h"
#include "server/net/acceptor.h"

namespace firth {

// An HTTP server on one address. What it is given must outlive it. Its destructor waits for the
// requests until Drain's deadline.
class HttpListener {
 public:
  HttpListener(Dispatcher& dispatcher, const HostOptions& options, const Credentials& credentials,
               GatewayOptions gateway);

  // Gives the address with the port that was chosen. Connections wait until Start.
  StatusOr<Address> Listen(Address address);
  void Start(const Descriptors& descriptors);
  // Stops listening.
  void Drain(std::chrono::steady_clock::time_point deadline);

 private:
  const bool serves_calls_;
  Gateway gateway_;
  std::unique_ptr<HttpServer> server_;
  std::unique_ptr<Acceptor> acceptor_;
};

}  // namespace firth
