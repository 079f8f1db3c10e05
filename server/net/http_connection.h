#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>

#include <boost/beast/core/flat_buffer.hpp>
#include <boost/beast/http/parser.hpp>
#include <boost/beast/http/string_body.hpp>

#include "server/net/client_stream.h"
#include "server/net/http_server.h"

namespace firth {

// What the connections of one server share.
struct HttpSite {
  const HttpHandler& handler;
  HttpOptions options;
  const Certificates& certificates;
  MemoryBudget& budget;
};

// One client's requests, in turn. For the thread of its event loop.
class HttpConnection : public std::enable_shared_from_this<HttpConnection> {
 public:
  HttpConnection(const HttpSite& site, const LoopExecutor& executor, int socket, bool surplus);

  LoopTask<void> Run();
  // Makes the current request the last.
  void Drain();
  void Close() { stream_->Close(); }

 private:
  using Parser = boost::beast::http::request_parser<boost::beast::http::string_body>;

  // False once the connection is to end.
  LoopTask<bool> ServeRequest();
  // Reads until the headers are parsed or, given `body_memory`, the body. CANCELLED if the client
  // has gone.
  LoopTask<Status> Parse(Parser& parser, Reservation* body_memory);
  // The reply to a request that is to go no further than its headers.
  std::optional<HttpReply> Screen(const Parser& parser, HttpExchange& exchange) const;
  // Nothing if the client leaves first.
  LoopTask<std::optional<HttpReply>> AwaitReply(HttpExchange& exchange);
  // Ends AwaitReply's sleep, from any thread.
  std::function<void()> Waker();
  LoopTask<bool> Send(const HttpReply& reply, bool with_body, bool keep_alive);

  const HttpSite& site_;
  const std::shared_ptr<ClientStream> stream_;
  const bool surplus_;
  const LoopClock::time_point opened_ = LoopClock::now();
  LoopTimer reply_wait_;
  boost::beast::flat_buffer input_;
  std::string headers_;  // Of the coming reply.
  bool idle_ = false;
  bool draining_ = false;
};

}  // namespace firth
