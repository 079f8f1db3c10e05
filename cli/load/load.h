// Loads a server with calls and measures what comes back.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "firth/client.h"
#include "lib/base/status.h"

namespace firth {

constexpr const char* kHealthCheck = "/grpc.health.v1.Health/Check";

enum class CallKind : uint8_t { kNeighbors, kAnalogy, kVector, kSimilarity, kEmpty };

struct WorkloadOptions {
  std::string space;
  CallKind call = CallKind::kNeighbors;
  bool zipf =
      false;  // The word at rank r is drawn in proportion to 1 / r, and otherwise uniformly.
  uint32_t k = 10;
  double recall = 0;
  uint64_t seed = 1;
};

// Requests made ready beforehand, so that the load costs this process as little as it can.
struct Workload {
  std::string method;
  std::vector<grpc::Slice> requests;
};

StatusOr<Workload> PrepareWorkload(const Client& client, const WorkloadOptions& options);

struct LoadOptions {
  size_t clients = 64;  // Flat out, each has one call in flight.
  double rate = 0;      // Calls a second, sent whether or not replies come; 0 is flat out.
  double seconds = 10;
};

struct LoadResult {
  double seconds = 0;
  std::vector<float> latencies;  // Of the calls that succeeded, in seconds, ascending.
  std::map<StatusCode, size_t> failures;
};

// Calls take turns among `connections`. At a fixed rate, latency runs from when a call was due, so
// a stall is not hidden by the calls that it held back.
LoadResult RunLoad(const std::vector<Client>& connections, const Workload& workload,
                   const LoadOptions& options);

}  // namespace firth
