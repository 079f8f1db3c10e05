#pragma once

#include <memory>

#include <grpcpp/security/server_credentials.h>

#include "server/net/certificates.h"

namespace firth {

// Credentials whose every handshake uses the current identity, or plain text if there is none.
// `certificates` must outlive the server.
std::shared_ptr<grpc::ServerCredentials> GrpcCredentials(const Certificates& certificates);

}  // namespace firth
