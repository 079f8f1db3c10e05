#pragma once

#include <functional>
#include <list>

#include <grpcpp/completion_queue.h>
#include <grpcpp/impl/service_type.h>

#include "lib/base/mutex.h"

namespace firth {

// grpc.health.v1.Health, for "" and for EmbeddingService. It needs no token. Thread-safe.
class HealthService final : public grpc::Service {
 public:
  explicit HealthService(std::function<bool()> serving);
  ~HealthService() override;

  // Begins to take calls on `queue`, whose thread must complete each GrpcEvent.
  void Start(grpc::ServerCompletionQueue& queue);
  // Tells watchers, if the status has changed.
  void Update();
  // Ends every Watch, now and from now on, so that none holds up a shutdown.
  void EndWatches();

 private:
  struct Check;
  struct Watch;

  void AwaitCheck();
  void AwaitWatch() ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);
  // Takes a watch's next step, if it has one and no write is under way.
  void Advance(Watch& watch) ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);

  const std::function<bool()> serving_;
  grpc::ServerCompletionQueue* queue_ = nullptr;
  Mutex mutex_;
  std::list<Watch> watches_ ABSL_GUARDED_BY(mutex_);
  bool ending_ ABSL_GUARDED_BY(mutex_) = false;
};

}  // namespace firth
