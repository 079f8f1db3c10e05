#pragma once

#include <string>
#include <string_view>

namespace firth {

// A TCP connection to 127.0.0.1:PORT, for clients that curl cannot imitate.
class Connection {
 public:
  explicit Connection(const std::string& address);
  Connection(const Connection&) = delete;
  ~Connection();

  // False once the server has closed.
  bool Send(std::string_view bytes) const;
  // One HTTP reply, with its body unless that is not wanted. Empty if the server closes first.
  std::string Reply(bool with_body = true);
  std::string Ask(std::string_view request) { return Send(request) ? Reply() : ""; }

  // Whether the server has sent something or has closed, within the time.
  bool Readable(int milliseconds) const;
  // Reads to the end.
  std::string Rest();

 private:
  bool Fill();

  int socket_;
  std::string unread_;
};

// `headers` is whole lines.
std::string HttpHead(std::string_view method, std::string_view path, std::string_view headers = "");
std::string HttpPost(std::string_view path, std::string_view body, std::string_view headers = "");
std::string BodyOf(const std::string& reply);

}  // namespace firth
