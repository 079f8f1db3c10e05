#pragma once

#include <chrono>
#include <functional>
#include <memory>

#include <grpcpp/server.h>
#include <grpcpp/server_builder.h>

#include "server/host/host.h"
#include "server/net/acceptor.h"
#include "server/rpc/grpc_service.h"

namespace firth {

// The gRPC server. What it is given must outlive it.
class GrpcListener {
 public:
  GrpcListener(Dispatcher& dispatcher, const HostOptions& options, const Credentials& credentials,
               std::function<bool()> serving);
  ~GrpcListener() { Shutdown(std::chrono::system_clock::now()); }

  // Gives the address with the port that was chosen. Connections wait until Start.
  StatusOr<Address> Listen(Address address);
  void Start(const Descriptors& descriptors);
  // Stops listening and waits for the calls, which are cancelled at the deadline.
  void Shutdown(std::chrono::system_clock::time_point deadline);

  void UpdateHealth() { service_->UpdateHealth(); }
  std::shared_ptr<grpc::Channel> InProcessChannel() const;

 private:
  std::unique_ptr<GrpcService> service_;
  std::unique_ptr<grpc::Server> server_;
  std::unique_ptr<grpc::experimental::ExternalConnectionAcceptor> intake_;
  std::unique_ptr<Acceptor> acceptor_;
};

}  // namespace firth
