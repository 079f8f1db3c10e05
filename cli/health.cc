#include <future>

#include <grpcpp/generic/generic_stub.h>

#include "cli/load/load.h"
#include "cli/session.h"
#include "health.pb.h"

namespace firth::cli {

Status HealthCommand(CLI::App& app, Parse parse) {
  Introduce(app, "health", "Succeed if a server is ready for queries",
            "firth health --server localhost:50051");
  Session session(app);
  app.get_option("--server")->required();
  return parse([&] {
    FIRTH_ASSIGN_OR_RETURN(const Client client, session.Connect());
    grpc::ClientContext context;
    client.Prepare(context);
    const grpc::health::v1::HealthCheckRequest request;
    grpc::health::v1::HealthCheckResponse reply;
    std::promise<grpc::Status> done;
    grpc::TemplatedGenericStub<google::protobuf::Message, google::protobuf::Message>(
        client.channel())
        .UnaryCall(&context, kHealthCheck, {}, &request, &reply,
                   [&](grpc::Status status) { done.set_value(std::move(status)); });
    const grpc::Status status = done.get_future().get();
    if (!status.ok())
      return session.Explained(Error(StatusCode::kUnavailable, "{}", status.error_message()));
    if (reply.status() != reply.SERVING)
      return Error(StatusCode::kUnavailable, "{} is not serving", session.server);
    fmt::print("{}\n", session.json ? R"({"status":"SERVING"})" : "SERVING");
    return OkStatus();
  });
}

}  // namespace firth::cli
