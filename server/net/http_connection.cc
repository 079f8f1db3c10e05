#include "server/net/http_connection.h"

#include <algorithm>
#include <cstdint>
#include <string_view>
#include <utility>

#include <fmt/compile.h>
#include <boost/asio/post.hpp>
#include <boost/beast/core/string.hpp>
#include <boost/beast/http/status.hpp>

namespace firth {
namespace {

namespace http = boost::beast::http;
using namespace std::chrono_literals;

constexpr size_t kHeaderBytes = size_t{32} << 10;
constexpr size_t kStepBytes = size_t{64} << 10;  // A body must move this far within the timeout.
constexpr size_t kIdleBytes = size_t{2} << 10;   // The buffer of a connection between requests.
// Longer than the minute for which load balancers keep a connection, so that they close it first.
constexpr auto kIdleTime = 75s;
// A request that was sent just before draining began still has this long to arrive.
constexpr auto kDrainingIdleTime = 250ms;
constexpr auto kLeaverCheckTime = 100ms;

void ReadHead(const http::request<http::string_body>& message, HttpRequest& request) {
  request.method = message.method_string();
  request.path = message.target().substr(0, message.target().find('?'));
  request.host = message[http::field::host];
  request.authorization = message[http::field::authorization];
  request.content_type = message[http::field::content_type];
  request.origin = message[http::field::origin];
  request.preflight_headers = message[http::field::access_control_request_headers];
}

Status BodyTooLarge(size_t limit) {
  return Invalid("the body is over the limit of {} bytes", limit);
}

HttpReply ReadingFailed(const Status& status) {
  return absl::IsDeadlineExceeded(status) ? ErrorReply(status, 408) : ErrorReply(status);
}

}  // namespace

HttpConnection::HttpConnection(const HttpSite& site, const LoopExecutor& executor, int socket,
                               bool surplus)
    : site_(site),
      stream_(std::make_shared<ClientStream>(executor, socket)),
      surplus_(surplus),
      reply_wait_(executor) {}

LoopTask<void> HttpConnection::Run() {
  // Few surplus connections can be open at once, so none may stay long.
  stream_->ExpireAfter(surplus_ ? 1s : site_.options.timeout);
  if (const auto identity = site_.certificates.Current()) {
    if (!co_await stream_->Handshake(identity->http_context)) co_return;
  }
  for (;;) {
    if (input_.size() == 0) {
      if (input_.capacity() > kIdleBytes) input_.shrink_to_fit();
      if (draining_) stream_->ExpireAfter(kDrainingIdleTime);
      idle_ = true;
      const size_t bytes = co_await stream_->ReadSome(input_.prepare(kIdleBytes));
      idle_ = false;
      if (bytes == 0) break;
      input_.commit(bytes);
    }
    const bool more = co_await ServeRequest();
    if (!more) break;
    stream_->ExpireAfter(kIdleTime);
  }
  co_await stream_->Linger(site_.options.timeout);
}

void HttpConnection::Drain() {
  draining_ = true;
  if (idle_) stream_->ExpireAfter(kDrainingIdleTime);
}

LoopTask<bool> HttpConnection::ServeRequest() {
  Parser parser;
  parser.header_limit(kHeaderBytes);
  parser.body_limit(UINT64_MAX);  // Ours is checked after the credentials.
  const auto exchange = std::make_shared<HttpExchange>(site_.budget);
  HttpRequest& request = exchange->request;
  headers_.clear();
  std::optional<HttpReply> reply;

  Status read = co_await Parse(parser, nullptr);
  if (read.ok()) {
    ReadHead(parser.get(), request);
    request.has_body = !parser.is_done() || parser.get().count(http::field::transfer_encoding) > 0;
    request.connection = reinterpret_cast<uintptr_t>(this);
    site_.handler.AddHeaders(request, headers_);
    reply = Screen(parser, *exchange);
  }
  if (read.ok() && !reply && request.has_body) {
    if (boost::beast::iequals(parser.get()[http::field::expect], "100-continue")) {
      constexpr std::string_view kContinue = "HTTP/1.1 100 Continue\r\n\r\n";
      const std::array<boost::asio::const_buffer, 2> parts = {boost::asio::buffer(kContinue)};
      co_await stream_->Write(parts);
    }
    read = co_await Parse(parser, &exchange->body_memory);
    request.body.swap(parser.get().body());
  }
  if (absl::IsCancelled(read)) co_return false;
  if (!read.ok()) {
    exchange->DropBody();
    reply = ReadingFailed(read);
  }

  // Where the next request starts is known only if this one was read to its end.
  const bool whole = read.ok() && !(reply && request.has_body);
  const bool with_body = request.method != "HEAD";
  if (!reply) {
    site_.handler.Answer(exchange);
    reply = co_await AwaitReply(*exchange);
    if (!reply) co_return false;
  }
  const bool keep_alive = whole && parser.keep_alive() && !draining_ && !surplus_ &&
                          LoopClock::now() - opened_ < site_.options.connection_age;
  const bool sent = co_await Send(*reply, with_body, keep_alive);
  if (!sent) stream_->Close();
  co_return sent&& keep_alive;
}

LoopTask<Status> HttpConnection::Parse(Parser& parser, Reservation* body_memory) {
  const std::string& body = parser.get().body();
  size_t header_bytes = 0;
  size_t step_end = kStepBytes;
  stream_->ExpireAfter(site_.options.timeout);
  for (;;) {
    boost::system::error_code error = http::error::need_more;
    if (input_.size() > 0) {
      const size_t used = parser.put(input_.data(), error);
      input_.consume(used);
      if (body_memory == nullptr) header_bytes += used;
    }
    if (body.size() > site_.options.body_bytes) co_return BodyTooLarge(site_.options.body_bytes);
    if (body_memory != nullptr) {
      // Only what has arrived is counted, so a length that is merely announced shuts nobody out.
      // A chunked body, whose length is not known ahead, is copied as it grows.
      Status reserved = body_memory->Resize(body.size() * (parser.chunked() ? 2 : 1));
      if (!reserved.ok()) co_return reserved;
    }
    if (body_memory != nullptr ? parser.is_done() : parser.is_header_done() && !error)
      co_return OkStatus();
    if (!error) continue;
    const bool waiting = error == http::error::need_more;
    if (error == http::error::header_limit ||
        (waiting && header_bytes + input_.size() > kHeaderBytes))
      co_return Invalid("the headers are over the limit of {} bytes", kHeaderBytes);
    if (!waiting) co_return Invalid("this is not an HTTP/1.1 request: {}", error.message());

    if (body.size() >= step_end) {
      step_end = body.size() + kStepBytes;
      stream_->ExpireAfter(site_.options.timeout);
    }
    const size_t space = std::clamp(body.size(), kIdleBytes, kStepBytes);
    const size_t bytes = co_await stream_->ReadSome(input_.prepare(space));
    if (stream_->expired()) co_return absl::DeadlineExceededError("the request came too slowly");
    if (bytes == 0) co_return absl::CancelledError();
    input_.commit(bytes);
  }
}

std::optional<HttpReply> HttpConnection::Screen(const Parser& parser,
                                                HttpExchange& exchange) const {
  if (std::optional<HttpReply> reply = site_.handler.Screen(exchange.request)) return reply;
  if (!exchange.request.has_body) return std::nullopt;
  if (surplus_) return ErrorReply(absl::UnavailableError("the server has too many connections"));
  const auto& fields = parser.get();
  if (!parser.chunked() && fields.count(http::field::transfer_encoding) > 0)
    return ErrorReply(Invalid("the only transfer encoding is chunked"));
  if (const auto coding = fields[http::field::content_encoding];
      !coding.empty() && coding != "identity")
    return ErrorReply(Invalid("the body must not be compressed"));
  const uint64_t length = parser.content_length().value_or(0);
  if (length > site_.options.body_bytes) return ErrorReply(BodyTooLarge(site_.options.body_bytes));
  if (length <= input_.size()) return std::nullopt;
  // Spares the client an upload for which there is no room.
  const Status room = Reservation(site_.budget).Resize(length);
  return room.ok() ? std::nullopt : std::optional(ErrorReply(room));
}

LoopTask<std::optional<HttpReply>> HttpConnection::AwaitReply(HttpExchange& exchange) {
  if (std::optional<HttpReply> reply = exchange.TakeReply(nullptr)) co_return reply;
  stream_->NeverExpire();
  for (;;) {
    if (std::optional<HttpReply> reply = exchange.TakeReply(Waker())) co_return reply;
    reply_wait_.expires_after(kLeaverCheckTime);
    boost::system::error_code woken;
    co_await reply_wait_.async_wait(Into(woken));
    if (!woken && stream_->Closed()) break;
  }
  exchange.Abandon();
  co_return std::nullopt;
}

std::function<void()> HttpConnection::Waker() {
  return [weak = weak_from_this(), executor = reply_wait_.get_executor()] {
    boost::asio::post(executor, [weak] {
      if (const auto self = weak.lock()) self->reply_wait_.cancel();
    });
  };
}

LoopTask<bool> HttpConnection::Send(const HttpReply& reply, bool with_body, bool keep_alive) {
  std::string head = fmt::format(
      FMT_COMPILE(
          "HTTP/1.1 {} {}\r\nContent-Type: {}\r\nContent-Length: {}\r\nConnection: {}\r\n{}{}\r\n"),
      reply.status, std::string_view(http::obsolete_reason(http::int_to_status(reply.status))),
      reply.content_type, reply.body.size(), keep_alive ? "keep-alive" : "close", headers_,
      reply.status == 401 ? "WWW-Authenticate: Bearer\r\n" : "");
  std::string_view body = with_body ? reply.body : std::string_view();
  while (!head.empty() || !body.empty()) {
    const std::string_view step = body.substr(0, kStepBytes);
    const std::array<boost::asio::const_buffer, 2> parts = {boost::asio::buffer(head),
                                                            boost::asio::buffer(step)};
    stream_->ExpireAfter(site_.options.timeout);
    const bool written = co_await stream_->Write(parts);
    if (!written) co_return false;
    head.clear();
    body.remove_prefix(step.size());
  }
  co_return true;
}

}  // namespace firth
