#pragma once

#include <future>
#include <thread>

#include <google/protobuf/text_format.h>

#include "firth/v1/service.pb.h"
#include "server/rpc/dispatcher.h"
#include "server/rpc/wire.h"
#include "tests/support/support.h"

namespace firth {

template <typename Request>
Request RequestOf(const std::string& text) {
  Request request;
  EXPECT_TRUE(google::protobuf::TextFormat::ParseFromString(text, &request)) << text;
  if (request.space().empty()) request.set_space("s");
  return request;
}

inline std::string Repeated(const std::string& text, size_t times) {
  std::string all;
  for (size_t i = 0; i < times; ++i) all += text;
  return all;
}

// A call whose caller never reads the reply, which so stays reserved until this is destroyed.
class TestCall final : public IncomingCall {
 public:
  TestCall(Dispatcher& dispatcher, const google::protobuf::Message& request, uint64_t caller)
      : caller_(caller), body_(request.SerializeAsString()), memory_(dispatcher.budget()) {
    std::string method(request.GetDescriptor()->name());
    method.resize(method.size() - std::string_view("Request").size());
    dispatcher.Dispatch(*Dispatcher::service().FindMethodByName(method), *this);
  }
  ~TestCall() override {
    Leave();
    outcome_.wait();
  }

  void Leave() { cancelled_ = true; }
  bool finished() const {
    return outcome_.wait_for(std::chrono::seconds(0)) == std::future_status::ready;
  }
  // These wait for the end.
  Status status() const { return outcome_.get(); }
  bool ran_inline() const {
    outcome_.wait();
    return finisher_ == std::this_thread::get_id();
  }

 private:
  uint64_t caller() const override { return caller_; }
  Clock::time_point deadline() const override { return Clock::time_point::max(); }
  bool cancelled() const override { return cancelled_; }
  size_t request_bytes() const override { return body_.size(); }
  Status Decode(google::protobuf::Message& request, Reservation& memory) override {
    return ParseWithin(memory, body_, request);
  }
  Status Encode(const google::protobuf::Message& /*response*/, Reservation memory) override {
    memory_ = std::move(memory);
    return OkStatus();
  }
  void Finish(const Status& status) override {
    finisher_ = std::this_thread::get_id();
    // The waiter may destroy this call as soon as the value is set.
    std::promise<Status>(std::move(promise_)).set_value(status);
  }

  const uint64_t caller_;
  const std::string body_;
  Reservation memory_;
  std::atomic<bool> cancelled_ = false;
  std::thread::id finisher_;
  std::promise<Status> promise_;
  std::shared_future<Status> outcome_ = promise_.get_future();
};

// A dispatcher over a real store, with no transport and no background work.
class DispatchingTest : public FolderTest {
 protected:
  static constexpr size_t kBudgetBytes = 128'000'000;

  void Serve(const Space& space, const std::string& name = "s") {
    Ok(store_.Publish(name, space));
    catalog_.Refresh();
  }

  // The request is in the proto's text format, and for the space "s" unless it names another.
  template <typename Request>
  std::unique_ptr<TestCall> Start(const std::string& text, uint64_t caller = 0) {
    return std::make_unique<TestCall>(dispatcher_, RequestOf<Request>(text), caller);
  }

  Store store_{folder_ / "store"};
  std::ostringstream log_text_;
  Log log_{&log_text_};
  MemoryBudget budget_{kBudgetBytes};
  Catalog catalog_{store_, {.threads = 2, .serving = true, .memory = &budget_}, log_};
  Dispatcher dispatcher_{catalog_, budget_, {}, log_};
};

}  // namespace firth
