#include "server/host/grpc_listener.h"

#include <unistd.h>

#include <algorithm>
#include <utility>

#include <grpcpp/grpcpp.h>

#include "server/host/grpc_credentials.h"

namespace firth {

GrpcListener::GrpcListener(Dispatcher& dispatcher, const HostOptions& options,
                           const Credentials& credentials, std::function<bool()> serving) {
  grpc::ServerBuilder builder;
  service_ = std::make_unique<GrpcService>(
      dispatcher,
      GrpcOptions{.threads = std::max<size_t>(1, options.catalog.threads / 2),
                  .authenticate = std::bind_front(&Tokens::Check, credentials.tokens()),
                  .serving = std::move(serving)},
      builder);
  const auto set_seconds = [&](const char* name, double seconds) {
    builder.AddChannelArgument(name, static_cast<int>(1000 * seconds));
  };
  builder.AddChannelArgument(GRPC_ARG_MAX_CONCURRENT_STREAMS, 4096);
  builder.AddChannelArgument(GRPC_ARG_ENABLE_CHANNELZ, 0);
  set_seconds(GRPC_ARG_MAX_CONNECTION_AGE_MS, options.connection_age_seconds);
  set_seconds(GRPC_ARG_SERVER_HANDSHAKE_TIMEOUT_MS, options.client_timeout_seconds);
  // Finds clients whose machine has gone. An idle one may take seconds to read the ping.
  set_seconds(GRPC_ARG_KEEPALIVE_TIME_MS, 60);
  set_seconds(GRPC_ARG_KEEPALIVE_TIMEOUT_MS, 60);
  // Our clients ping each second while they wait, and by default gRPC hangs up on that.
  builder.AddChannelArgument(GRPC_ARG_HTTP2_MAX_PING_STRIKES, 0);
  if (!options.listen.empty()) {
    intake_ = builder.experimental().AddExternalConnectionAcceptor(
        grpc::ServerBuilder::experimental_type::ExternalConnectionType::FROM_FD,
        GrpcCredentials(credentials.certificates()));
  }
  server_ = builder.BuildAndStart();
  if (server_) service_->Start();
}

StatusOr<Address> GrpcListener::Listen(Address address) {
  if (!server_) return Invalid("gRPC cannot use the TLS files");
  // To gRPC's users, 0.0.0.0 takes in IPv6 where the machine has it.
  auto acceptor = Acceptor::Listen({address.host == "0.0.0.0" ? "::" : address.host, address.port});
  if (!acceptor.ok()) acceptor = Acceptor::Listen(address);
  FIRTH_ASSIGN_OR_RETURN(acceptor_, std::move(acceptor));
  address.port = acceptor_->port();
  return address;
}

void GrpcListener::Start(const Descriptors& descriptors) {
  acceptor_->Start([this, &descriptors](int socket) {
    if (socket >= descriptors.ClientCeiling()) return void(close(socket));
    grpc::experimental::ExternalConnectionAcceptor::NewConnectionParameters connection;
    connection.fd = socket;
    intake_->HandleNewConnection(&connection);
  });
}

void GrpcListener::Shutdown(std::chrono::system_clock::time_point deadline) {
  acceptor_.reset();
  if (!server_) return;
  service_->EndWatches();
  server_->Shutdown(deadline);
  service_->Stop();
  server_.reset();
}

std::shared_ptr<grpc::Channel> GrpcListener::InProcessChannel() const {
  grpc::ChannelArguments arguments;
  arguments.SetMaxReceiveMessageSize(-1);
  return server_->InProcessChannel(arguments);
}

}  // namespace firth
