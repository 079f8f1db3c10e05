#pragma once

#include <functional>
#include <memory>

#include "server/net/address.h"

namespace firth {

// Accepts the connections of one address, on a thread of its own. Running out of descriptors only
// delays it, whereas gRPC's own listener stops for good (grpc/grpc#20418).
class Acceptor {
 public:
  // Takes ownership of a connected socket, which does not block and has Nagle's algorithm off.
  using Handler = std::function<void(int socket)>;

  // Listens on every address of the host. Connections wait until Start.
  static StatusOr<std::unique_ptr<Acceptor>> Listen(const Address& address);
  // Hands over the connections that are already waiting, and stops listening.
  virtual ~Acceptor() = default;

  virtual void Start(Handler handler) = 0;
  virtual int port() const = 0;
};

}  // namespace firth
