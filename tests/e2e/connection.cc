#include "tests/e2e/connection.h"

#include <arpa/inet.h>
#include <poll.h>
#include <sys/socket.h>
#include <unistd.h>

#include <array>
#include <stdexcept>
#include <utility>

#include <fmt/format.h>

namespace firth {

Connection::Connection(const std::string& address)
    : socket_(socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0)) {
  const sockaddr_in server{
      AF_INET, htons(std::stoi(address.substr(address.rfind(':') + 1))), {htonl(INADDR_LOOPBACK)}};
  if (connect(socket_, reinterpret_cast<const sockaddr*>(&server), sizeof server) != 0)
    throw std::runtime_error("cannot connect to " + address);
}

Connection::~Connection() { close(socket_); }

bool Connection::Send(std::string_view bytes) const {
  return send(socket_, bytes.data(), bytes.size(), MSG_NOSIGNAL) == std::ssize(bytes);
}

bool Connection::Readable(int milliseconds) const {
  pollfd events{socket_, POLLIN, 0};
  return poll(&events, 1, milliseconds) > 0;
}

bool Connection::Fill() {
  if (!Readable(60'000)) throw std::runtime_error("the server neither answers nor closes");
  std::array<char, 65536> bytes;
  const ssize_t size = recv(socket_, bytes.data(), bytes.size(), 0);
  if (size > 0) unread_.append(bytes.data(), size);
  return size > 0;
}

std::string Connection::Reply(bool with_body) {
  while (unread_.find("\r\n\r\n") == unread_.npos) {
    if (!Fill()) return "";
  }
  size_t size = unread_.find("\r\n\r\n") + 4;
  constexpr std::string_view kLength = "Content-Length: ";
  if (with_body) size += std::stoul(unread_.substr(unread_.find(kLength) + kLength.size(), 20));
  while (unread_.size() < size) {
    if (!Fill()) return "";
  }
  std::string reply = unread_.substr(0, size);
  unread_.erase(0, size);
  return reply;
}

std::string Connection::Rest() {
  while (Fill()) continue;
  return std::exchange(unread_, "");
}

std::string HttpHead(std::string_view method, std::string_view path, std::string_view headers) {
  return fmt::format("{} {} HTTP/1.1\r\nHost: localhost\r\n{}\r\n", method, path, headers);
}

std::string HttpPost(std::string_view path, std::string_view body, std::string_view headers) {
  return HttpHead("POST", path, fmt::format("{}Content-Length: {}\r\n", headers, body.size()))
      .append(body);
}

std::string BodyOf(const std::string& reply) { return reply.substr(reply.find("\r\n\r\n") + 4); }

}  // namespace firth
