#pragma once

#include <functional>
#include <utility>

namespace firth {

// The tag of an operation on a gRPC completion queue: what to do when it has ended, well or not.
class GrpcEvent {
 public:
  explicit GrpcEvent(std::function<void(bool ok)> handle) : handle_(std::move(handle)) {}
  GrpcEvent(const GrpcEvent&) = delete;

  // The handler may destroy the event, so a copy of it runs.
  void Complete(bool ok) const { std::function<void(bool)>{handle_}(ok); }

 private:
  std::function<void(bool)> handle_;
};

}  // namespace firth
