#include "server/net/http_server.h"

#include <unistd.h>

#include <deque>
#include <future>
#include <utility>

#include <absl/cleanup/cleanup.h>
#include <absl/container/flat_hash_set.h>
#include <boost/asio/co_spawn.hpp>
#include <boost/asio/detached.hpp>
#include <boost/asio/executor_work_guard.hpp>
#include <boost/asio/post.hpp>

#include "server/net/http_connection.h"

namespace firth {
namespace {

// A thread and the connections that it serves.
class EventLoop {
 public:
  explicit EventLoop(const HttpSite& site) : site_(site) {
    // Asio opens its descriptors on first use, by which time there may be none left.
    const LoopTimer first_use(context_);
    ended_ = std::async(std::launch::async, [this] { context_.run(); });
  }

  void Serve(int socket, bool surplus) {
    // An exception, which only a lack of memory causes, ends that one connection.
    boost::asio::co_spawn(context_.get_executor(), Run(socket, surplus), boost::asio::detached);
  }

  void Drain() {
    boost::asio::post(context_, [this] {
      draining_ = true;
      for (HttpConnection* connection : connections_) connection->Drain();
    });
    work_.reset();
  }

  void End(LoopClock::time_point deadline) {
    work_.reset();
    ended_.wait_until(deadline);
    boost::asio::post(context_, [this] {
      closed_ = true;
      for (HttpConnection* connection : connections_) connection->Close();
    });
    ended_.wait();
  }

 private:
  LoopTask<void> Run(int socket, bool surplus) {
    absl::Cleanup unowned = [socket] { close(socket); };
    const auto connection =
        std::make_shared<HttpConnection>(site_, context_.get_executor(), socket, surplus);
    std::move(unowned).Cancel();
    if (closed_) co_return;
    if (draining_) connection->Drain();
    connections_.insert(connection.get());
    const absl::Cleanup forget = [this, key = connection.get()] { connections_.erase(key); };
    co_await connection->Run();
  }

  const HttpSite& site_;
  absl::flat_hash_set<HttpConnection*> connections_;
  bool draining_ = false;
  bool closed_ = false;
  boost::asio::io_context context_{1};
  boost::asio::executor_work_guard<LoopExecutor> work_{context_.get_executor()};
  std::future<void> ended_;
};

class LoopServer final : public HttpServer {
 public:
  explicit LoopServer(const HttpSite& site) : site_(site) {
    while (loops_.size() < site_.options.threads) loops_.emplace_back(site_);
  }

  ~LoopServer() override {
    for (EventLoop& loop : loops_) loop.End(deadline_);
  }

  void Serve(int socket, bool surplus) override {
    loops_[served_++ % loops_.size()].Serve(socket, surplus);
  }

  void Drain(LoopClock::time_point deadline) override {
    deadline_ = deadline;
    for (EventLoop& loop : loops_) loop.Drain();
  }

 private:
  const HttpSite site_;
  std::deque<EventLoop> loops_;
  size_t served_ = 0;
  LoopClock::time_point deadline_;
};

}  // namespace

std::unique_ptr<HttpServer> HttpServer::Create(const HttpHandler& handler,
                                               const HttpOptions& options,
                                               const Certificates& certificates,
                                               MemoryBudget& budget) {
  return std::make_unique<LoopServer>(HttpSite{handler, options, certificates, budget});
}

}  // namespace firth
