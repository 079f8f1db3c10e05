#include "server/net/client_stream.h"

#include <netinet/tcp.h>
#include <poll.h>

#include <vector>

#include <boost/asio/write.hpp>

namespace firth {

// Asio uses the protocol only to accept and to connect, so this one does for IPv6 too.
ClientStream::ClientStream(const LoopExecutor& executor, int socket)
    : socket_(executor, boost::asio::ip::tcp::v4(), socket), timer_(executor) {
  // The kernel would take megabytes from us for a client that reads nothing, and hide its pace.
  const int unsent_bytes = 128 << 10;
  setsockopt(socket, IPPROTO_TCP, TCP_NOTSENT_LOWAT, &unsent_bytes, sizeof unsent_bytes);
}

// Deadlines move with every request and are rarely reached, so the timer is set again only when it
// has rung, or would ring too late.
void ClientStream::ExpireAfter(LoopClock::duration time) {
  deadline_ = LoopClock::now() + time;
  if (!timer_set_ || deadline_ < timer_.expiry()) SetTimer();
}

void ClientStream::SetTimer() {
  timer_set_ = true;
  timer_.expires_at(deadline_);
  timer_.async_wait([weak = weak_from_this()](boost::system::error_code replaced) {
    if (const auto self = weak.lock(); self && !replaced) self->CheckDeadline();
  });
}

void ClientStream::CheckDeadline() {
  if (LoopClock::now() < deadline_) return SetTimer();
  if (std::exchange(expired_, true)) return Close();
  boost::system::error_code ignored;
  // NOLINTNEXTLINE(bugprone-unused-return-value): Asio returns the code that it also sets.
  socket_.cancel(ignored);
  deadline_ = LoopClock::now() +
              std::chrono::seconds(1);  // Cancelling misses an operation between its steps.
  SetTimer();
}

LoopTask<bool> ClientStream::Handshake(std::shared_ptr<boost::asio::ssl::context> context) {
  tls_context_ = std::move(context);
  tls_.emplace(socket_, *tls_context_);
  boost::system::error_code error;
  co_await tls_->async_handshake(boost::asio::ssl::stream_base::server, Into(error));
  co_return !error;
}

LoopTask<size_t> ClientStream::ReadSome(boost::asio::mutable_buffer space) {
  boost::system::error_code error;
  if (expired_) co_return 0;
  if (tls_) co_return co_await tls_->async_read_some(space, Into(error));
  co_return co_await socket_.async_read_some(space, Into(error));
}

LoopTask<bool> ClientStream::Write(std::array<boost::asio::const_buffer, 2> parts) {
  boost::system::error_code error;
  if (tls_) {
    co_await boost::asio::async_write(*tls_, parts, Into(error));
  } else {
    co_await boost::asio::async_write(socket_, parts, Into(error));
  }
  co_return !error;
}

LoopTask<void> ClientStream::Linger(LoopClock::duration most) {
  constexpr LoopClock::duration kSilence = std::chrono::seconds(1);
  const LoopClock::time_point end = LoopClock::now() + most;
  boost::system::error_code error;
  ExpireAfter(kSilence);
  if (tls_) {
    SSL_set_shutdown(tls_->native_handle(),
                     SSL_RECEIVED_SHUTDOWN);  // Do not wait for the client's.
    co_await tls_->async_shutdown(Into(error));
  }
  // NOLINTNEXTLINE(bugprone-unused-return-value): Asio returns the code that it also sets.
  socket_.shutdown(Socket::shutdown_send, error);
  thread_local std::vector<char> discarded(size_t{64} << 10);
  while (!error && LoopClock::now() < end) {
    ExpireAfter(kSilence);
    co_await socket_.async_read_some(boost::asio::buffer(discarded), Into(error));
  }
}

bool ClientStream::Closed() {
  pollfd events{socket_.native_handle(), POLLRDHUP, 0};
  return !socket_.is_open() || poll(&events, 1, 0) > 0;
}

void ClientStream::Close() {
  boost::system::error_code ignored;
  // NOLINTNEXTLINE(bugprone-unused-return-value): Asio returns the code that it also sets.
  socket_.close(ignored);
}

}  // namespace firth
