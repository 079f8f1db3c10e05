#include "server/net/acceptor.h"

#include <sys/socket.h>

#include <algorithm>
#include <chrono>
#include <thread>
#include <utility>
#include <vector>

#include <boost/asio/io_context.hpp>
#include <boost/asio/ip/tcp.hpp>
#include <boost/asio/ip/v6_only.hpp>

namespace firth {
namespace {

class TcpAcceptor final : public Acceptor {
  using Tcp = boost::asio::ip::tcp;

 public:
  ~TcpAcceptor() override {
    if (!thread_.joinable()) return;
    context_.stop();
    thread_.join();
    for (Tcp::acceptor& listener : listeners_) AcceptWaiting(listener);
  }

  // Throws boost::system::system_error.
  void Listen(const Address& address) {
    port_ = address.port;
    boost::system::error_code unusable;
    for (const auto& entry :
         Tcp::resolver(context_).resolve(address.host, "0", Tcp::resolver::passive)) {
      const Tcp::endpoint endpoint(entry.endpoint().address(), port_);
      if (std::ranges::any_of(listeners_,
                              [&](auto& open) { return open.local_endpoint() == endpoint; }))
        continue;
      try {
        listeners_.push_back(ListenerAt(endpoint));
        port_ = listeners_.back().local_endpoint().port();
      } catch (const boost::system::system_error& error) {
        // "localhost" names ::1 even where IPv6 is off.
        if (error.code() == boost::asio::error::address_in_use) throw;
        unusable = error.code();
      }
    }
    if (listeners_.empty()) throw boost::system::system_error(unusable);
  }

  void Start(Handler handler) override {
    handler_ = std::move(handler);
    for (Tcp::acceptor& listener : listeners_) Await(listener);
    thread_ = std::thread([this] { context_.run(); });
  }

  int port() const override { return port_; }

 private:
  Tcp::acceptor ListenerAt(const Tcp::endpoint& endpoint) {
    Tcp::acceptor listener(context_, endpoint.protocol());
    listener.set_option(Tcp::acceptor::reuse_address(true));
    listener.set_option(Tcp::no_delay(true));  // Accepted sockets inherit it.
    if (endpoint.address().is_v6()) listener.set_option(boost::asio::ip::v6_only(false));
    listener.non_blocking(true);
    listener.bind(endpoint);
    listener.listen(kBacklog);
    return listener;
  }

  void Await(Tcp::acceptor& listener) {
    listener.async_wait(Tcp::acceptor::wait_read, [this, &listener](boost::system::error_code) {
      // Without a pause, a connection that cannot be accepted would keep this thread spinning.
      if (!AcceptWaiting(listener)) std::this_thread::sleep_for(std::chrono::milliseconds(5));
      Await(listener);
    });
  }

  // False after an error, such as a lack of descriptors.
  bool AcceptWaiting(Tcp::acceptor& listener) const {
    for (int i = 0; i < kBacklog; ++i) {
      const int socket =
          accept4(listener.native_handle(), nullptr, nullptr, SOCK_NONBLOCK | SOCK_CLOEXEC);
      if (socket < 0) return errno == EAGAIN;
      handler_(socket);
    }
    return true;
  }

  static constexpr int kBacklog = 65535;  // The kernel cuts it to net.core.somaxconn.

  boost::asio::io_context context_{1};
  std::vector<Tcp::acceptor> listeners_;
  int port_ = 0;
  Handler handler_;
  std::thread thread_;
};

}  // namespace

StatusOr<std::unique_ptr<Acceptor>> Acceptor::Listen(const Address& address) {
  try {
    auto acceptor = std::make_unique<TcpAcceptor>();
    acceptor->Listen(address);
    return acceptor;
  } catch (const boost::system::system_error& error) {
    const bool taken = error.code() == boost::asio::error::address_in_use;
    return Error(StatusCode::kUnavailable, "cannot listen on {}: {}", address.ToString(),
                 taken ? "is it in use?" : error.code().message());
  }
}

}  // namespace firth
