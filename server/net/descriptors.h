#pragma once

#include <cstddef>

namespace firth {

// Shares the process's file descriptors between connections and everything else.
//
// The kernel always hands out the lowest free number. So a connection's own number says how many
// are in use, and keeping connections below some number leaves all those above it to the store.
// Nothing has to be counted, which matters because gRPC does not say when it closes a socket.
class Descriptors {
 public:
  // Raises the soft limit to the hard one.
  static void RaiseLimit();

  // Allows `most_connections` beyond what is open now, as far as the limit has room for them.
  explicit Descriptors(size_t most_connections);

  // Clients' connections have numbers below this.
  int ClientCeiling() const;
  // How far past that ceiling HTTP may go, to turn clients away politely and to answer probes.
  int Margin() const;

  // At most how many more clients fit. Zero only if none does.
  int Room() const;

 private:
  size_t wanted_ceiling_;
};

}  // namespace firth
