#include "server/http/listener.h"

#include <httplib.h>

#include "lib/text/json.h"
#include "server/query/limits.h"

namespace firth {
namespace {

int HttpStatusOf(StatusCode code) {
  switch (code) {
    case StatusCode::kInvalidArgument:
    case StatusCode::kFailedPrecondition:
      return 400;
    case StatusCode::kUnauthenticated:
      return 401;
    case StatusCode::kPermissionDenied:
      return 403;
    case StatusCode::kNotFound:
    case StatusCode::kUnimplemented:
      return 404;
    case StatusCode::kResourceExhausted:
      return 429;
    case StatusCode::kUnavailable:
      return 503;
    case StatusCode::kDeadlineExceeded:
      return 504;
    default:
      return 500;
  }
}

bool NamesLoopback(const std::string& host_header) {
  const StatusOr<Address> with_port = Address::Parse(host_header);
  const StatusOr<Address> address = with_port.ok() ? with_port : Address::Parse(host_header + ":0");
  return address.ok() && IsLoopback(address->host);
}

void Send(HttpReply reply, httplib::Response& response) {
  response.status = reply.status;
  response.set_header("X-Content-Type-Options", "nosniff");
  response.set_header("Content-Security-Policy",
                      "default-src 'self'; img-src 'self' data:; frame-ancestors 'none'");
  if (reply.body.empty()) return response.set_content("", reply.content_type);
  if (reply.status == 401) response.set_header("WWW-Authenticate", "Bearer");
  // A body given by a provider is not compressed, which on a fast network would take longer than
  // everything else together.
  const size_t size = reply.body.size();
  const auto body = std::make_shared<const std::string>(std::move(reply.body));
  response.set_content_provider(
      size, reply.content_type, [body](size_t offset, size_t length, httplib::DataSink& sink) {
        return offset <= body->size() &&
               sink.write(body->data() + offset, std::min(length, body->size() - offset));
      });
}

}  // namespace

HttpReply ErrorReply(const Status& status) {
  return {HttpStatusOf(status.code()),
          fmt::format(R"({{"error":{{"code":{},"type":"{}","message":{}}}}})",
                      static_cast<int>(status.code()), absl::StatusCodeToString(status.code()),
                      JsonString(MessageOf(status)))};
}

StatusOr<std::unique_ptr<HttpListener>> HttpListener::Start(Address address, const TlsFiles& tls,
                                                            const Tokens& tokens, size_t threads,
                                                            Handler handler) {
  std::unique_ptr<httplib::Server> server;
  if (tls.certificate.empty()) {
    server = std::make_unique<httplib::Server>();
  } else {
    server = std::make_unique<httplib::SSLServer>(
        tls.certificate.c_str(), tls.key.c_str(),
        tls.client_ca.empty() ? nullptr : tls.client_ca.c_str());
  }
  server->new_task_queue = [threads] { return new httplib::ThreadPool(threads); };
  server->set_tcp_nodelay(true).set_keep_alive_max_count(1000).set_keep_alive_timeout(2);
  // The default adds SO_REUSEPORT, with which a second server would share the port in silence.
  int socket = -1;
  server->set_socket_options([&socket](int descriptor) {
    const int on = 1;
    setsockopt(socket = descriptor, SOL_SOCKET, SO_REUSEADDR, &on, sizeof on);
  });
  const bool check_host = tokens.empty() && tls.client_ca.empty() && IsLoopback(address.host);
  const auto answer = [check_host, handler = std::move(handler)](const httplib::Request& request,
                                                                 std::string body) {
    if (check_host && !NamesLoopback(request.get_header_value("Host"))) {
      return ErrorReply(absl::PermissionDeniedError(
          "without credentials, this server answers only to localhost"));
    }
    return handler({request.method, request.path, std::move(body),
                    request.get_header_value("Authorization"),
                    request.get_header_value("Content-Type")});
  };
  server->Get(".*", [answer](const httplib::Request& request, httplib::Response& response) {
    Send(answer(request, ""), response);
  });
  server->Post(".*", [answer, &tokens](const httplib::Request& request, httplib::Response& response,
                                       const httplib::ContentReader& read) {
    const auto refuse = [&](const Status& status) {
      response.set_header("Connection", "close");  // The rest of the body is still on its way.
      Send(ErrorReply(status), response);
    };
    if (const Status status = tokens.Check(request.get_header_value("Authorization")); !status.ok())
      return refuse(status);
    if (request.is_multipart_form_data()) return refuse(Invalid("the body must be JSON"));
    std::string body;
    const bool has_body =
        request.has_header("Content-Length") || request.has_header("Transfer-Encoding");
    const bool whole = !has_body || read([&](const char* data, size_t size) {
      return body.append(data, size).size() <= limits::kRequestBytes;
    });
    if (whole) return Send(answer(request, std::move(body)), response);
    refuse(Invalid("the body is cut short, or over the limit of {} bytes", limits::kRequestBytes));
  });

  if (!server->is_valid()) return Invalid("cannot use {} with {}", tls.certificate, tls.key);
  const bool bound = address.port == 0 ? (address.port = server->bind_to_any_port(address.host)) > 0
                                       : server->bind_to_port(address.host, address.port);
  if (!bound)
    return Error(StatusCode::kUnavailable, "cannot listen on {}: is it in use?",
                 address.ToString());
  listen(socket, SOMAXCONN);  // The library's backlog of 5 drops a burst of new connections.
  auto listener = std::make_unique<HttpListener>();
  listener->address_ = std::move(address);
  listener->server_ = std::move(server);
  listener->thread_ =
      std::jthread([server = listener->server_.get()] { server->listen_after_bind(); });
  // A stop before this would be lost.
  while (!listener->server_->is_running()) std::this_thread::yield();
  return listener;
}

HttpListener::~HttpListener() { server_->stop(); }

}  // namespace firth
