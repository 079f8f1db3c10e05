#include "cli/load/load.h"

#include <algorithm>

#include <grpcpp/generic/generic_stub.h>

namespace firth {
namespace {

using Clock = std::chrono::system_clock;

struct Flight {
  Clock::time_point due;
  grpc::ClientContext context;
  grpc::ByteBuffer reply;
  grpc::Status status;
};

}  // namespace

LoadResult RunLoad(const std::vector<Client>& connections, const Workload& workload,
                   const LoadOptions& options) {
  constexpr size_t kMostInFlight = 100'000;
  std::vector<grpc::GenericStub> stubs;
  stubs.reserve(connections.size());
  for (const Client& client : connections) stubs.emplace_back(client.channel());
  grpc::CompletionQueue queue;
  const Clock::time_point start = Clock::now();
  const auto after = [&](double seconds) {
    return start +
           std::chrono::duration_cast<Clock::duration>(std::chrono::duration<double>(seconds));
  };
  const Clock::time_point end = after(options.seconds);
  size_t sent = 0;
  size_t in_flight = 0;
  const auto send = [&](Clock::time_point due) {
    auto* flight = new Flight{due};  // The queue holds it until its reply.
    connections[sent % stubs.size()].Prepare(flight->context);
    const grpc::ByteBuffer request(&workload.requests[sent % workload.requests.size()], 1);
    const auto call = stubs[sent % stubs.size()].PrepareUnaryCall(&flight->context, workload.method,
                                                                  request, &queue);
    call->StartCall();
    call->Finish(&flight->reply, &flight->status, flight);
    ++sent;
    ++in_flight;
  };

  LoadResult result;
  for (;;) {
    const Clock::time_point now = Clock::now();
    const Clock::time_point due = options.rate > 0 ? after(sent / options.rate) : now;
    const bool may_send =
        now < end && in_flight < (options.rate > 0 ? kMostInFlight : options.clients);
    if (may_send && due <= now) {
      send(due);
      if (options.rate == 0) continue;
    }
    if (now >= end && in_flight == 0) break;
    void* tag = nullptr;
    bool ok = false;
    const Clock::time_point until =
        may_send ? std::min(end, after(sent / options.rate)) : now + std::chrono::seconds(1);
    if (queue.AsyncNext(&tag, &ok, until) != grpc::CompletionQueue::GOT_EVENT) continue;
    const std::unique_ptr<Flight> flight(static_cast<Flight*>(tag));
    --in_flight;
    if (flight->status.ok()) {
      result.latencies.push_back(std::chrono::duration<float>(Clock::now() - flight->due).count());
    } else {
      ++result.failures[static_cast<StatusCode>(flight->status.error_code())];
    }
  }
  result.seconds = std::chrono::duration<double>(Clock::now() - start).count();
  std::ranges::sort(result.latencies);
  return result;
}

}  // namespace firth
