#pragma once

#include <array>
#include <chrono>
#include <memory>
#include <optional>
#include <utility>

#include <boost/asio/awaitable.hpp>
#include <boost/asio/basic_waitable_timer.hpp>
#include <boost/asio/io_context.hpp>
#include <boost/asio/ip/tcp.hpp>
#include <boost/asio/redirect_error.hpp>
#include <boost/asio/ssl/stream.hpp>
#include <boost/asio/use_awaitable.hpp>

namespace firth {

// Naming the executor's type, where Asio would erase it, saves work in every operation.
using LoopExecutor = boost::asio::io_context::executor_type;
template <typename T>
using LoopTask = boost::asio::awaitable<T, LoopExecutor>;
using LoopClock = std::chrono::steady_clock;
using LoopTimer =
    boost::asio::basic_waitable_timer<LoopClock, boost::asio::wait_traits<LoopClock>, LoopExecutor>;

// Makes an operation awaitable. Its failure goes to `error`.
inline auto Into(boost::system::error_code& error) {
  return boost::asio::redirect_error(boost::asio::use_awaitable_t<LoopExecutor>(), error);
}

// A client's socket, with or without TLS, whose operations fail at a deadline. For one thread.
class ClientStream : public std::enable_shared_from_this<ClientStream> {
 public:
  ClientStream(const LoopExecutor& executor, int socket);

  // Reading ends for good at the first deadline that is missed. A last reply can still be written.
  void ExpireAfter(LoopClock::duration time);
  void NeverExpire() { deadline_ = LoopClock::time_point::max(); }
  bool expired() const { return expired_; }

  LoopTask<bool> Handshake(std::shared_ptr<boost::asio::ssl::context> context);
  // Zero at the end, or after an error.
  LoopTask<size_t> ReadSome(boost::asio::mutable_buffer space);
  LoopTask<bool> Write(std::array<boost::asio::const_buffer, 2> parts);
  // Says that no more will be written, and discards what the client sends for up to `most`.
  // Closing with input unread would reset the connection, and could destroy the reply on its way.
  LoopTask<void> Linger(LoopClock::duration most);

  // Whether either side has closed. It reads nothing, so it works under TLS and with pipelining.
  bool Closed();
  void Close();

 private:
  using Socket = boost::asio::basic_stream_socket<boost::asio::ip::tcp, LoopExecutor>;

  void SetTimer();
  void CheckDeadline();

  Socket socket_;
  std::shared_ptr<boost::asio::ssl::context> tls_context_;
  std::optional<boost::asio::ssl::stream<Socket&>> tls_;
  LoopTimer timer_;
  bool timer_set_ = false;
  LoopClock::time_point deadline_ = LoopClock::time_point::max();
  bool expired_ = false;
};

}  // namespace firth
