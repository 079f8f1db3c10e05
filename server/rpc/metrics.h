#pragma once

#include <array>
#include <memory>
#include <string>
#include <vector>

#include <absl/container/flat_hash_map.h>

#include "lib/base/mutex.h"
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

   private:
    friend Metrics;
    prometheus::Counter* started_ = nullptr;
    std::array<prometheus::Counter*, 17> handled_{};  // By status code.
    prometheus::Histogram* seconds_ = nullptr;
  };

  Metrics();
  ~Metrics();

  Method AddMethod(const std::string& name);
  // Counts a call that a space has answered. Only a space that is served gets a label, so callers
  // cannot add any.
  void CountUsage(const std::string& space, const Usage& usage);

  // The text that Prometheus scrapes.
  std::string Render(const Engine& engine, size_t held_calls) const;

 private:
  struct Traffic {
    uint64_t calls = 0;
    Usage usage;
  };

  // Forgets the spaces that are not among `served`.
  std::vector<Traffic> TrafficOf(const std::vector<Catalog::Handle>& served) const;

  std::unique_ptr<prometheus::Registry> registry_;
  mutable Mutex mutex_;
  mutable absl::flat_hash_map<std::string, Traffic> traffic_ ABSL_GUARDED_BY(mutex_);
};

}  // namespace firth
