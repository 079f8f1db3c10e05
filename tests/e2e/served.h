#pragma once

#include <optional>
#include <string>

#include "tests/e2e/connection.h"
#include "tests/e2e/shell.h"

namespace firth {

inline auto HasStatus(int status) {
  return testing::StartsWith(fmt::format("HTTP/1.1 {} ", status));
}

// A test of `firth serve` with all its listeners, over a store that has the space "s".
class ServedTest : public ShellTest {
 protected:
  static constexpr const char* kOwlAndFox = R"({"space": "s", "a": "owl", "b": "fox"})";

  ServedTest() { ImportAnimals(); }

  // `before` is shell commands, such as a ulimit.
  void Serve(const std::string& flags = "", const std::string& before = "") {
    server_.emplace(folder_,
                    before + "\nexec firth serve --listen :0 --http :0 --metrics :0 " + flags);
    grpc_ = server_->Listening();
    http_ = server_->Listening("http");
  }

  std::string Post(std::string_view path, std::string_view body,
                   std::string_view headers = "") const {
    return Connection(http_).Ask(HttpPost(path, body, headers));
  }

  std::string OperatorPage(std::string_view path) const {
    return Connection(server_->Listening("metrics")).Ask(HttpHead("GET", path));
  }

  // The first sample whose line starts with `name`.
  double Metric(const std::string& name) const {
    const std::string page = OperatorPage("/metrics");
    return std::stod(page.substr(page.find(' ', page.find('\n' + name))));
  }

  bool EventuallyLogs(const std::string& text) const {
    return Eventually([&] { return server_->ErrorsSoFar().find(text) != std::string::npos; });
  }

  // In `folder`: an authority "ca", and certificates that it signed for "server" and "client".
  void MakeCertificates(const std::string& folder = ".") const {
    Output(fmt::format("mkdir -p {0}; cd {0}", folder) + R"(
      key='-newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 2'
      openssl req -x509 $key -keyout ca.key -out ca.pem -subj /CN=ca
      for name in server client; do
        openssl req -x509 $key -keyout $name.key -out $name.pem -subj /CN=$name -CA ca.pem -CAkey ca.key \
          -addext subjectAltName=IP:127.0.0.1 -addext basicConstraints=CA:FALSE
      done)");
  }

  // The space "many", whose map by t-SNE takes a second or more.
  void ImportMany() const {
    Output(
        R"(seq 1500 | awk '{print "w" $1, $1 % 7, $1 % 11, 1 + $1 % 13}' | firth import - --name many)");
  }

  std::optional<Process> server_;
  std::string grpc_;
  std::string http_;
};

}  // namespace firth
