#pragma once

#include <functional>
#include <memory>
#include <string>
#include <thread>

#include "server/http/address.h"
#include "server/rpc/tokens.h"

namespace httplib {
class Server;
}

namespace firth {

// PEM files. With a certificate the server speaks TLS, and with `client_ca` mutual TLS.
struct TlsFiles {
  std::string certificate;
  std::string key;
  std::string client_ca;
};

struct HttpRequest {
  std::string method;
  std::string path;
  std::string body;
  std::string authorization;
  std::string content_type;
};

struct HttpReply {
  int status = 200;
  std::string body;
  std::string content_type = "application/json";
};

// An HTTP server on its own threads, from Start until it is destroyed, which lets requests finish.
class HttpListener {
 public:
  using Handler = std::function<HttpReply(const HttpRequest&)>;

  // A POST needs one of `tokens`, which must outlive the listener, before its body is read. Without
  // credentials, a listener on loopback refuses requests for other host names: they come from web
  // pages that have pointed their own name at this machine.
  static StatusOr<std::unique_ptr<HttpListener>> Start(Address address, const TlsFiles& tls,
                                                       const Tokens& tokens, size_t threads,
                                                       Handler handler);
  ~HttpListener();

  const Address& address() const { return address_; }

 private:
  Address address_;
  std::unique_ptr<httplib::Server> server_;
  std::jthread thread_;
};

// The JSON reply for a failed call, with the HTTP status that goes with its code.
HttpReply ErrorReply(const Status& status);

}  // namespace firth
