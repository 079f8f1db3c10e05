#pragma once

#include <absl/time/clock.h>
#include <google/protobuf/text_format.h>

#include "firth/client.h"
#include "server/host/host.h"
#include "tests/support/support.h"

namespace firth {

using Stub = Client::Stub;

// A real server on a loopback port, over a real store.
class ServingTest : public FolderTest {
 protected:
  void Publish(const Space& space, const std::string& name = "s") {
    Ok(store_.Publish(name, space));
  }

  void Serve() {
    host_.reset();
    host_ = Ok(Host::Start(store_, options_, log_));
    client_ = std::make_unique<Client>(host_->address(), ClientOptions{.attempts = 1});
  }

  void Serve(const Space& space) {
    Publish(space);
    Serve();
  }

  // The request is in the proto's text format, and for the space "s" unless it names another.
  template <typename Request, typename Response>
  StatusOr<Response> Ask(Client::Method<Request, Response> method, const std::string& text) const {
    Request request;
    EXPECT_TRUE(google::protobuf::TextFormat::ParseFromString(text, &request)) << text;
    if (request.space().empty()) request.set_space("s");
    return client_->Call(method, request);
  }

  // Once the server has stopped.
  std::string FinalLog() {
    host_.reset();
    return log_text_.str();
  }

  Store store_{folder_ / "store"};
  HostOptions options_{.listen = "127.0.0.1:0",
                       .catalog = {.threads = 2},
                       .maintenance = {.poll_seconds = 0.005, .precompute_words = 0}};
  std::ostringstream log_text_;
  Log log_{&log_text_};
  std::unique_ptr<Host> host_;
  std::unique_ptr<Client> client_;
};

inline std::vector<std::string> WordsOf(
    const google::protobuf::RepeatedPtrField<v1::ScoredWord>& scored) {
  std::vector<std::string> words;
  for (const v1::ScoredWord& word : scored) words.push_back(word.word());
  return words;
}

}  // namespace firth
