#pragma once

#include <array>
#include <memory>
#include <string>

#include "server/query/call.h"

namespace prometheus {
class Counter;
class Histogram;
class Registry;
}  // namespace prometheus

namespace firth {

// The server's Prometheus metrics, under the names that gRPC's own interceptors use. Thread-safe.
class Metrics {
 public:
  class Method {
   public:
    void Started() const;
    void Handled(StatusCode code, double seconds) const;

    std::string name;

   private:
    friend Metrics;
    prometheus::Counter* started_ = nullptr;
    std::array<prometheus::Counter*, 17> handled_{};  // By status code.
    prometheus::Histogram* seconds_ = nullptr;
  };

  Metrics();
  ~Metrics();

  Method AddMethod(const std::string& name);

  // The text that Prometheus scrapes.
  std::string Render(const Engine& engine, size_t held_calls) const;

 private:
  std::unique_ptr<prometheus::Registry> registry_;
};

}  // namespace firth
