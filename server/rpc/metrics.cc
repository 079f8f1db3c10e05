#include "server/rpc/metrics.h"

#include <unistd.h>

#include <ctime>
#include <fstream>

#include <prometheus/counter.h>
#include <prometheus/gauge.h>
#include <prometheus/histogram.h>
#include <prometheus/registry.h>
#include <prometheus/text_serializer.h>

namespace firth {
namespace {

constexpr std::array<const char*, 17> kCodeNames = {
    "OK",       "Canceled",       "Unknown",          "InvalidArgument",   "DeadlineExceeded",
    "NotFound", "AlreadyExists",  "PermissionDenied", "ResourceExhausted", "FailedPrecondition",
    "Aborted",  "OutOfRange",     "Unimplemented",    "Internal",          "Unavailable",
    "DataLoss", "Unauthenticated"};

double ResidentBytes() {
  double mapped = 0;
  double resident = 0;
  std::ifstream("/proc/self/statm") >> mapped >> resident;
  return resident * sysconf(_SC_PAGESIZE);
}

}  // namespace

Metrics::Metrics() : registry_(std::make_unique<prometheus::Registry>()) {}
Metrics::~Metrics() = default;

Metrics::Method Metrics::AddMethod(const std::string& name) {
  prometheus::Labels labels = {
      {"grpc_type", "unary"}, {"grpc_service", "firth.v1.EmbeddingService"}, {"grpc_method", name}};
  Method method;
  method.started_ = &prometheus::BuildCounter()
                         .Name("grpc_server_started_total")
                         .Help("Calls received.")
                         .Register(*registry_)
                         .Add(labels);
  method.seconds_ = &prometheus::BuildHistogram()
                         .Name("grpc_server_handling_seconds")
                         .Help("Time from arrival to reply.")
                         .Register(*registry_)
                         .Add(labels, std::vector{1e-4, 5e-4, 1e-3, 2.5e-3, 5e-3, 0.01, 0.025, 0.05,
                                                  0.1, 0.25, 0.5, 1.0, 2.5, 5.0, 10.0});
  auto& handled = prometheus::BuildCounter()
                      .Name("grpc_server_handled_total")
                      .Help("Calls finished, by status.")
                      .Register(*registry_);
  for (size_t code = 0; code < kCodeNames.size(); ++code) {
    labels["grpc_code"] = kCodeNames[code];
    method.handled_[code] = &handled.Add(labels);
  }
  return method;
}

void Metrics::Method::Started() const { started_->Increment(); }

void Metrics::Method::Handled(StatusCode code, double seconds) const {
  handled_[static_cast<size_t>(code)]->Increment();
  seconds_->Observe(seconds);
}

void Metrics::CountUsage(const std::string& space, const Usage& usage) {
  const MutexLock lock(mutex_);
  Traffic& traffic = traffic_[space];
  ++traffic.calls;
  for (const auto count :
       {&Usage::words, &Usage::unknown_words, &Usage::searches, &Usage::empty_searches})
    traffic.usage.*count += usage.*count;
}

std::vector<Metrics::Traffic> Metrics::TrafficOf(const std::vector<Catalog::Handle>& served) const {
  std::vector<Traffic> traffic;
  absl::flat_hash_map<std::string, Traffic> kept;
  const MutexLock lock(mutex_);
  for (const Catalog::Handle& snapshot : served)
    kept[snapshot->ref.name] = traffic.emplace_back(traffic_[snapshot->ref.name]);
  traffic_ = std::move(kept);
  return traffic;
}

std::string Metrics::Render(const Engine& engine, size_t held_calls) const {
  prometheus::Registry now;
  const auto count = [&](const char* name, const char* help, double value,
                         const prometheus::Labels& labels = {}) {
    prometheus::BuildCounter().Name(name).Help(help).Register(now).Add(labels).Increment(value);
  };
  const auto gauge = [&](const char* name, const char* help, double value,
                         const prometheus::Labels& labels = {}) {
    prometheus::BuildGauge().Name(name).Help(help).Register(now).Add(labels).Set(value);
  };
  for (const auto& [path, searches] : {std::pair{"table", &engine.looked_up},
                                       {"scan", &engine.scanned},
                                       {"approximate", &engine.approximated}}) {
    count("firth_searches_total", "Searches, by how they were answered.", *searches,
          {{"path", path}});
  }
  count("firth_scan_passes_total", "Passes over a space's vectors.", engine.scans.passes());
  count("firth_load_failures_total", "Versions that were refused.", engine.catalog.failed_loads());
  gauge("firth_calls_awaiting_scan", "Calls that wait for the next pass.", engine.scans.waiting());
  gauge("firth_held_calls", "Calls that are queued or running on a worker.", held_calls);
  gauge("firth_memory_budget_bytes", "What calls may hold.", engine.budget.limit());
  gauge("firth_memory_reserved_bytes", "What calls hold.", engine.budget.used());
  gauge("firth_version_memory_bytes", "The private memory reserved for loaded versions.",
        engine.budget.used_by_versions());
  const std::vector<Catalog::Handle> served = engine.catalog.Current();
  const std::vector<Traffic> traffic = TrafficOf(served);
  for (size_t i = 0; i < served.size(); ++i) {
    const Catalog::Handle& snapshot = served[i];
    const prometheus::Labels space = {{"space", snapshot->ref.name}};
    const Usage& usage = traffic[i].usage;
    count("firth_space_calls_total", "Calls that reached the space.", traffic[i].calls, space);
    count("firth_space_lookups_total", "Words that were looked up.", usage.words, space);
    count("firth_space_unknown_words_total", "Those that the vocabulary lacked.",
          usage.unknown_words, space);
    count("firth_space_searches_total", "Searches for words or documents.", usage.searches, space);
    count("firth_space_empty_searches_total", "Those that found nothing.", usage.empty_searches,
          space);
    gauge("firth_space_age_seconds", "Time since the version being served was published.",
          std::time(nullptr) - snapshot->space->record.created().seconds(), space);
    gauge("firth_space_version", "The version being served.", snapshot->ref.version, space);
    gauge("firth_space_words", "Words in that version.", snapshot->words().size(), space);
    gauge("firth_precomputed_words", "Words, from the first, whose neighbours are known.",
          snapshot->table.FilledPrefix(), space);
  }
  count("process_cpu_seconds_total", "User and system time.",
        static_cast<double>(std::clock()) / CLOCKS_PER_SEC);
  gauge("process_resident_memory_bytes", "Resident memory.", ResidentBytes());
  const prometheus::TextSerializer serializer;
  return serializer.Serialize(registry_->Collect()) + serializer.Serialize(now.Collect());
}

}  // namespace firth
